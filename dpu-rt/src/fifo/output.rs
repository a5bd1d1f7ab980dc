//! From the kernel to the host.

use core::fmt;

use dpu_sys::data::DataType;

use super::ring::{Fifo, Header, Ring, Slots};
use crate::Plain;

/// A queue of up to `N` values that the host drains while the kernel runs, or afterwards. Declare
/// it with [`#[fifo]`](macro@crate::fifo).
pub struct OutputFifo<T: 'static, const N: usize>(Ring<T, N>);

impl<T: Plain, const N: usize> Fifo for OutputFifo<T, N> {
    type Slots = Slots<T, N>;
    const TYPE: DataType = DataType::OutputFifo { element: &T::TYPE, capacity: N };
}

impl<T: Plain, const N: usize> OutputFifo<T, N> {
    #[doc(hidden)]
    pub const fn __over(header: &'static Header, slots: &'static Slots<T, N>) -> Self {
        Self(Ring::new(header, slots))
    }

    /// Adds `value`, and waits until the host has made room for it.
    #[inline]
    pub fn send(&self, value: T) {
        self.0.poll(|| self.try_send(value).ok());
    }

    /// Adds `value` without waiting.
    ///
    /// # Errors
    ///
    /// Gives `value` back if the queue is full.
    #[inline]
    pub fn try_send(&self, value: T) -> Result<(), T> {
        let ring = self.0.lock();
        if ring.len() >= N {
            return Err(value);
        }
        ring.push_back(value);
        Ok(())
    }

    /// How many values the host has yet to take.
    #[inline]
    pub fn len(&self) -> usize {
        self.0.lock().len()
    }

    /// Whether the host has taken all values.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether there is no room at this moment.
    #[inline]
    pub fn is_full(&self) -> bool {
        self.len() >= N
    }

    /// How many values fit: `N`.
    #[inline]
    pub const fn capacity(&self) -> usize {
        N
    }
}

impl<T, const N: usize> fmt::Debug for OutputFifo<T, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OutputFifo").field("capacity", &N).finish_non_exhaustive()
    }
}
