//! Reading records one after another.

#![expect(unsafe_code, reason = "a cursor in the cache is what makes a read cheap")]

use core::{iter::FusedIterator, marker::PhantomData, mem::MaybeUninit, ptr};

use dpu_sys::{MramAddress, ldma};

use super::{
    Cache, Mram, PastEnd, Sequence,
    cache::Cached,
    split::{distance, padded, skew_of, word_start},
    transfer::{self, Aligned},
};
use crate::{Plain, bounds};

/// Reads the records of a view in order, a [`Cache`]ful at a time. It is an iterator.
///
/// Records can have any size and start anywhere; those too large for the cache go past it. For
/// records of differing sizes, read bytes with [`next_value`](Self::next_value) and
/// [`read`](Self::read). A write to records that are already cached is seen only after
/// [`refresh`](Self::refresh).
///
/// ```no_run
/// # use dpu_rt::prelude::*;
/// #[mram]
/// static POINTS: [[i16; 3]; 1000];
///
/// let mut cache = mram::Cache::<256>::new();
/// let highest = mram::Reader::new(POINTS, &mut cache).map(|[_, _, z]| z).max();
/// ```
#[derive(Debug)]
pub struct Reader<'a, T, const BYTES: usize> {
    records: Mram<'a, [T]>,
    /// The bytes from `cache` to `limit` are those before `fetched` in MRAM. Those from `cursor` on
    /// are whole records, still to be read.
    cache: *mut u8,
    cursor: *mut u8,
    limit: *mut u8,
    fetched: MramAddress,
    borrow: PhantomData<&'a mut Cache<BYTES>>,
}

impl<'a, T: Plain, const BYTES: usize> Reader<'a, T, BYTES> {
    /// A reader at the first of `records`. It transfers nothing until it is read.
    #[inline(always)]
    pub fn new<S: Sequence<Element = T> + ?Sized>(
        records: Mram<'a, S>,
        cache: &'a mut Cache<BYTES>,
    ) -> Self {
        const { assert!(size_of::<T>() != 0, "a record cannot be empty") };
        let (records, cache) = (records.as_slice(), cache.as_mut_ptr());
        let fetched = records.address();
        Self { records, cache, cursor: cache, limit: cache, fetched, borrow: PhantomData }
    }

    /// The next record, which stays the next.
    #[inline(always)]
    pub fn peek(&mut self) -> Option<T> {
        if const { !Cache::<BYTES>::holds::<T>() } {
            // SAFETY: nothing is ever cached, so short of the end `fetched` is the next record.
            return (self.fetched != self.end())
                .then(|| unsafe { transfer::read_one(self.fetched) });
        }
        if self.cursor == self.limit {
            core::hint::cold_path();
            if self.fetched == self.end() {
                return None;
            }
            // SAFETY: there is a record at `fetched`, and the cache holds one.
            unsafe { self.fetch(self.fetched) };
        }
        // SAFETY: the cursor is short of the limit.
        Some(unsafe { Cached::read(self.cursor) })
    }

    /// Fills `into` with the next records.
    ///
    /// # Errors
    ///
    /// If fewer remain. The position then stays as it is.
    #[inline]
    pub fn read<B: AsMut<[T]> + ?Sized>(&mut self, into: &mut B) -> Result<(), PastEnd> {
        let into = into.as_mut();
        // SAFETY: the slice holds that many.
        unsafe { self.copy_out(into.as_mut_ptr(), into.len()) }
    }

    /// The index of the next record.
    #[inline(always)]
    pub fn tell(&self) -> usize {
        distance(self.records.address(), self.address()) / size_of::<T>()
    }

    /// How many records are still to be read.
    #[inline(always)]
    pub fn remaining(&self) -> usize {
        distance(self.address(), self.end()) / size_of::<T>()
    }

    /// Makes the record at `position` the next. If it is cached, no transfer follows.
    ///
    /// # Panics
    ///
    /// If `position` is past the end.
    #[inline]
    #[track_caller]
    pub fn seek(&mut self, position: usize) {
        bounds::check_range(0, position, self.records.len());
        let target = self.records.address_of(position);
        // This wraps to a huge number for a target further on.
        let behind = distance(target, self.fetched);
        if behind <= self.limit.addr() - self.cache.addr() {
            self.cursor = self.limit.wrapping_sub(behind);
        } else {
            self.restart(target);
        }
    }

