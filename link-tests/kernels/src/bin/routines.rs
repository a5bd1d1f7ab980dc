//! Reaches each of the linker's arithmetic routines and inline products, so that their instructions
//! are checked.

#![no_std]
#![no_main]

use core::hint::black_box;

use dpu_rt::prelude::*;

macro_rules! convert {
    ($x:expr => $($to:ty),*) => { black_box(($(black_box($x) as $to,)*)) };
}

macro_rules! calculate {
    ($($x:expr),*) => {$(
        let [a, b] = black_box([$x; 2]);
        black_box((a + b, a * b, a / b, a < b));
    )*};
}

#[entry]
fn main() {
    calculate!(3u32, 3u64, 3f32, 3f64);
    convert!(1.5f32 => u32, i32, f64);
    convert!(1.5f64 => u32, i32, u64, i64, f32);
    convert!(1u32 => f32, f64);
    convert!(1i32 => f32, f64);
    convert!(1u64 => f32, f64);
    convert!(1i64 => f32, f64);
    black_box((black_box(2f32).sqrt(), u64::from(black_box(2u32)) * u64::from(black_box(3u32))));

    let (mut words, k) = black_box(([1u32; 32], 7));
    for x in black_box(&mut words[..]) {
        *x = (*x * k / k) * (*x % (k + 1));
    }
    words.copy_within(..black_box(20), 3);
    black_box(words == black_box([0; 32]));
}
