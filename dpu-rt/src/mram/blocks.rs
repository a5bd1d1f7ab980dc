//! Dealing the blocks of an array out to tasklets.

#![expect(unsafe_code, reason = "a block is known to lie in its array and to fit its buffer")]

use core::{hint::assert_unchecked, iter::FusedIterator, ops::Range, slice};

use super::{Buffer, Mram, Sequence, split::WORD};
use crate::{Plain, Tasklet};

/// This tasklet's part of `0..len`, when each takes one run and the runs follow in the order of
/// the tasklets.
///
/// Runs meet at multiples of 8, so that two tasklets share no word of an aligned array, whatever
/// its type. The last ones may be short or empty.
#[inline]
pub fn share(me: &Tasklet<'_>, len: usize) -> Range<usize> {
    nth_share(me.id(), me.count(), len)
}

#[inline(always)]
fn nth_share(nth: usize, count: usize, len: usize) -> Range<usize> {
    let groups_each = len.div_ceil(WORD).div_ceil(count);
    let first_group = nth * groups_each;
    let index = |group: usize| group.saturating_mul(WORD).min(len);
    index(first_group)..index(first_group + groups_each)
}

impl<'a, T: Plain, S: Sequence<Element = T> + ?Sized> Mram<'a, S> {
    /// This tasklet's blocks of `N` elements, when they are dealt out in turn, like cards.
    #[inline(always)]
    pub fn blocks<const N: usize>(self, me: &Tasklet<'_>) -> Blocks<'a, T, N> {
        Blocks::new(self.as_slice(), me.id() * N..self.len(), me.count() * N)
    }

    /// The blocks of this tasklet's [`share`]. That suits work which carries something from one
    /// element to the next, and arrays with only a few blocks for each tasklet.
    #[inline(always)]
    pub fn contiguous_blocks<const N: usize>(self, me: &Tasklet<'_>) -> Blocks<'a, T, N> {
        let run = share(me, self.len());
        // Only an empty run can start off a multiple of 8. The compiler must see that none does.
        let run = if run.is_empty() { 0..0 } else { run.start & !(WORD - 1)..run.end };
        Blocks::new(self.as_slice(), run, N)
    }

    /// Every block, for one tasklet to work through alone.
    #[inline(always)]
    pub fn all_blocks<const N: usize>(self) -> Blocks<'a, T, N> {
        Blocks::new(self.as_slice(), 0..self.len(), N)
    }
}

/// One tasklet's [`Block`]s of an array. All have `N` elements, but for a ragged last one.
///
/// The methods below do the common jobs, with [`Buffer`]s of their own on the stack. For any other,
/// iterate. None of them waits for the other tasklets.
///
/// ```no_run
/// # use dpu_rt::prelude::*;
/// #[mram]
/// static A: [u32; 100_000];
/// #[mram]
/// static B: [u32; 100_000];
///
/// fn dot_product(me: &Tasklet) -> u32 {
///     let (mut a, mut b) = (mram::Buffer::new(), mram::Buffer::new());
///     let mut sum = 0;
///     for block in A.blocks::<256>(me) {
///         let pairs = block.load(&mut a).iter().zip(block.of(B).load(&mut b));
///         sum += pairs.map(|(a, b)| *a * *b).sum::<u32>();
///     }
///     sum
/// }
/// ```
#[derive(Clone, Debug)]
#[must_use = "nothing is transferred until the blocks are used"]
pub struct Blocks<'a, T, const N: usize> {
    array: Mram<'a, [T]>,
    /// Of the next block.
    start: usize,
    /// The elements from there to the end of this tasklet's part of `array`.
    left: usize,
    stride: usize,
}

