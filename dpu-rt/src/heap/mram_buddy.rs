//! The buddy allocator in MRAM.

use core::fmt;

use super::{
    Error, MramBox, Statistics,
    blocks::{Blocks, block_around, order_for},
    free_trees::{Arena, MAX_ORDER, NONE},
};
use crate::{Mram, Plain, mram};

const WORD: usize = size_of::<u64>();

/// Allocates plain data of any size from a part of MRAM, as [`Buddy`](super::Buddy) does in WRAM.
///
/// The allocator itself takes 128 bytes of WRAM, whatever the arena's size, and starts without
/// touching the arena. It keeps its records in the free blocks, so neither the kernel nor the host
/// may write to those. One that does gets wrong data or a panic, but no undefined behaviour.
///
/// ```no_run
/// use dpu_rt::{heap::MramBuddy, prelude::*};
///
/// #[mram]
/// static ARENA: [u8; 24 << 20];
/// static HEAP: MramBuddy = MramBuddy::new(ARENA);
///
/// let mut counts = unwrap!(HEAP.alloc_slice(1000, 0u32));
/// counts.at(7).set(1);
/// unwrap!(counts.resize(2000, 0));
/// ```
pub struct MramBuddy<'a> {
    blocks: Blocks,
    /// `None` is the MRAM heap, whose size a constant cannot know.
    arena: Option<Mram<'a, [u8]>>,
}

impl<'a> MramBuddy<'a> {
    /// An allocator over an `#[mram]` array, which is all free.
    pub const fn new<const BYTES: usize>(arena: Mram<'a, [u8; BYTES]>) -> Self {
        Self::from_slice(arena.unsize())
    }

    /// An allocator over all of [`mram::heap()`]. A kernel should have at most one.
    pub const fn over_heap() -> Self {
        Self { blocks: Blocks::new(), arena: None }
    }

    /// An allocator over a part of MRAM that is chosen at run time. It uses the whole 8-byte words.
    pub const fn from_slice(arena: Mram<'a, [u8]>) -> Self {
        Self { blocks: Blocks::new(), arena: Some(arena) }
    }

    /// Copies `value` into a new block.
    #[inline]
    pub fn alloc<T: Plain>(&self, value: T) -> Result<MramBox<'_, T>, Error> {
        let block = MramBox::of_value(self, self.allocate(size_of::<T>())?);
        block.set(value);
        Ok(block)
    }

    /// A slice of `len` copies of `value`.
    #[inline]
    pub fn alloc_slice<T: Plain>(&self, len: usize, value: T) -> Result<MramBox<'_, [T]>, Error> {
        self.alloc_unfilled(len).inspect(|block| block.view().fill(value))
    }

    /// A slice of `len` elements, which are arbitrary until they are written. The time that it
    /// takes does not grow with `len`.
    #[inline]
    pub fn alloc_unfilled<T: Plain>(&self, len: usize) -> Result<MramBox<'_, [T]>, Error> {
        let bytes = len.checked_mul(size_of::<T>()).ok_or(Error::Full)?;
        Ok(MramBox::of_slice(self, self.allocate(bytes)?, len))
    }

    /// The box that [`MramBox::detach`] turned into `offset`.
    ///
    /// Attaching a block twice, or with another type, spoils the arena.
    ///
    /// # Panics
    ///
    /// If no block of that size can be there.
    #[inline]
    #[track_caller]
    pub fn attach<T: Plain>(&self, offset: u32) -> MramBox<'_, T> {
        MramBox::of_value(self, self.check_block(offset, size_of::<T>()))
    }

    /// [`attach`](Self::attach) for a slice, which must have had `len` elements.
    #[inline]
    #[track_caller]
    pub fn attach_slice<T: Plain>(&self, offset: u32, len: usize) -> MramBox<'_, [T]> {
        MramBox::of_slice(self, self.check_block(offset, len.saturating_mul(size_of::<T>())), len)
    }

    /// How full it is.
    #[inline]
    pub fn statistics(&self) -> Statistics {
        self.blocks.statistics(self.words())
    }

    /// The offset of a new block. As in WRAM, 0 bytes take none.
    #[inline(never)]
    fn allocate(&self, bytes: usize) -> Result<u32, Error> {
        if bytes == 0 {
            return Ok(0);
        }
        self.blocks.allocate(self.words(), order_for(bytes)).ok_or(Error::Full)
    }

    #[inline(never)]
    pub(super) fn free(&self, block: u32, bytes: usize) {
        if bytes != 0 {
            self.blocks.free(self.words(), block, order_for(bytes));
        }
    }

    /// Keeps the bytes that both sizes have.
    #[inline(never)]
    pub(super) fn reallocate(&self, block: u32, old: usize, new: usize) -> Result<u32, Error> {
        let words = self.words();
        let resized = (old != 0 && new != 0)
            .then(|| self.blocks.resize(words, block, order_for(old), order_for(new)))
            .flatten();
        let moved = resized.map_or_else(|| self.allocate(new), Ok)?;
        if moved != block {
            let kept =
                |block| words.0.slice(block as usize / WORD..).slice(..old.min(new).div_ceil(WORD));
            kept(moved).copy_from(kept(block));
        }
        if resized.is_none() {
            self.free(block, old);
        }
        Ok(moved)
    }

    #[inline]
    #[track_caller]
    fn check_block(&self, offset: u32, bytes: usize) -> u32 {
        let order = order_for(bytes);
        let is_block = order <= MAX_ORDER
            && block_around(offset, order) == offset
            && offset < block_around(self.words().capacity(), order);
        assert!(is_block || bytes == 0, "the offset is not that of a detached box of this size");
        offset
    }

    #[inline(never)]
    pub(super) fn words(&self) -> Words<'a> {
        let bytes = if let Some(arena) = self.arena { arena } else { mram::heap() };
        let skipped = (bytes.address().offset() as usize).wrapping_neg() % WORD;
        match bytes.len().checked_sub(skipped) {
            Some(len) => Words(bytes.view(skipped, len / WORD)),
            None => Words(mram::heap().view(0, 0)),
        }
    }
}

impl fmt::Debug for MramBuddy<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("MramBuddy").field(&self.statistics()).finish()
    }
}

/// The arena. Every access is checked, because any code can write to MRAM.
#[derive(Clone, Copy)]
pub(super) struct Words<'a>(pub Mram<'a, [u64]>);

/// Stored links are mixed with this, so that zeros, ones and small numbers are not valid ones.
const DISGUISE: u32 = 0xA5C3_96E1;

impl Arena for Words<'_> {
    #[inline(always)]
    fn capacity(self) -> u32 {
        (self.0.len() * WORD) as u32
    }

    #[inline(never)]
    fn children(self, block: u32) -> [u32; 2] {
        let word = self.0.at(block as usize / WORD).get();
        [word as u32, (word >> 32) as u32].map(|stored| {
            let child = stored ^ DISGUISE;
            let is_valid = child == NONE || child < self.capacity();
            assert!(is_valid, "a free block of an `MramBuddy` has been overwritten");
            child
        })
    }

    #[inline(always)]
    fn set_children(self, block: u32, children: [u32; 2]) {
        let [left, right] = children.map(|child| u64::from(child ^ DISGUISE));
        self.0.at(block as usize / WORD).set(left | right << 32);
    }
}
