//! The seam to the transport, which `dpu-rt` defines.

#![expect(unsafe_code, reason = "the transport is found by the linker")]

use core::marker::PhantomData;

use crate::Format;

unsafe extern "Rust" {
    /// Locks the log and writes the first cell of a line.
    safe fn __dpu_log_begin(entry: &'static [u8]);
    /// Appends a cell. The caller has begun a line.
    fn __dpu_log_cell(first: u32, second: u32);
    /// Publishes or drops the line that the caller has begun, and unlocks the log.
    fn __dpu_log_end();
}

/// A line that is being written. It proves that this tasklet holds the log's lock.
#[derive(Debug)]
pub struct Record(PhantomData<*const ()>);

impl Record {
    /// Starts a line of the table entry `entry`.
    #[inline(always)]
    pub fn begin(entry: &'static [u8]) -> Self {
        __dpu_log_begin(entry);
        Self(PhantomData)
    }

    /// Appends an argument.
    #[inline(always)]
    pub fn value<T: Format + ?Sized>(&self, value: &T) {
        value.encode(self);
    }

    /// Ends the line.
    #[inline(always)]
    pub fn end(self) {
        // SAFETY: `self` shows that a line is open, and is consumed.
        unsafe { __dpu_log_end() }
    }

    #[inline(always)]
    pub(crate) fn cell(&self, first: u32, second: u32) {
        // SAFETY: `self` shows that a line is open.
        unsafe { __dpu_log_cell(first, second) }
    }

    #[inline(always)]
    pub(crate) fn wide_cell(&self, value: u64) {
        self.cell(value as u32, (value >> 32) as u32);
    }
}
