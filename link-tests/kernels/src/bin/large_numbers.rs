//! A large program: floats of both widths, and division of 128 bits.

#![no_std]
#![no_main]

use dpu_rt::prelude::*;

#[host]
static FLOAT: f64 = 2.5;
#[host]
static WIDE: [u64; 2] = [u64::MAX, 12345];

#[entry]
fn main() {
    let x = FLOAT.get();
    FLOAT.set(x * x / (x - 0.25) + f64::from((x as f32).sqrt()));
    let [a, b] = WIDE.get().map(u128::from);
    let quotient = (a << 60 | b).cast_signed() / (b * b).cast_signed();
    WIDE.set([quotient as u64, quotient.leading_zeros().into()]);
}