    /// Forgets what is cached, so that the next read sees all writes so far.
    #[inline]
    pub fn refresh(&mut self) {
        self.restart(self.address());
    }

    /// # Safety
    ///
    /// `into` is valid for `count` records.
    #[inline(always)]
    unsafe fn copy_out(&mut self, into: *mut T, count: usize) -> Result<(), PastEnd> {
        let bytes = count * size_of::<T>();
        // SAFETY: the records are checked to be in the view, and are cached before they are copied.
        unsafe {
            if bytes > self.cached() {
                let address = self.address();
                if bytes > distance(address, self.end()) {
                    return Err(PastEnd);
                }
                if bytes > Cache::<BYTES>::room::<T>(address) {
                    transfer::read_by_call::<T>(address, into.cast(), bytes);
                    self.restart(address.byte_add(bytes));
                    return Ok(());
                }
                self.fetch(address);
            }
            ptr::copy_nonoverlapping(self.cursor.cast::<Cached<T>>(), into.cast(), count);
            self.cursor = self.cursor.add(bytes);
        }
        Ok(())
    }

    /// Fills the cache from `address` on.
    ///
    /// # Safety
    ///
    /// There is a record at `address`, and the cache holds one.
    #[inline(always)]
    unsafe fn fetch(&mut self, address: MramAddress) {
        let skew = skew_of::<T>(address);
        let bytes = Cache::<BYTES>::room::<T>(address).min(distance(address, self.end()));
        // SAFETY: the room fits after the skew, and the size of the cache is that of one DMA.
        unsafe {
            ldma(self.cache, word_start(address), padded(skew + bytes));
            self.cursor = self.cache.add(skew);
            self.limit = self.cursor.add(bytes);
        }
        self.fetched = address.byte_add(bytes);
    }

    #[inline(always)]
    fn restart(&mut self, address: MramAddress) {
        (self.cursor, self.limit, self.fetched) = (self.cache, self.cache, address);
    }

    #[inline(always)]
    fn cached(&self) -> usize {
        self.limit.addr().wrapping_sub(self.cursor.addr())
    }

    /// That of the next record.
    #[inline(always)]
    fn address(&self) -> MramAddress {
        self.fetched.byte_add(self.cached().wrapping_neg())
    }

    #[inline(always)]
    fn end(&self) -> MramAddress {
        self.records.address_of(self.records.len())
    }
}

impl<const BYTES: usize> Reader<'_, u8, BYTES> {
    /// The next bytes as a `U`, at any alignment, or `None` if too few remain.
    #[inline]
    pub fn next_value<U: Plain>(&mut self) -> Option<U> {
        let mut value = MaybeUninit::<Aligned<U>>::uninit();
        // SAFETY: there is room for the bytes, and any are a valid `U`.
        unsafe {
            self.copy_out(value.as_mut_ptr().cast(), size_of::<U>()).ok()?;
            Some(value.assume_init().0)
        }
    }
}

impl<T: Plain, const BYTES: usize> Iterator for Reader<'_, T, BYTES> {
    type Item = T;

    #[inline(always)]
    fn next(&mut self) -> Option<T> {
        let record = self.peek()?;
        if const { Cache::<BYTES>::holds::<T>() } {
            self.cursor = self.cursor.wrapping_add(size_of::<T>());
        } else {
            self.fetched = self.fetched.byte_add(size_of::<T>());
        }
        Some(record)
    }

    #[inline]
    fn nth(&mut self, skipped: usize) -> Option<T> {
        self.seek(self.tell() + skipped.min(self.remaining()));
        self.next()
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.remaining(), Some(self.remaining()))
    }
}

impl<T: Plain, const BYTES: usize> ExactSizeIterator for Reader<'_, T, BYTES> {}

impl<T: Plain, const BYTES: usize> FusedIterator for Reader<'_, T, BYTES> {}
