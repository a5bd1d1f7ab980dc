//! Work that is done once after each load.

#![expect(unsafe_code, reason = "a value is written once and shared from then on")]

use core::{
    cell::UnsafeCell,
    fmt,
    ops::Deref,
    sync::atomic::{AtomicBool, Ordering},
};

use super::Semaphore;

/// Runs one closure, however many tasklets and launches ask for it.
pub struct Once {
    is_completed: AtomicBool,
    /// Held while a closure runs, which may take long, so the others sleep.
    turn: Semaphore,
}

impl Once {
    /// One that has not run.
    #[inline]
    pub const fn new() -> Self {
        Self { is_completed: AtomicBool::new(false), turn: Semaphore::new(1) }
    }

    /// Runs `work` if this is the first call. Other calls sleep until that one has finished, and
    /// then see all that it wrote. Calling it again from within `work` is a deadlock.
    #[inline]
    pub fn call_once(&self, work: impl FnOnce()) {
        if !self.is_completed() {
            self.take_turn();
            if !self.is_completed() {
                work();
            }
            self.complete();
        }
    }

    // Out of line, so that all closures share the code.
    #[cold]
    #[inline(never)]
    fn take_turn(&self) {
        self.turn.acquire();
    }

    #[cold]
    #[inline(never)]
    fn complete(&self) {
        self.is_completed.store(true, Ordering::Release);
        self.turn.release();
    }

    /// Whether a closure has run to its end.
    #[inline]
    pub fn is_completed(&self) -> bool {
        self.is_completed.load(Ordering::Acquire)
    }
}

/// A value that is set once, and that all tasklets can then borrow.
///
/// ```no_run
/// use dpu_rt::sync::OnceLock;
///
/// static SQUARES: OnceLock<[u16; 256]> = OnceLock::new();
///
/// let squares = SQUARES.get_or_init(|| core::array::from_fn(|n| (n * n) as u16));
/// assert_eq!(squares[12], 144);
/// ```
pub struct OnceLock<T> {
    once: Once,
    /// Filled by the closure that `once` runs.
    value: UnsafeCell<Option<T>>,
}

// SAFETY: any tasklet may supply the value, and all borrow it once it no longer changes.
unsafe impl<T: Send + Sync> Sync for OnceLock<T> {}

impl<T> OnceLock<T> {
    /// One without a value.
    #[inline]
    pub const fn new() -> Self {
        Self { once: Once::new(), value: UnsafeCell::new(None) }
    }

    /// The value, if it has been set. Never waits.
    #[inline]
    pub fn get(&self) -> Option<&T> {
        // SAFETY: `once` has completed.
        self.once.is_completed().then(|| unsafe { self.get_unchecked() })
    }

    /// The value, which the first caller makes with `init` while any others sleep. Using the cell
    /// from within `init` is a deadlock.
    #[inline]
    pub fn get_or_init(&self, init: impl FnOnce() -> T) -> &T {
        // SAFETY: only one such closure runs, and nobody borrows the value before it has.
        self.once.call_once(|| unsafe { self.value.get().write(Some(init())) });
        // SAFETY: `call_once` returns only when `once` has completed.
        unsafe { self.get_unchecked() }
    }

    /// Sets the value.
    ///
    /// # Errors
    ///
    /// Gives `value` back if there is one already.
    #[inline]
    pub fn set(&self, value: T) -> Result<(), T> {
        let mut unused = Some(value);
        // SAFETY: as in `get_or_init`.
        self.once.call_once(|| unsafe { self.value.get().write(unused.take()) });
        unused.map_or(Ok(()), Err)
    }

    /// The value, if it has been set.
    #[inline]
    pub const fn get_mut(&mut self) -> Option<&mut T> {
        self.value.get_mut().as_mut()
    }

    /// Takes the value out, if it has been set.
    #[inline]
    pub fn into_inner(self) -> Option<T> {
        self.value.into_inner()
    }

    /// # Safety
    ///
    /// `once` has completed.
    #[inline(always)]
    unsafe fn get_unchecked(&self) -> &T {
        // SAFETY: its closure stored a value, which never changes behind a shared reference.
        unsafe { (*self.value.get()).as_ref().unwrap_unchecked() }
    }
}

/// A value that is made when a tasklet first uses it.
///
/// ```no_run
/// use dpu_rt::sync::LazyLock;
///
/// static SQUARES: LazyLock<[u16; 256]> =
///     LazyLock::new(|| core::array::from_fn(|n| (n * n) as u16));
///
/// assert_eq!(SQUARES[12], 144);
/// ```
pub struct LazyLock<T, F = fn() -> T> {
    cell: OnceLock<T>,
    /// Taken by the closure that fills `cell`.
    init: UnsafeCell<Option<F>>,
}

// SAFETY: the value is shared as by `OnceLock`, and one tasklet takes `init`.
unsafe impl<T: Send + Sync, F: Send> Sync for LazyLock<T, F> {}

impl<T, F: FnOnce() -> T> LazyLock<T, F> {
    /// One that will get its value from `init`.
    #[inline]
    pub const fn new(init: F) -> Self {
        Self { cell: OnceLock::new(), init: UnsafeCell::new(Some(init)) }
    }

    /// The value, which is made now if this is its first use. Dereferencing does the same.
    #[inline]
    pub fn force(this: &Self) -> &T {
        this.cell.get_or_init(|| {
            // SAFETY: this closure runs once, and nothing else uses `init`, so it is still there.
            let init = unsafe { (*this.init.get()).take().unwrap_unchecked() };
            init()
        })
    }
}

impl<T, F: FnOnce() -> T> Deref for LazyLock<T, F> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        Self::force(self)
    }
}

impl Default for Once {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> Default for OnceLock<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Once {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Once").field("is_completed", &self.is_completed()).finish()
    }
}

impl<T: fmt::Debug> fmt::Debug for OnceLock<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("OnceLock").field(&self.get()).finish()
    }
}

impl<T: fmt::Debug, F> fmt::Debug for LazyLock<T, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("LazyLock").field(&self.cell.get()).finish()
    }
}
