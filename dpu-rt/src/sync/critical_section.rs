//! The implementation behind the `critical-section` crate.
//!
//! A critical section excludes those of other tasklets, and nothing else: a DPU has no interrupts.

#![expect(unsafe_code, reason = "the crate's trait is a promise of exclusion")]

use super::per_tasklet::OwnFlag;

dpu_sys::atomic_bit! {
    /// Held throughout a tasklet's outermost section.
    static LOCK
}

static IS_INSIDE: OwnFlag = OwnFlag::new();

struct Tasklets;

critical_section::set_impl!(Tasklets);

// SAFETY: one tasklet at a time holds the bit, and no memory access moves across taking or
// releasing it. An inner section leaves the bit alone.
unsafe impl critical_section::Impl for Tasklets {
    #[inline(always)]
    unsafe fn acquire() -> bool {
        let is_nested = IS_INSIDE.replace(true);
        if !is_nested {
            LOCK.acquire();
        }
        is_nested
    }

    #[inline(always)]
    unsafe fn release(is_nested: bool) {
        if !is_nested {
            // SAFETY: the caller pairs this with the `acquire` that took the bit.
            unsafe { LOCK.release() };
            IS_INSIDE.replace(false);
        }
    }
}
