//! The buddy algorithm over WRAM, in terms of pointers and layouts.

#![expect(unsafe_code, reason = "an allocator hands out raw memory")]

use core::{alloc::Layout, cell::UnsafeCell, mem::MaybeUninit, ptr::NonNull};

use super::{
    Statistics,
    blocks::{Blocks, block_around, order_for},
    free_trees::{Arena, MIN_ORDER, Order},
};

/// The alignment of every block.
const BLOCK_ALIGN: usize = 1 << MIN_ORDER;

/// The bytes of an allocator that contains its arena.
#[repr(C, align(8))]
pub struct Storage<B: ?Sized = [MaybeUninit<u8>]>(UnsafeCell<B>);

// SAFETY: it gives out only a raw pointer.
unsafe impl<B: ?Sized> Sync for Storage<B> {}

impl<const BYTES: usize> Storage<[MaybeUninit<u8>; BYTES]> {
    pub const fn new() -> Self {
        Self(UnsafeCell::new([MaybeUninit::uninit(); BYTES]))
    }
}

impl Storage {
    #[inline(always)]
    pub fn bytes(&self) -> NonNull<[u8]> {
        // SAFETY: it comes from a reference.
        unsafe { NonNull::new_unchecked(self.0.get() as *mut [u8]) }
    }
}

/// An arena with the record of its blocks.
#[derive(Clone, Copy)]
pub struct Heap<'a> {
    blocks: &'a Blocks,
    arena: Wram,
}

#[derive(Clone, Copy)]
struct Wram {
    start: NonNull<u8>,
    capacity: u32,
}

impl<'a> Heap<'a> {
    /// # Safety
    ///
    /// `bytes` are 8-aligned, at most 64 MiB, and for `blocks` alone to hand out during `'a`. They
    /// are what they were at its last use, though perhaps moved.
    #[inline(always)]
    pub unsafe fn new(blocks: &'a Blocks, bytes: NonNull<[u8]>) -> Self {
        let capacity = block_around(bytes.len() as u32, MIN_ORDER);
        Self { blocks, arena: Wram { start: bytes.cast(), capacity } }
    }

    #[inline]
    pub fn allocate(self, layout: Layout) -> Option<NonNull<u8>> {
        if layout.size() == 0 {
            return Some(layout.dangling_ptr());
        }
        let block = self.blocks.allocate(self.arena, order_of(layout))?;
        Some(self.place(block, layout))
    }

    /// # Safety
    ///
    /// `place` came from this heap with `layout`, and is not used again.
    #[inline]
    pub unsafe fn free(self, place: NonNull<u8>, layout: Layout) {
        if layout.size() != 0 {
            self.blocks.free(self.arena, self.block(place, layout), order_of(layout));
        }
    }

    /// Keeps the bytes that both layouts have. Making a block smaller never fails.
    ///
    /// # Safety
    ///
    /// `place` came from this heap with `old`, and is not used again if this succeeds. Both layouts
    /// have the same alignment.
    #[inline]
    pub unsafe fn reallocate(
        self,
        place: NonNull<u8>,
        old: Layout,
        new: Layout,
    ) -> Option<NonNull<u8>> {
        let resized = (old.size() != 0 && new.size() != 0)
            .then(|| self.block(place, old))
            .and_then(|block| self.blocks.resize(self.arena, block, order_of(old), order_of(new)));
        let moved = match resized {
            Some(block) => self.place(block, new),
            None => self.allocate(new)?,
        };
        // SAFETY: the caller has both places. If they differ, they lie in different blocks of the
        // old size. A block that was not resized is still the old one.
        unsafe {
            if moved != place {
                moved.copy_from_nonoverlapping(place, old.size().min(new.size()));
            }
            if resized.is_none() {
                self.free(place, old);
            }
        }
        Some(moved)
    }

    #[inline]
    pub fn statistics(self) -> Statistics {
        self.blocks.statistics(self.arena)
    }

    /// The first address of `block` that suits `layout`.
    #[inline(always)]
    fn place(self, block: u32, layout: Layout) -> NonNull<u8> {
        let start = self.arena.at(block);
        let padding = start.addr().get().wrapping_neg() & (layout.align() - 1) & !(BLOCK_ALIGN - 1);
        // SAFETY: `order_of` left room for it.
        unsafe { start.add(padding) }
    }

    #[inline(always)]
    fn block(self, place: NonNull<u8>, layout: Layout) -> u32 {
        block_around((place.addr().get() - self.arena.start.addr().get()) as u32, order_of(layout))
    }
}

/// Blocks are aligned within their arena, so a greater alignment than the arena's needs padding.
#[inline(always)]
fn order_of(layout: Layout) -> Order {
    order_for(layout.size() + ((layout.align() - 1) & !(BLOCK_ALIGN - 1)))
}

impl Wram {
    #[inline(always)]
    fn at(self, offset: u32) -> NonNull<u8> {
        // SAFETY: every block lies in the arena.
        unsafe { self.start.add(offset as usize) }
    }

    #[inline(always)]
    fn link(self, block: u32, side: u32) -> NonNull<u32> {
        self.at(block + side * 4).cast()
    }
}

impl Arena for Wram {
    #[inline(always)]
    fn capacity(self) -> u32 {
        self.capacity
    }

    #[inline(always)]
    fn children(self, block: u32) -> [u32; 2] {
        [self.child(block, 0), self.child(block, 1)]
    }

    #[inline(always)]
    fn set_children(self, block: u32, [left, right]: [u32; 2]) {
        self.set_child(block, 0, left);
        self.set_child(block, 1, right);
    }

    #[inline(always)]
    fn child(self, block: u32, side: u32) -> u32 {
        // SAFETY: only `Blocks` gets a `Wram`. It holds its lock, and reads nodes that it wrote.
        unsafe { self.link(block, side).read() }
    }

    #[inline(always)]
    fn set_child(self, block: u32, side: u32, child: u32) {
        // SAFETY: likewise; it writes only to free blocks, which are aligned and have 8 bytes.
        unsafe { self.link(block, side).write(child) }
    }
}
