//! Runs the instructions of `dpu-sys` that the runtime does not use.

#![no_std]
#![no_main]

use dpu_rt::prelude::*;

#[host]
static PAIR: u64;
#[host]
static OPERAND: u32;
#[host]
static STEPS: [u64; 2];
#[host]
static INSTRUCTIONS: u32;
#[host]
static CHIP: [u32; 4];

#[entry]
fn main() {
    use dpu_rt::sys::{self, chip};

    let (pair, operand) = (PAIR.get(), OPERAND.get());
    STEPS.set([sys::mul_step::<4>(pair, operand), sys::div_step::<2>(pair, operand)]);

    const COUNT_INSTRUCTIONS_FROM_ZERO: u32 = 2 << 1 | 1;
    sys::time_cfg(COUNT_INSTRUCTIONS_FROM_ZERO);
    (0..1600).for_each(|_| sys::nop());
    INSTRUCTIONS.set(sys::time() * 16);

    let sizes = [chip::MAX_TASKLETS, chip::IRAM_INSTRUCTIONS, chip::WRAM_BYTES, chip::ATOMIC_BITS];
    CHIP.set(sizes.map(|size| size as u32));
}
