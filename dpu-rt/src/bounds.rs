//! Bounds checks for arrays that cannot be borrowed.
//!
//! They index a slice of `()`, because the linker reports the panics of `core` with their numbers
//! at the cost of one instruction.

use core::ops::{Bound, Range, RangeBounds};

#[inline(always)]
fn units(len: usize) -> &'static [()] {
    &[(); usize::MAX][..len]
}

#[inline(always)]
#[track_caller]
pub fn check_index(index: usize, len: usize) {
    units(len)[index]
}

#[inline(always)]
#[track_caller]
pub fn check_range(start: usize, count: usize, len: usize) {
    // A sum that wraps is below `start`, which fails too.
    let _ = &units(len)[start..start.wrapping_add(count)];
}

/// Both ends of `range`, which must lie within `len`.
#[inline(always)]
#[track_caller]
pub fn resolve(range: impl RangeBounds<usize>, len: usize) -> Range<usize> {
    let start = match range.start_bound() {
        Bound::Included(&start) => start,
        Bound::Excluded(&before) => {
            check_index(before, len);
            before + 1
        }
        Bound::Unbounded => 0,
    };
    let end = match range.end_bound() {
        Bound::Included(&last) => {
            check_index(last, len);
            last + 1
        }
        Bound::Excluded(&end) => end,
        Bound::Unbounded => len,
    };
    let _ = &units(len)[start..end];
    start..end
}
