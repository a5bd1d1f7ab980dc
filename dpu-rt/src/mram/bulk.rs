//! Filling and copying, through a little of the stack.

#![expect(unsafe_code, reason = "the data is staged as it lies in MRAM")]

use core::ops::Range;

use dpu_sys::MramAddress;

use super::{
    Cache, Mram, Sequence,
    cache::Cached,
    split::{WORD, is_within_word, skew, skew_of},
    transfer,
};
use crate::Plain;

/// Enough that DMA spends most of its time on data, and little enough for every tasklet's stack.
const STAGE_BYTES: usize = 256;

type Stage = Cache<STAGE_BYTES>;

impl<T: Plain, S: Sequence<Element = T> + ?Sized> Mram<'_, S> {
    /// Sets every element to `value`. It takes 256 bytes of stack.
    #[inline]
    pub fn fill(self, value: T) {
        if const { !Stage::holds::<T>() } {
            return (0..self.len()).for_each(|index| self.at(index).set(value));
        }
        let mut stage = Stage::new();
        let stage = stage.as_mut_ptr();
        let (mut address, mut left) = (self.address(), self.len() * size_of::<T>());
        // Where values tile a word, one pattern serves every skew. Any other keeps the first.
        let first_skew = skew_of::<T>(address);
        let lead = if is_within_word::<T>() { 0 } else { first_skew };
        let pattern_end = first_skew + Stage::room::<T>(address).min(left);
        // SAFETY: the room fits after the skew. No piece is longer than the pattern, which fills
        // that room unless the first piece is the last.
        unsafe {
            for offset in (lead..pattern_end).step_by(size_of::<T>()) {
                Cached::write(stage.add(offset), value);
            }
            while left != 0 {
                let offset = if is_within_word::<T>() { skew_of::<T>(address) } else { lead };
                let bytes = Stage::room::<T>(address).min(left);
                transfer::write_by_call::<T>(address, stage.add(offset), bytes);
                (address, left) = (address.byte_add(bytes), left - bytes);
            }
        }
    }

    /// Copies all of `source` over these elements. The two may overlap. It takes 256 bytes of stack.
    ///
    /// # Panics
    ///
    /// If their lengths differ.
    #[inline]
    #[track_caller]
    pub fn copy_from<O: Sequence<Element = T> + ?Sized>(self, source: Mram<'_, O>) {
        assert!(source.len() == self.len(), "the source and the destination differ in length");
        let (from, into) = (source.address(), self.address());
        let mut stage = Stage::new();
        for piece in pieces(into, self.len() * size_of::<T>(), into > from) {
            let (from, into) = (from.byte_add(piece.start), into.byte_add(piece.start));
            let place = stage.as_mut_ptr().wrapping_add(skew(into));
            // SAFETY: a piece is within both views and fits after its skew. Pieces are cut at
            // words, so they keep `T`'s alignment up to 8.
            unsafe {
                transfer::read_by_call::<T>(from, place, piece.len());
                transfer::write_by_call::<T>(into, place, piece.len());
            }
        }
    }
}

/// Cuts `0..bytes` at words of `into`, in pieces whose words fit in the stage.
#[inline(always)]
fn pieces(into: MramAddress, bytes: usize, backwards: bool) -> impl Iterator<Item = Range<usize>> {
    let mut left = 0..bytes;
    core::iter::from_fn(move || {
        let Range { start, end } = left;
        if start == end {
            None
        } else if backwards {
            let gap = skew(into.byte_add(end)).wrapping_neg() % WORD;
            left.end -= (end - start).min(STAGE_BYTES - gap);
            Some(left.end..end)
        } else {
            left.start += (end - start).min(STAGE_BYTES - skew(into.byte_add(start)));
            Some(start..left.start)
        }
    })
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use proptest::prelude::*;

    use super::*;
    use crate::mram::split::seeded;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn pieces_fit_the_stage_and_copy_overlapping_ranges(
            from in 0..300usize,
            into in 0..300usize,
            bytes in prop_oneof![0..20usize, 240..270usize, 0..1700usize],
        ) {
            let mut memory = Vec::from_iter(0..2000);
            let mut expected = memory.clone();
            expected.copy_within(from..from + bytes, into);
            for piece in pieces(MramAddress::new(into as u32), bytes, into > from) {
                prop_assert!((into + piece.start) % WORD + piece.len() <= STAGE_BYTES);
                prop_assert!(piece.start == 0 || (into + piece.start).is_multiple_of(WORD));
                memory.copy_within(from + piece.start..from + piece.end, into + piece.start);
            }
            prop_assert_eq!(memory, expected);
        }
    }
}
