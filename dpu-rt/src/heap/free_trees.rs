//! The free blocks of a buddy allocator: a digital search tree for each size, whose nodes are the
//! first 8 bytes of the blocks themselves.
//!
//! A bitmap would need 1 MiB for all of MRAM, and a pass to clear it. The trees need one word per
//! size, and never read memory that they have not written. The path to a block is spelled by the
//! bits of its offset, so a tree needs no balancing and is at most 23 deep. Two buddies have the
//! same path, and are never both free: the search for one ends where the other belongs.

use dpu_sys::chip::MRAM_BYTES;

/// The base-2 logarithm of a block's size.
pub type Order = u32;

/// A block holds a node, and DMA can move it.
pub const MIN_ORDER: Order = 3;
pub const MAX_ORDER: Order = MRAM_BYTES.ilog2();

/// The offset that no block has.
pub const NONE: u32 = u32::MAX;

/// The memory that a buddy allocator manages. Blocks are named by their offsets in it.
pub trait Arena: Copy {
    /// A multiple of the least block, and at most the largest.
    fn capacity(self) -> u32;
    /// What [`Self::set_children`] last gave this free block.
    fn children(self, block: u32) -> [u32; 2];
    fn set_children(self, block: u32, children: [u32; 2]);

    /// `side` is 0 or 1.
    #[inline]
    fn child(self, block: u32, side: u32) -> u32 {
        let [left, right] = self.children(block);
        if side == 0 { left } else { right }
    }

    #[inline]
    fn set_child(self, block: u32, side: u32, child: u32) {
        let [left, right] = self.children(block);
        self.set_children(block, if side == 0 { [child, right] } else { [left, child] });
    }
}

/// A place that holds a node's offset: the root, or a parent's offset plus a side.
#[derive(Clone, Copy, PartialEq)]
pub struct Link(u32);

impl Link {
    const ROOT: Self = Self(NONE);
}

/// The free blocks of one size.
#[derive(Clone, Copy)]
pub struct FreeTree {
    root: u32,
}

impl FreeTree {
    pub const EMPTY: Self = Self { root: NONE };

    #[inline]
    pub fn is_empty(self) -> bool {
        self.root == NONE
    }

    /// Takes any block out.
    #[inline]
    pub fn pop(&mut self, arena: impl Arena) -> Option<u32> {
        let block = self.root;
        (block != NONE).then(|| {
            self.remove(arena, Link::ROOT, block);
            block
        })
    }

    /// Takes the buddy of `block` out if it is free, and otherwise says where `block` would go.
    #[inline]
    pub fn take_buddy(&mut self, arena: impl Arena, block: u32, order: Order) -> Result<(), Link> {
        let buddy = block ^ 1 << order;
        let (mut link, mut node, mut path) = (Link::ROOT, self.root, block >> order);
        while node != buddy {
            if node == NONE {
                return Err(link);
            }
            path >>= 1;
            (link, node) = (Link(node + (path & 1)), arena.child(node, path & 1));
        }
        self.remove(arena, link, node);
        Ok(())
    }

    /// `link` comes from [`Self::take_buddy`] of the same block, with no change in between.
    #[inline]
    pub fn insert(&mut self, arena: impl Arena, link: Link, block: u32) {
        arena.set_children(block, [NONE; 2]);
        self.set(arena, link, block);
    }

    /// Any leaf below `node` shares its path, and so can take its place.
    #[inline(never)]
    fn remove(&mut self, arena: impl Arena, link: Link, node: u32) {
        let (mut leaf_link, mut leaf) = (link, node);
        loop {
            (leaf_link, leaf) = match arena.children(leaf) {
                [NONE, NONE] => break,
                [NONE, right] => (Link(leaf + 1), right),
                [left, _] => (Link(leaf), left),
            };
        }
        self.set(arena, leaf_link, NONE);
        if leaf != node {
            arena.set_children(leaf, arena.children(node));
            self.set(arena, link, leaf);
        }
    }

    #[inline]
    fn set(&mut self, arena: impl Arena, link: Link, node: u32) {
        if link == Link::ROOT {
            self.root = node;
        } else {
            arena.set_child(link.0 & !1, link.0 & 1, node);
        }
    }
}
