//! The buddy allocator in WRAM.

#![expect(unsafe_code, reason = "a box owns the block that it points into")]

use core::{
    alloc::Layout,
    fmt,
    marker::PhantomData,
    mem::{self, ManuallyDrop, MaybeUninit},
    ptr::NonNull,
};

use dpu_sys::chip::WRAM_BYTES;

use super::{
    Error, Statistics,
    blocks::Blocks,
    owning::fill,
    wram::{Heap, Storage},
};

/// `BYTES` of WRAM, from which values of any size are allocated and freed in any order.
///
/// A request is rounded up to a power of two, of at least 8 bytes. Every block is 8-aligned, so DMA
/// reaches it, and a greater alignment is honoured by padding. `BYTES` need not be a power of two.
///
/// ```
/// use dpu_rt::heap::{Buddy, Error};
///
/// static HEAP: Buddy<1024> = Buddy::new();
///
/// let mut numbers = HEAP.alloc_slice(3, 7u32)?;
/// numbers.resize(200, 0)?;
/// assert_eq!(numbers[..4], [7, 7, 7, 0]);
/// assert_eq!(HEAP.alloc(1u8), Err(Error::Full));
/// drop(numbers);
/// assert_eq!(HEAP.statistics().largest_free, 1024);
/// # Ok::<(), Error>(())
/// ```
pub struct Buddy<const BYTES: usize>(Shared<[MaybeUninit<u8>; BYTES]>);

/// A [`Buddy`] of any size, so that the type of a box does not depend on that.
struct Shared<B: ?Sized = [MaybeUninit<u8>]> {
    blocks: Blocks,
    storage: Storage<B>,
}

impl Shared {
    #[inline(always)]
    fn heap(&self) -> Heap<'_> {
        // SAFETY: the storage is aligned, small enough, and used through these blocks alone.
        unsafe { Heap::new(&self.blocks, self.storage.bytes()) }
    }
}

impl<const BYTES: usize> Buddy<BYTES> {
    /// An allocator that is all free.
    pub const fn new() -> Self {
        const { assert!(BYTES <= WRAM_BYTES, "a `Buddy` must fit in WRAM; use an `MramBuddy`") };
        Self(Shared { blocks: Blocks::new(), storage: Storage::new() })
    }

    /// Moves `value` into a new block.
    #[inline]
    pub fn alloc<T>(&self, value: T) -> Result<BuddyBox<'_, T>, Error> {
        let home: &Shared = &self.0;
        let place = home.heap().allocate(Layout::new::<T>()).ok_or(Error::Full)?.cast();
        // SAFETY: the place is new, and suits a `T`.
        unsafe { place.write(value) };
        Ok(BuddyBox { value: place, home, owns: PhantomData })
    }

    /// A slice of `len` copies of `value`.
    #[inline]
    pub fn alloc_slice<T: Clone>(&self, len: usize, value: T) -> Result<BuddyBox<'_, [T]>, Error> {
        self.alloc_slice_with(len, |_| value.clone())
    }

    /// A slice of `len` elements, each made from its index.
    #[inline]
    pub fn alloc_slice_with<T>(
        &self,
        len: usize,
        element: impl FnMut(usize) -> T,
    ) -> Result<BuddyBox<'_, [T]>, Error> {
        let home: &Shared = &self.0;
        let layout = Layout::array::<T>(len).or(Err(Error::Full))?;
        let start = home.heap().allocate(layout).ok_or(Error::Full)?;
        // SAFETY: the place is new, and suits that many elements.
        let value = unsafe { fill(start, 0, len, element) };
        Ok(BuddyBox { value, home, owns: PhantomData })
    }

    /// How full it is.
    #[inline]
    pub fn statistics(&self) -> Statistics {
        Shared::heap(&self.0).statistics()
    }
}

impl<const BYTES: usize> Default for Buddy<BYTES> {
    fn default() -> Self {
        Self::new()
    }
}

impl<const BYTES: usize> fmt::Debug for Buddy<BYTES> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Buddy").field(&self.statistics()).finish()
    }
}

/// A value in a [`Buddy`]. It can be sent to another tasklet, or kept in a static for a later
/// launch.
pub struct BuddyBox<'a, T: ?Sized> {
    value: NonNull<T>,
    home: &'a Shared,
    owns: PhantomData<T>,
}

owning_pointer!(BuddyBox, T: ?Sized);

impl<'a, T: ?Sized> BuddyBox<'a, T> {
    /// Keeps the value for as long as the allocator lives.
    #[inline]
    pub fn leak(this: Self) -> &'a mut T {
        // SAFETY: the block is never freed, and the allocator stays borrowed.
        unsafe { ManuallyDrop::new(this).value.as_mut() }
    }

    /// # Safety
    ///
    /// `layout` is the value's, and the box is not used again.
    #[inline(always)]
    unsafe fn free(&self, layout: Layout) {
        // SAFETY: the value was allocated there with that layout.
        unsafe { self.home.heap().free(self.value.cast(), layout) }
    }
}

impl<T> BuddyBox<'_, [T]> {
    /// Changes the length, filling new places with copies of `value`.
    ///
    /// The elements stay where they are if the block is large enough, or can merge with free
    /// buddies after it. On an error the slice is as it was; making it shorter never fails.
    #[inline]
    pub fn resize(&mut self, len: usize, value: T) -> Result<(), Error>
    where
        T: Clone,
    {
        self.resize_with(len, |_| value.clone())
    }

    /// [`resize`](Self::resize) with each new element made from its index.
    pub fn resize_with(
        &mut self,
        len: usize,
        element: impl FnMut(usize) -> T,
    ) -> Result<(), Error> {
        let (old, new) = (Layout::for_value::<[T]>(self), Layout::array::<T>(len));
        let new = new.or(Err(Error::Full))?;
        // While code of the caller runs, the box is empty: off the DPU a panic can unwind.
        let empty = NonNull::slice_from_raw_parts(NonNull::dangling(), 0);
        let slice = mem::replace(&mut self.value, empty);
        let kept = len.min(slice.len());
        // SAFETY: the box owned the slice, with the layout `old`. Elements are dropped only if it
        // gets shorter, which cannot fail. The new place holds the first `kept`, with room for `len`.
        unsafe {
            NonNull::slice_from_raw_parts(slice.cast::<T>().add(kept), slice.len() - kept)
                .drop_in_place();
            let start = self.home.heap().reallocate(slice.cast(), old, new);
            self.value = start.map_or(slice, |start| fill(start, kept, len, element));
            start.map(drop).ok_or(Error::Full)
        }
    }
}
