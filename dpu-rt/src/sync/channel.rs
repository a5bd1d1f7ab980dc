//! A bounded queue between tasklets.

use core::{fmt, iter};

use heapless::Deque;

use super::{
    Mutex, MutexGuard, SendError, TryRecvError, TrySendError,
    sleep::{Sleeper, WaitQueue},
};

/// A queue of up to `N` values, for any number of senders and receivers.
///
/// Each value reaches one receiver, in the order of sending. A tasklet sleeps while it waits for
/// room or for a value. Values that are left, and being closed, persist to the next launch.
///
/// ```no_run
/// use dpu_rt::{prelude::*, sync::Channel};
///
/// static JOBS: Channel<u32, 8> = Channel::new();
///
/// fn work(me: &Tasklet) {
///     if me.id() == 0 {
///         (0..100).for_each(|job| JOBS.send(job).unwrap());
///         JOBS.close();
///     } else {
///         JOBS.iter().for_each(|job| info!("job {job}"));
///     }
///     barrier_then(|| JOBS.reopen());
/// }
/// ```
pub struct Channel<T, const N: usize>(Mutex<State<T, N>>);

/// Each value that comes wakes a receiver, and each that goes a sender. One that finds itself
/// overtaken sleeps again.
struct State<T, const N: usize> {
    values: Deque<T, N>,
    is_closed: bool,
    senders: WaitQueue,
    receivers: WaitQueue,
}

impl<T, const N: usize> Channel<T, N> {
    /// An open, empty channel. `N` must not be 0: use a [`Handshake`](super::Handshake) for that.
    #[inline]
    pub const fn new() -> Self {
        Self(Mutex::new(State {
            values: Deque::new(),
            is_closed: false,
            senders: WaitQueue::EMPTY,
            receivers: WaitQueue::EMPTY,
        }))
    }

    /// Adds `value`, and sleeps until there is room for it.
    ///
    /// # Errors
    ///
    /// If the channel is closed, or is closed meanwhile.
    #[inline]
    pub fn send(&self, mut value: T) -> Result<(), SendError<T>> {
        loop {
            let mut state = self.0.lock();
            value = match state.push(value) {
                Ok(receiver) => {
                    unlock_and_wake(state, receiver);
                    return Ok(());
                }
                Err(TrySendError::Closed(value)) => return Err(SendError(value)),
                Err(TrySendError::Full(value)) => value,
            };
            WaitQueue::wait(state, |state| &mut state.senders);
        }
    }

    /// Adds `value` without waiting.
    ///
    /// # Errors
    ///
    /// If the channel is full or closed.
    #[inline]
    pub fn try_send(&self, value: T) -> Result<(), TrySendError<T>> {
        let mut state = self.0.lock();
        let receiver = state.push(value)?;
        unlock_and_wake(state, receiver);
        Ok(())
    }

    /// Takes the oldest value, and sleeps until there is one. Returns `None` once the channel is
    /// closed and empty.
    #[inline]
    pub fn recv(&self) -> Option<T> {
        loop {
            let mut state = self.0.lock();
            match state.pop() {
                Ok((value, sender)) => {
                    unlock_and_wake(state, sender);
                    return Some(value);
                }
                Err(TryRecvError::Closed) => return None,
                Err(TryRecvError::Empty) => WaitQueue::wait(state, |state| &mut state.receivers),
            }
        }
    }

    /// Takes the oldest value without waiting.
    ///
    /// # Errors
    ///
    /// If the channel is empty.
    #[inline]
    pub fn try_recv(&self) -> Result<T, TryRecvError> {
        let mut state = self.0.lock();
        let (value, sender) = state.pop()?;
        unlock_and_wake(state, sender);
        Ok(value)
    }

    /// Receives values until the channel is closed and empty.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = T> {
        iter::from_fn(|| self.recv())
    }

    /// Refuses further values, and wakes all who wait. What is queued can still be received.
    #[inline]
    pub fn close(&self) {
        let mut state = self.0.lock();
        state.is_closed = true;
        let (senders, receivers) = (state.senders.take(), state.receivers.take());
        drop(state);
        senders.wake_all();
        receivers.wake_all();
    }

    /// Accepts values again, for another round or launch.
    ///
    /// Call it after a barrier: a tasklet that has not yet seen the channel closed never will.
    #[inline]
    pub fn reopen(&self) {
        self.0.lock().is_closed = false;
    }

    /// Whether the channel is closed.
    #[inline]
    pub fn is_closed(&self) -> bool {
        self.0.lock().is_closed
    }

    /// How many values are queued at this moment.
    #[inline]
    pub fn len(&self) -> usize {
        self.0.lock().values.len()
    }

    /// Whether no value is queued at this moment.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.lock().values.is_empty()
    }

    /// How many values fit: `N`.
    #[inline]
    pub const fn capacity(&self) -> usize {
        N
    }
}

impl<T, const N: usize> State<T, N> {
    #[inline(always)]
    fn push(&mut self, value: T) -> Result<Option<Sleeper>, TrySendError<T>> {
        if self.is_closed {
            return Err(TrySendError::Closed(value));
        }
        self.values.push_back(value).map_err(TrySendError::Full)?;
        Ok(self.receivers.pop())
    }

    #[inline(always)]
    fn pop(&mut self) -> Result<(T, Option<Sleeper>), TryRecvError> {
        match self.values.pop_front() {
            Some(value) => Ok((value, self.senders.pop())),
            None if self.is_closed => Err(TryRecvError::Closed),
            None => Err(TryRecvError::Empty),
        }
    }
}

#[inline(always)]
fn unlock_and_wake<S>(state: MutexGuard<'_, S>, sleeper: Option<Sleeper>) {
    drop(state);
    if let Some(sleeper) = sleeper {
        sleeper.wake();
    }
}

impl<T, const N: usize> Default for Channel<T, N> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T, const N: usize> fmt::Debug for Channel<T, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Channel").field("capacity", &N).finish_non_exhaustive()
    }
}