impl<'a, T: Plain, const N: usize> Blocks<'a, T, N> {
    #[inline(always)]
    fn new(array: Mram<'a, [T]>, part: Range<usize>, stride: usize) -> Self {
        // This also keeps every index far from overflow.
        const {
            let bytes = N.saturating_mul(size_of::<T>());
            assert!(bytes != 0, "a block cannot be empty");
            assert!(bytes <= dpu_sys::chip::WRAM_BYTES, "a block must fit in WRAM");
        }
        Self { array, start: part.start, left: part.len(), stride }
    }

    /// Folds this tasklet's elements into one value, in order.
    #[inline(always)]
    pub fn fold_elements<R>(self, initial: R, mut step: impl FnMut(R, T) -> R) -> R {
        let mut buffer = Buffer::new();
        let mut result = initial;
        for block in self {
            for &element in &*block.load(&mut buffer) {
                result = step(result, element);
            }
        }
        result
    }

    /// Calls `visit` with each of this tasklet's elements, in order.
    #[inline(always)]
    pub fn for_each_element(self, mut visit: impl FnMut(T)) {
        self.fold_elements((), |(), element| visit(element));
    }

    /// Replaces each element with `change(element)`.
    #[inline(always)]
    pub fn map_in_place(self, change: impl FnMut(T) -> T) {
        let array = self.array;
        self.map_into(array, change);
    }

    /// Sets `output[i]` to `change(self[i])`. One buffer serves both if their elements have the
    /// same size.
    ///
    /// # Panics
    ///
    /// If `output` is shorter than the array.
    #[inline(always)]
    #[track_caller]
    pub fn map_into<U: Plain, O: Sequence<Element = U> + ?Sized>(
        self,
        output: Mram<'_, O>,
        mut change: impl FnMut(T) -> U,
    ) {
        let output = output.slice(..self.array.len());
        let (mut buffer, mut spare) = (Buffer::new(), Buffer::<U, N>::new());
        for block in self {
            let results = map(block.load(&mut buffer), &mut spare, |_, element| change(element));
            // SAFETY: `output` is as long as the block's own array.
            unsafe { block.of_unchecked(output) }.store(results);
        }
    }

    /// Sets `output[i]` to `combine(self[i], other[i])`. `output` may be one of the inputs. It
    /// takes two buffers, or three if the size of `output`'s elements is not that of this array's.
    ///
    /// # Panics
    ///
    /// If `other` or `output` is shorter than the array.
    #[inline(always)]
    #[track_caller]
    pub fn zip_into<V, U, I, O>(
        self,
        other: Mram<'_, I>,
        output: Mram<'_, O>,
        mut combine: impl FnMut(T, V) -> U,
    ) where
        V: Plain,
        U: Plain,
        I: Sequence<Element = V> + ?Sized,
        O: Sequence<Element = U> + ?Sized,
    {
        let (other, output) = (other.slice(..self.array.len()), output.slice(..self.array.len()));
        let (mut first, mut second) = (Buffer::new(), Buffer::new());
        let mut spare = Buffer::<U, N>::new();
        for block in self {
            // SAFETY: both are as long as the block's own array.
            let (other, output) =
                unsafe { (block.of_unchecked(other), block.of_unchecked(output)) };
            let (firsts, seconds) = (block.load(&mut first), other.load(&mut second));
            output.store(map(firsts, &mut spare, |index, first| combine(first, seconds[index])));
        }
    }
}

/// Maps `elements` where they are if the results fit there, and otherwise into `spare`.
#[inline(always)]
fn map<'a, T: Plain, U: Plain, const N: usize>(
    elements: &'a mut [T],
    spare: &'a mut Buffer<U, N>,
    mut change: impl FnMut(usize, T) -> U,
) -> &'a [U] {
    let (from, len) = (elements.as_mut_ptr(), elements.len().min(N));
    let in_place = size_of::<U>() == size_of::<T>() && from.cast::<U>().is_aligned();
    let into = if in_place { from.cast() } else { spare.as_mut_ptr() };
    // SAFETY: both sides are aligned and hold `len` elements. Each is read before its place is
    // written, and any bytes are valid for either type.
    unsafe {
        for index in 0..len {
            into.add(index).write(change(index, from.add(index).read()));
        }
        slice::from_raw_parts(into, len)
    }
}

