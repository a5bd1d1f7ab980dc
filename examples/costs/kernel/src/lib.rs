//! What the arithmetic kernels share: the loop around an operation, and the choice of one.

#![no_std]
#![forbid(unsafe_code)]

pub mod operations;

use dpu_rt::{Plain as Element, prelude::*};
use operations::{BLOCK, BLOCKS, Operands, Visitor};

/// The position of the operation among the kernel's.
#[host]
static OPERATION: u32 = 0;
/// Without it the blocks are only moved, so the difference is the cost of the loop.
#[host]
static COMPUTE: u32 = 0;

/// Runs the operation that the host has chosen.
pub struct Chosen {
    countdown: u32,
}

impl Chosen {
    pub fn by_host() -> Self {
        Self { countdown: OPERATION.get() }
    }
}

impl Visitor for Chosen {
    fn map<T: Element>(&mut self, _: &str, _: Operands, operation: impl Fn(T, T) -> T) {
        if self.countdown == 0 {
            map_blocks(operation);
        }
        self.countdown = self.countdown.wrapping_sub(1);
    }
}

#[inline(never)]
fn map_blocks<T: Element>(operation: impl Fn(T, T) -> T) {
    let (ks, xs) = mram::heap().view::<T>(0, BLOCKS + BLOCKS * BLOCK).aligned().split_at(BLOCKS);
    let mut block = DmaBuf::<T, BLOCK>::zeroed();
    for index in 0..BLOCKS {
        let k = ks.at(index).get();
        xs.read(index * BLOCK, &mut block);
        if COMPUTE.get() != 0 {
            for x in block.iter_mut() {
                *x = operation(*x, k);
            }
        }
        xs.write(index * BLOCK, &block);
    }
}
