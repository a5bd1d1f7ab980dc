//! From the host to the kernel.

use core::{fmt, iter};

use dpu_sys::data::DataType;

use super::ring::{Fifo, Header, Locked, Ring, Slots};
use crate::{Plain, sync::TryRecvError};

/// A queue of up to `N` values that the host fills while the kernel runs. Declare it with
/// [`#[fifo]`](macro@crate::fifo).
///
/// Each value reaches one tasklet. The host closes the queue to say that no more will come.
pub struct InputFifo<T: 'static, const N: usize>(Ring<T, N>);

impl<T: Plain, const N: usize> Fifo for InputFifo<T, N> {
    type Slots = Slots<T, N>;
    const TYPE: DataType = DataType::InputFifo { element: &T::TYPE, capacity: N };
}

impl<T: Plain, const N: usize> InputFifo<T, N> {
    #[doc(hidden)]
    pub const fn __over(header: &'static Header, slots: &'static Slots<T, N>) -> Self {
        Self(Ring::new(header, slots))
    }

    /// Takes the oldest value, and waits until there is one. Returns `None` once the queue is
    /// closed and empty.
    #[inline]
    pub fn recv(&self) -> Option<T> {
        self.0.poll(|| settled(self.try_recv()))
    }

    /// Takes the oldest value without waiting.
    ///
    /// # Errors
    ///
    /// If the queue is empty.
    #[inline]
    pub fn try_recv(&self) -> Result<T, TryRecvError> {
        let ring = self.0.lock();
        let value = front(&ring)?;
        ring.drop_front();
        Ok(value)
    }

    /// As [`recv`](Self::recv), but leaves the value in the queue, so that all tasklets can work on
    /// it together.
    #[inline]
    pub fn peek(&self) -> Option<T> {
        self.0.poll(|| settled(front(&self.0.lock())))
    }

    /// Receives values until the queue is closed and empty.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = T> {
        iter::from_fn(|| self.recv())
    }

    /// How many values are queued at this moment.
    #[inline]
    pub fn len(&self) -> usize {
        self.0.lock().len()
    }

    /// Whether no value is queued at this moment.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// How many values fit: `N`.
    #[inline]
    pub const fn capacity(&self) -> usize {
        N
    }
}

#[inline(always)]
fn front<T: Plain, const N: usize>(ring: &Locked<'_, T, N>) -> Result<T, TryRecvError> {
    // In this order, a last value that comes just before the closing is not missed.
    let is_closed = ring.is_closed();
    match ring.len() {
        0 if is_closed => Err(TryRecvError::Closed),
        0 => Err(TryRecvError::Empty),
        _ => Ok(ring.front()),
    }
}

/// The outcome of an attempt, unless waiting could change it.
#[inline(always)]
fn settled<T>(attempt: Result<T, TryRecvError>) -> Option<Option<T>> {
    match attempt {
        Err(TryRecvError::Empty) => None,
        other => Some(other.ok()),
    }
}

impl<T, const N: usize> fmt::Debug for InputFifo<T, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("InputFifo").field("capacity", &N).finish_non_exhaustive()
    }
}
