//! Pools of blocks of one size.

#![expect(unsafe_code, reason = "a box owns the block that it points to")]

use core::{
    alloc::Layout,
    cell::UnsafeCell,
    fmt,
    marker::PhantomData,
    mem::{ManuallyDrop, MaybeUninit},
    ptr::NonNull,
};

use super::{Error, Statistics, statistics::Usage};
use crate::Mutex;

/// Room in WRAM for `N` values of type `T`, each allocated and freed in constant time.
///
/// ```
/// use dpu_rt::heap::{Error, Pool, PoolBox};
///
/// struct Node(u32, Option<PoolBox<'static, Node>>);
/// static NODES: Pool<Node, 2> = Pool::new();
///
/// let list = NODES.alloc(Node(1, Some(NODES.alloc(Node(2, None))?)))?;
/// assert_eq!(NODES.alloc(Node(3, None)).err(), Some(Error::Full));
/// drop(list);
/// assert_eq!(NODES.available(), 2);
/// # Ok::<(), Error>(())
/// ```
pub struct Pool<T, const N: usize> {
    list: Mutex<FreeList>,
    blocks: UnsafeCell<MaybeUninit<[Block<T>; N]>>,
}

// SAFETY: the pool owns no value and gives access to none: each belongs to its box.
unsafe impl<T, const N: usize> Sync for Pool<T, N> {}
// SAFETY: as for `Sync`.
unsafe impl<T, const N: usize> Send for Pool<T, N> {}

#[repr(C)]
union Block<T> {
    value: ManuallyDrop<T>,
    next_free: usize,
}

/// Blocks are named by their offsets in bytes: that takes no multiplication, and survives a move.
struct FreeList {
    /// The end of the list is the first block that was never used, whose offset is `untouched`.
    first: usize,
    untouched: usize,
    usage: Usage,
}

impl<T, const N: usize> Pool<T, N> {
    const BLOCK_BYTES: usize = size_of::<Block<T>>();
    const BYTES: usize = N * Self::BLOCK_BYTES;

    /// A pool that is all free.
    pub const fn new() -> Self {
        Self {
            list: Mutex::new(FreeList { first: 0, untouched: 0, usage: Usage::NONE }),
            blocks: UnsafeCell::new(MaybeUninit::uninit()),
        }
    }

    /// Moves `value` into a free block: the one that was freed last, if any.
    #[inline]
    pub fn alloc(&self, value: T) -> Result<PoolBox<'_, T>, Error> {
        let (place, offset) = self.take_block().ok_or(Error::Full)?;
        // SAFETY: the block is taken for this box, and starts with room for a `T`.
        unsafe { place.write(value) };
        Ok(PoolBox { value: place, offset, list: &self.list, owns: PhantomData })
    }

    /// How many blocks are free.
    #[inline]
    pub fn available(&self) -> usize {
        N - self.list.lock().usage.allocations
    }

    /// How full it is. A block has at least 4 bytes.
    #[inline]
    pub fn statistics(&self) -> Statistics {
        let usage = &self.list.lock().usage;
        usage.statistics(Self::BYTES, if usage.allocations < N { Self::BLOCK_BYTES } else { 0 })
    }

    #[inline]
    fn take_block(&self) -> Option<(NonNull<T>, usize)> {
        let mut list = self.list.lock();
        let offset = list.first;
        if offset == Self::BYTES {
            return None;
        }
        // SAFETY: the list holds offsets of blocks, and one that has been used holds the next.
        unsafe {
            let block =
                NonNull::new_unchecked(self.blocks.get()).cast::<Block<T>>().byte_add(offset);
            if offset == list.untouched {
                list.untouched += Self::BLOCK_BYTES;
                list.first = list.untouched;
            } else {
                list.first = block.cast().read();
            }
            list.usage.add_block(Self::BLOCK_BYTES);
            Some((block.cast(), offset))
        }
    }
}

impl<T, const N: usize> Default for Pool<T, N> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T, const N: usize> fmt::Debug for Pool<T, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Pool").field(&self.statistics()).finish()
    }
}

/// A value in a [`Pool`]. It can be sent to another tasklet, or kept in a static for a later launch.
pub struct PoolBox<'a, T> {
    value: NonNull<T>,
    offset: usize,
    list: &'a Mutex<FreeList>,
    owns: PhantomData<T>,
}

owning_pointer!(PoolBox);

impl<T> PoolBox<'_, T> {
    /// # Safety
    ///
    /// The box is not used again.
    #[inline(always)]
    unsafe fn free(&self, _: Layout) {
        let mut list = self.list.lock();
        // SAFETY: the value is gone, and its block also has room for an offset.
        unsafe { self.value.cast().write(list.first) };
        list.first = self.offset;
        list.usage.remove_block(size_of::<Block<T>>());
    }
}