impl<'a, T: Plain, const N: usize> Iterator for Blocks<'a, T, N> {
    type Item = Block<'a, T, N>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let Self { array, start, left, stride } = *self;
        if left == 0 {
            return None;
        }
        (self.start, self.left) = (start + stride, left.saturating_sub(stride));
        // SAFETY: that many elements are left in the array.
        Some(Block { view: unsafe { array.part(start, left.min(N)) }, start })
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let len = self.left.div_ceil(self.stride);
        (len, Some(len))
    }
}

impl<T: Plain, const N: usize> ExactSizeIterator for Blocks<'_, T, N> {}

impl<T: Plain, const N: usize> FusedIterator for Blocks<'_, T, N> {}

/// From 1 to `N` neighbouring elements of an array in MRAM.
#[derive(Clone, Copy, Debug)]
pub struct Block<'a, T, const N: usize> {
    view: Mram<'a, [T]>,
    start: usize,
}

impl<'a, T: Plain, const N: usize> Block<'a, T, N> {
    /// The index in the array of the first element.
    #[inline(always)]
    pub fn start(self) -> usize {
        self.start
    }

    /// The number of elements.
    #[inline(always)]
    #[expect(clippy::len_without_is_empty, reason = "a block is never empty")]
    pub fn len(self) -> usize {
        self.view().len()
    }

    /// The indices in the array of all the elements.
    #[inline(always)]
    pub fn range(self) -> Range<usize> {
        self.start..self.start + self.len()
    }

    /// The elements, where they are.
    #[inline(always)]
    pub fn view(self) -> Mram<'a, [T]> {
        // SAFETY: `Blocks::next` makes no other lengths.
        unsafe {
            assert_unchecked(!self.view.is_empty());
            assert_unchecked(self.view.len() <= N);
        }
        self.view
    }

    /// Copies the elements into `buffer`, and lends the copy.
    #[inline(always)]
    pub fn load(self, buffer: &mut Buffer<T, N>) -> &mut [T] {
        buffer.load(self.view())
    }

    /// Replaces the elements.
    ///
    /// # Panics
    ///
    /// If `elements` has another length than the block.
    #[inline(always)]
    #[track_caller]
    pub fn store(self, elements: &[T]) {
        assert!(elements.len() == self.len(), "the slice and the block differ in length");
        self.view().write(0, elements);
    }

    /// The block at the same indices of another array.
    ///
    /// # Panics
    ///
    /// If that array ends sooner.
    #[inline(always)]
    #[track_caller]
    pub fn of<'b, U: Plain, S: Sequence<Element = U> + ?Sized>(
        self,
        array: Mram<'b, S>,
    ) -> Block<'b, U, N> {
        // SAFETY: it is cut to end where the block does.
        unsafe { self.of_unchecked(array.slice(..self.range().end)) }
    }

    /// # Safety
    ///
    /// The block's range lies within `array`.
    #[inline(always)]
    unsafe fn of_unchecked<'b, U: Plain>(self, array: Mram<'b, [U]>) -> Block<'b, U, N> {
        // SAFETY: the contracts are the same.
        Block { view: unsafe { array.part(self.start, self.len()) }, start: self.start }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::mram::split::seeded;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn shares_are_even_and_cover_the_range_in_order(
            count in 1..=24usize,
            len in prop_oneof![0..300usize, 0..1usize << 26, usize::MAX - 300..],
        ) {
            let mut end = 0;
            for nth in 0..count {
                let run = nth_share(nth, count, len);
                prop_assert!(run.start == end && run.start <= run.end);
                prop_assert!(run.is_empty() || run.start.is_multiple_of(WORD));
                prop_assert!(run.len().saturating_sub(WORD) <= len / count);
                end = run.end;
            }
            prop_assert_eq!(end, len);
        }
    }
}
