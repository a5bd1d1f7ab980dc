//! The buddy algorithm, for any [`Arena`].
//!
//! A block's size is a power of two, and its offset a multiple of that. An arena starts as one
//! block for each bit of its capacity, the largest first. Owners know the sizes of their blocks, so
//! nothing is stored about a block that is taken.

use super::{
    Statistics,
    free_trees::{Arena, FreeTree, MAX_ORDER, MIN_ORDER, Order},
    statistics::Usage,
};
use crate::Mutex;

/// The order of the least block that holds `bytes`.
#[inline(always)]
pub fn order_for(bytes: usize) -> Order {
    usize::BITS - (bytes.max(1 << MIN_ORDER) - 1).leading_zeros()
}

/// The start of the block of `order` that `offset` lies in.
#[inline(always)]
pub fn block_around(offset: u32, order: Order) -> u32 {
    offset >> order << order
}

/// Which blocks of an arena are free. Every call must name the same arena.
pub struct Blocks(Mutex<State>);

struct State {
    trees: [FreeTree; (MAX_ORDER - MIN_ORDER + 1) as usize],
    /// The bits of the capacity whose blocks have been taken at some time. The others are free and
    /// in no tree, so that a new allocator need not touch its arena.
    opened: u32,
    usage: Usage,
}

impl Blocks {
    pub const fn new() -> Self {
        Self(Mutex::new(State { trees: [FreeTree::EMPTY; _], opened: 0, usage: Usage::NONE }))
    }

    /// Takes a block from the least free one that is large enough.
    #[inline(never)]
    pub fn allocate(&self, arena: impl Arena, order: Order) -> Option<u32> {
        let mut state = self.0.lock();
        let (block, found) = (order..MAX_ORDER + 1)
            .find_map(|found| Some((state.take_any(arena, found)?, found)))?;
        state.split(arena, block, found, order);
        state.usage.add_block(1 << order);
        Some(block)
    }

    /// Gives back a block that is taken.
    #[inline(never)]
    pub fn free(&self, arena: impl Arena, block: u32, order: Order) {
        let mut state = self.0.lock();
        state.usage.remove_block(1 << order);
        state.release(arena, block, order);
    }

    /// Turns a block that is taken into the one of order `to` that starts it or lies around it, if
    /// the rest of that is free. The bytes that are in both stay as they are.
    #[inline(never)]
    pub fn resize(&self, arena: impl Arena, block: u32, from: Order, to: Order) -> Option<u32> {
        let mut state = self.0.lock();
        let mut held = from;
        while held < to
            && state.tree(held).take_buddy(arena, block_around(block, held), held).is_ok()
        {
            held += 1;
        }
        let fits = held >= to;
        state.split(arena, block, held, if fits { to } else { from });
        fits.then(|| {
            let used = state.usage.used - (1 << from) + (1 << to);
            state.usage.set_used(used);
            block_around(block, to)
        })
    }

    #[inline(never)]
    pub fn statistics(&self, arena: impl Arena) -> Statistics {
        let state = self.0.lock();
        let mut largest = 0;
        for (tree, order) in state.trees.iter().zip(MIN_ORDER..) {
            if !tree.is_empty() || state.is_unopened(arena, order) {
                largest = 1 << order;
            }
        }
        state.usage.statistics(arena.capacity() as usize, largest)
    }
}

impl State {
    #[inline(always)]
    fn tree(&mut self, order: Order) -> &mut FreeTree {
        &mut self.trees[(order - MIN_ORDER) as usize]
    }

    #[inline(always)]
    fn is_unopened(&self, arena: impl Arena, order: Order) -> bool {
        (arena.capacity() & !self.opened) >> order & 1 != 0
    }

    #[inline(always)]
    fn take_any(&mut self, arena: impl Arena, order: Order) -> Option<u32> {
        self.tree(order).pop(arena).or_else(|| {
            self.is_unopened(arena, order).then(|| {
                self.opened |= 1 << order;
                block_around(arena.capacity(), order + 1)
            })
        })
    }

    /// Frees all of the block of order `whole` around `offset` but the one of order `kept`.
    #[inline(always)]
    fn split(&mut self, arena: impl Arena, offset: u32, whole: Order, kept: Order) {
        for order in kept..whole {
            self.release(arena, block_around(offset, order) ^ 1 << order, order);
        }
    }

    #[inline(never)]
    fn release(&mut self, arena: impl Arena, mut block: u32, mut order: Order) {
        loop {
            let tree = self.tree(order);
            if let Err(link) = tree.take_buddy(arena, block, order) {
                return tree.insert(arena, link, block);
            }
            order += 1;
            block = block_around(block, order);
        }
    }
}

#[cfg(test)]
mod model;
