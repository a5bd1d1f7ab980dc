//! Prefix sums on one DPU.

use dpu_rt::{mram::Buffer, prelude::*, sync::Handshake};

use crate::previous;

/// The elements in the longest DMA transfer.
pub const BLOCK: usize = 256;

/// Writes the inclusive prefix sums of `input`, counted from `offset`. The tasklet that has the
/// last block gets the last sum.
#[inline]
pub fn scan(me: &Tasklet, input: Mram<[i64]>, output: Mram<[i64]>, offset: i64) -> Option<i64> {
    static CARRY: Handshake<i64> = Handshake::new();

    let mut buffer = Buffer::<i64, BLOCK>::new();
    for block in input.blocks(me) {
        let values = block.load(&mut buffer);
        let own = values.iter().copied().fold(0, i64::wrapping_add);
        let mut sum = if block.start() == 0 { offset } else { CARRY.wait_for(previous(me)) };
        let is_last = block.range().end == input.len();
        if !is_last {
            CARRY.notify(sum.wrapping_add(own));
        }
        for value in values.iter_mut() {
            sum = sum.wrapping_add(*value);
            *value = sum;
        }
        block.of(output).store(values);
        if is_last {
            return Some(sum);
        }
    }
    None
}
