//! The bump allocator.

#![expect(unsafe_code, reason = "a box owns the bytes that it points to")]

use core::{alloc::Layout, fmt, marker::PhantomData, mem::MaybeUninit, ptr::NonNull};

use dpu_sys::chip::DMA_ALIGN;

use super::{Error, Statistics, owning::fill, statistics::Usage, wram::Storage};
use crate::{Mutex, Tasklet};

/// `BYTES` of WRAM that are handed out from start to end, and taken back all at once.
///
/// Every value is at least 8-aligned, so DMA reaches it. Boxes borrow from the [`Tasklet`], so none
/// outlives its launch, and [`reset`](Self::reset) refuses while one lives. Nothing else resets the
/// allocator, not even a new launch.
///
/// ```no_run
/// use dpu_rt::{heap::Bump, prelude::*};
///
/// static SCRATCH: Bump<8192> = Bump::new();
///
/// fn round(me: &Tasklet, len: usize) {
///     let mut row = unwrap!(SCRATCH.alloc_slice(me, len, 0u32));
///     row[0] = 1;
///     drop(row);
///     barrier_then(|| unwrap!(SCRATCH.reset()));
/// }
/// ```
pub struct Bump<const BYTES: usize> {
    /// What is used is also the offset of the first free byte.
    usage: Mutex<Usage>,
    storage: Storage<[MaybeUninit<u8>; BYTES]>,
}

impl<const BYTES: usize> Bump<BYTES> {
    /// An allocator that is all free.
    pub const fn new() -> Self {
        Self { usage: Mutex::new(Usage::NONE), storage: Storage::new() }
    }

    /// Moves `value` into the arena.
    #[inline]
    pub fn alloc<'a, T>(&'a self, _: &'a Tasklet<'_>, value: T) -> Result<BumpBox<'a, T>, Error> {
        let place = self.allocate(Layout::new::<T>())?.cast();
        // SAFETY: the place is new, and suits a `T`.
        unsafe { place.write(value) };
        Ok(BumpBox { value: place, usage: &self.usage, owns: PhantomData })
    }

    /// A slice of `len` copies of `value`.
    #[inline]
    pub fn alloc_slice<'a, T: Clone>(
        &'a self,
        me: &'a Tasklet<'_>,
        len: usize,
        value: T,
    ) -> Result<BumpBox<'a, [T]>, Error> {
        self.alloc_slice_with(me, len, |_| value.clone())
    }

    /// A slice of `len` elements, each made from its index.
    #[inline]
    pub fn alloc_slice_with<'a, T>(
        &'a self,
        _: &'a Tasklet<'_>,
        len: usize,
        element: impl FnMut(usize) -> T,
    ) -> Result<BumpBox<'a, [T]>, Error> {
        let start = self.allocate(Layout::array::<T>(len).or(Err(Error::Full))?)?;
        // SAFETY: the place is new, and suits that many elements.
        let value = unsafe { fill(start, 0, len, element) };
        Ok(BumpBox { value, usage: &self.usage, owns: PhantomData })
    }

    /// Makes the whole arena free again.
    ///
    /// # Errors
    ///
    /// [`Error::InUse`] while any tasklet has a box, or if one was forgotten.
    #[inline]
    pub fn reset(&self) -> Result<(), Error> {
        let mut usage = self.usage.lock();
        (usage.allocations == 0).then(|| usage.used = 0).ok_or(Error::InUse)
    }

    /// How full it is. A box that was dropped counts as used until the next reset.
    #[inline]
    pub fn statistics(&self) -> Statistics {
        let usage = self.usage.lock();
        usage.statistics(BYTES, BYTES.saturating_sub(usage.used.next_multiple_of(DMA_ALIGN)))
    }

    #[inline]
    fn allocate(&self, layout: Layout) -> Result<NonNull<u8>, Error> {
        let base = Storage::bytes(&self.storage).cast::<u8>();
        let mut usage = self.usage.lock();
        if layout.size() == 0 {
            usage.add_block(0);
            return Ok(layout.dangling_ptr());
        }
        let (top, align) = (usage.used, layout.align().max(DMA_ALIGN));
        let padding = (base.addr().get() + top).wrapping_neg() & (align - 1);
        // A layout's size, rounded up to its alignment, fits in an `isize`.
        let bytes = padding + layout.size();
        if bytes > BYTES - top {
            return Err(Error::Full);
        }
        usage.add_block(bytes);
        // SAFETY: it is inside the arena.
        Ok(unsafe { base.add(top + padding) })
    }
}

impl<const BYTES: usize> Default for Bump<BYTES> {
    fn default() -> Self {
        Self::new()
    }
}

impl<const BYTES: usize> fmt::Debug for Bump<BYTES> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Bump").field(&self.statistics()).finish()
    }
}

/// A value in a [`Bump`].
///
/// It cannot be kept for the next launch:
///
/// ```compile_fail,E0521
/// use dpu_rt::{heap::{Bump, BumpBox}, prelude::*};
///
/// static SCRATCH: Bump<64> = Bump::new();
/// static KEPT: Mutex<Option<BumpBox<'static, u32>>> = Mutex::new(None);
///
/// fn keep(me: &Tasklet) {
///     *KEPT.lock() = SCRATCH.alloc(me, 1).ok();
/// }
/// ```
pub struct BumpBox<'a, T: ?Sized> {
    value: NonNull<T>,
    usage: &'a Mutex<Usage>,
    owns: PhantomData<T>,
}

owning_pointer!(BumpBox, T: ?Sized);

impl<T: ?Sized> BumpBox<'_, T> {
    /// # Safety
    ///
    /// The box is not used again.
    #[inline(always)]
    unsafe fn free(&self, _: Layout) {
        self.usage.lock().remove_block(0);
    }
}
