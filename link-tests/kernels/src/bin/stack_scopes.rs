//! Has three arrays of 1 KiB, of which one at a time is alive.

#![no_std]
#![no_main]

use common::with_canaries;

#[dpu_rt::entry]
fn main() {
    with_canaries::<256>(1, || 0);
    with_canaries::<256>(2, || 0);
    with_canaries::<128>(3, || with_canaries::<128>(4, || 0));
}
