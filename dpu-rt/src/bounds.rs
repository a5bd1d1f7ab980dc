//! Bounds checks for arrays that cannot be borrowed.
//!
//! They index an array of `()`, because the linker reports the panics of `core` with their numbers
//! at the cost of one instruction.

#[inline(always)]
#[track_caller]
pub fn check_index<const N: usize>(index: usize) {
    [(); N][index]
}

#[inline(always)]
#[track_caller]
pub fn check_range<const N: usize>(start: usize, len: usize) {
    // A sum that wraps is below `start`, which fails too.
    let _ = &[(); N][start..start.wrapping_add(len)];
}
