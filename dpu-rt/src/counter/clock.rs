//! The clock's rate.

#![cfg_attr(target_os = "dpurte", expect(unsafe_code, reason = "the loader needs the name"))]

use crate::{Host, host_variable::host};

/// Not a `#[host]` variable, which every kernel would keep.
#[cfg_attr(target_os = "dpurte", unsafe(no_mangle), unsafe(link_section = ".dpu_host"))]
static CLOCKS_PER_SEC: Host<u32> = host(dpu_sys::chip::NOMINAL_CLOCK_HZ);

/// The rate of this DPU's clock, as the host's loader gave it.
#[inline]
pub fn cycles_per_second() -> u32 {
    CLOCKS_PER_SEC.get()
}
