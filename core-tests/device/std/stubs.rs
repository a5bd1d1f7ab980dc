//! What the tests name and a DPU lacks.

/// Ends the test. The host knows the message.
#[track_caller]
pub const fn needs_std() -> ! {
    panic!("the test needs std")
}

pub mod panic {
    pub use core::panic::*;

    use alloc_crate::boxed::Box;

    pub fn catch_unwind<R>(_: impl FnOnce() -> R) -> Result<R, Box<dyn core::any::Any + Send>> {
        super::needs_std()
    }
}

pub mod thread {
    use core::marker::PhantomData;

    pub struct Thread;

    impl Thread {
        pub fn unpark(&self) {}
    }

    pub fn current() -> Thread {
        Thread
    }

    /// Returns at once, as `park` always may.
    pub fn park() {}

    pub struct LocalKey<T>(PhantomData<fn() -> T>);

    impl<T> LocalKey<T> {
        pub const NEW: Self = Self(PhantomData);

        pub fn with<R>(&self, _: impl FnOnce(&T) -> R) -> R {
            super::needs_std()
        }
    }
}

/// Like the real one, it is `Sync` but not `Send`.
pub struct MutexGuard<'a, T>(&'a T, core::marker::PhantomData<*const ()>);

// SAFETY: it holds only a shared reference.
unsafe impl<T: Sync> Sync for MutexGuard<'_, T> {}
