//! Ways for tasklets to work together.
//!
//! | Need | Item | Waits by |
//! |---|---|---|
//! | One tasklet at a time uses a value | [`Mutex`] | Spinning |
//! | Lock parts of a large array by number | [`LockPool`] | Spinning |
//! | The same, holding any numbers at once | [`LockBitmap`] | Sleeping |
//! | All tasklets meet | [`barrier`], [`barrier_then`] | Sleeping |
//! | Some tasklets meet | [`Barrier`] | Sleeping |
//! | Each writes its part of an array, then all read | [`Phased`] | Sleeping |
//! | Count free resources, or signal events | [`Semaphore`] | Sleeping |
//! | Hand a value straight to another tasklet | [`Handshake`] | Sleeping |
//! | Queue values between tasklets | [`Channel`] | Sleeping |
//! | Initialise something once | [`Once`], [`OnceLock`], [`LazyLock`] | Sleeping |
//! | Give each tasklet its own value | [`PerTasklet`] | |
//!
//! A sleeping tasklet takes no slots from the others. Every `new` is `const`, so each of these is
//! a plain `static`, and its state persists from launch to launch. The runtime also implements the
//! `critical-section` crate, for libraries that use it.
//!
//! ```no_run
#![doc = include_str!("../../doc/sync.rs")]
//! ```

mod barrier;
mod channel;
mod channel_error;
#[cfg(target_os = "dpurte")]
mod critical_section;
mod handshake;
mod lock_bitmap;
mod lock_pool;
mod mutex;
mod once;
mod per_tasklet;
mod phased;
pub(crate) mod raw_lock;
mod semaphore;
mod sleep;

pub use barrier::{Barrier, BarrierWaitResult, barrier, barrier_then};
pub use channel::Channel;
pub use channel_error::{SendError, TryRecvError, TrySendError};
pub use handshake::Handshake;
pub use lock_bitmap::{LockBitmap, LockBitmapGuard};
pub use lock_pool::{LockPool, LockPoolGuard};
pub use mutex::{Mutex, MutexGuard};
pub use once::{LazyLock, Once, OnceLock};
pub use per_tasklet::PerTasklet;
pub use phased::{Phased, ReadPhase, WritePhase};
pub use semaphore::Semaphore;
