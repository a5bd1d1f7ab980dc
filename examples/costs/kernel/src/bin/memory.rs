//! Sums the same numbers in several ways, on some of the tasklets.

#![no_std]
#![no_main]
#![forbid(unsafe_code)]

#[path = "../access.rs"]
mod access;

use access::{Access, LEN};
use dpu_rt::{
    mram::{Cache, Reader},
    prelude::*,
};

const TASKLETS: usize = 24;

#[mram]
static NUMBERS: [u32; LEN];
/// An [`Access`].
#[host]
static ACCESS: u32 = 0;
/// How many tasklets work. It divides the numbers into whole blocks.
#[host]
static ACTIVE: u32 = 1;
/// The numbers in each transfer of [`Access::Transfers`].
#[host]
static TRANSFER_LEN: u32 = 2;
#[host]
static SUMS: [u32; TASKLETS] = [0; TASKLETS];

fn add(sum: u32, number: u32) -> u32 {
    sum.wrapping_add(number)
}

#[inline(never)]
fn in_wram(part: Mram<'_, [u32]>) -> u32 {
    let mut block = DmaBuf::<u32, 256>::zeroed();
    part.read(0, &mut block);
    (0..part.len() / 256)
        .fold(0, |sum, _| core::hint::black_box(&block).iter().copied().fold(sum, add))
}

#[inline(never)]
fn by_blocks(part: Mram<'_, [u32]>) -> u32 {
    part.aligned().all_blocks::<256>().fold_elements(0, add)
}

#[inline(never)]
fn by_reader(part: Mram<'_, [u32]>) -> u32 {
    Reader::new(part, &mut Cache::<256>::new()).fold(0, add)
}

#[inline(never)]
fn one_by_one(part: Mram<'_, [u32]>) -> u32 {
    (0..part.len()).map(|index| part.at(index).get()).fold(0, add)
}

#[inline(never)]
fn transfers(part: Mram<'_, [u32]>) -> u32 {
    let (mut buffer, len) = (mram::Buffer::<u32, 512>::new(), TRANSFER_LEN.get() as usize);
    let first = |start| buffer.load(part.slice(start..start + len))[0];
    (0..part.len()).step_by(len).map(first).fold(0, add)
}

#[entry(tasklets = TASKLETS)]
fn main(me: Tasklet) {
    let active = ACTIVE.get() as usize;
    if me.id() < active {
        let len = LEN / active;
        let part = NUMBERS.slice(me.id() * len..(me.id() + 1) * len);
        let sum = match Access::ALL[ACCESS.get() as usize] {
            Access::Wram => in_wram(part),
            Access::Blocks => by_blocks(part),
            Access::Reader => by_reader(part),
            Access::OneByOne => one_by_one(part),
            Access::Transfers => transfers(part),
        };
        SUMS.at(me.id()).set(sum);
    }
}
