//! Writing records one after another.

#![expect(unsafe_code, reason = "a cursor in the cache is what makes a write cheap")]

use core::{marker::PhantomData, ptr, slice};

use dpu_sys::{MramAddress, data::bytes_of};

use super::{
    Cache, Mram, PastEnd, Sequence,
    cache::Cached,
    split::{distance, skew_of},
    transfer,
};
use crate::{Plain, bounds};

/// Writes the records of a view in order, a [`Cache`]ful at a time.
///
/// Records can have any size and start anywhere, and only those written change. They reach MRAM
/// when the cache is full, at a [`flush`](Self::flush) and when the writer is dropped: do one of
/// the last two before the barrier after which others read them.
///
/// ```no_run
/// # use dpu_rt::prelude::*;
/// #[mram]
/// static SQUARES: [u32; 1000];
///
/// let mut cache = mram::Cache::<256>::new();
/// let mut squares = mram::Writer::new(SQUARES, &mut cache);
/// let mut n = 0;
/// while squares.push(n * n).is_ok() {
///     n += 1;
/// }
/// ```
#[derive(Debug)]
pub struct Writer<'a, T: Plain, const BYTES: usize> {
    records: Mram<'a, [T]>,
    /// The records for `pending` lie in the cache from its skew up to `cursor`. From there to
    /// `limit` is room for whole records, in the cache and in the view.
    pending: MramAddress,
    cache: *mut u8,
    cursor: *mut u8,
    limit: *mut u8,
    borrow: PhantomData<&'a mut Cache<BYTES>>,
}

impl<'a, T: Plain, const BYTES: usize> Writer<'a, T, BYTES> {
    /// A writer at the first of `records`.
    #[inline(always)]
    pub fn new<S: Sequence<Element = T> + ?Sized>(
        records: Mram<'a, S>,
        cache: &'a mut Cache<BYTES>,
    ) -> Self {
        const { assert!(size_of::<T>() != 0, "a record cannot be empty") };
        let (records, cache) = (records.as_slice(), cache.as_mut_ptr());
        let pending = records.address();
        let mut writer =
            Self { records, pending, cache, cursor: cache, limit: cache, borrow: PhantomData };
        writer.restart(pending);
        writer
    }

    /// Writes the next record.
    ///
    /// # Errors
    ///
    /// At the end of the view.
    #[inline(always)]
    pub fn push(&mut self, record: T) -> Result<(), PastEnd> {
        if const { !Cache::<BYTES>::holds::<T>() } {
            return self.write(slice::from_ref(&record));
        }
        if self.cursor == self.limit {
            core::hint::cold_path();
            self.flush();
            if self.cursor == self.limit {
                return Err(PastEnd);
            }
        }
        // SAFETY: the cursor is short of the limit.
        unsafe { Cached::write(self.cursor, record) };
        self.cursor = self.cursor.wrapping_add(size_of::<T>());
        Ok(())
    }

    /// Writes the next records.
    ///
    /// # Errors
    ///
    /// If they do not all fit in the view. None is written then.
    #[inline]
    pub fn write<B: AsRef<[T]> + ?Sized>(&mut self, records: &B) -> Result<(), PastEnd> {
        let records = records.as_ref();
        let (from, bytes) = (records.as_ptr(), size_of_val(records));
        if bytes > self.room() {
            if bytes > distance(self.address(), self.end()) {
                return Err(PastEnd);
            }
            self.flush();
            if bytes > self.room() {
                // SAFETY: they fit in the view, and after a flush `pending` is the next record.
                unsafe { transfer::write_by_call::<T>(self.pending, from.cast(), bytes) };
                self.restart(self.pending.byte_add(bytes));
                return Ok(());
            }
        }
        // SAFETY: there is room, and the caller cannot borrow from the cache.
        unsafe {
            ptr::copy_nonoverlapping(from.cast::<Cached<T>>(), self.cursor.cast(), records.len())
        };
        self.cursor = self.cursor.wrapping_add(bytes);
        Ok(())
    }

    /// Sends the cached records to MRAM.
    #[inline(always)]
    pub fn flush(&mut self) {
        self.send();
        self.restart(self.address());
    }

    /// The index of the next record.
    #[inline(always)]
    pub fn tell(&self) -> usize {
        distance(self.records.address(), self.address()) / size_of::<T>()
    }

    /// How many more records fit.
    #[inline(always)]
    pub fn remaining(&self) -> usize {
        distance(self.address(), self.end()) / size_of::<T>()
    }

    /// Flushes, and makes the record at `position` the next.
    ///
    /// # Panics
    ///
    /// If `position` is past the end.
    #[inline]
    #[track_caller]
    pub fn seek(&mut self, position: usize) {
        bounds::check_range(0, position, self.records.len());
        self.send();
        self.restart(self.records.address_of(position));
    }

    #[inline(always)]
    fn send(&self) {
        // SAFETY: these are whole records, and the limit kept them within the view.
        unsafe { transfer::write_by_call::<T>(self.pending, self.first(), self.cached()) }
    }

    #[inline(always)]
    fn restart(&mut self, address: MramAddress) {
        let room = Cache::<BYTES>::room::<T>(address).min(distance(address, self.end()));
        self.pending = address;
        self.cursor = self.first();
        self.limit = self.cursor.wrapping_add(room);
    }

    #[inline(always)]
    fn first(&self) -> *mut u8 {
        self.cache.wrapping_add(skew_of::<T>(self.pending))
    }

    #[inline(always)]
    fn cached(&self) -> usize {
        self.cursor.addr().wrapping_sub(self.first().addr())
    }

    #[inline(always)]
    fn room(&self) -> usize {
        self.limit.addr().wrapping_sub(self.cursor.addr())
    }

    /// That of the next record.
    #[inline(always)]
    fn address(&self) -> MramAddress {
        self.pending.byte_add(self.cached())
    }

    #[inline(always)]
    fn end(&self) -> MramAddress {
        self.records.address_of(self.records.len())
    }
}

impl<const BYTES: usize> Writer<'_, u8, BYTES> {
    /// Writes the bytes of `value`, at any alignment.
    ///
    /// # Errors
    ///
    /// If they do not all fit in the view. None is written then.
    #[inline]
    pub fn push_value<U: Plain>(&mut self, value: U) -> Result<(), PastEnd> {
        self.write(bytes_of(slice::from_ref(&value)))
    }
}

impl<T: Plain, const BYTES: usize> Drop for Writer<'_, T, BYTES> {
    #[inline(always)]
    fn drop(&mut self) {
        self.send();
    }
}
