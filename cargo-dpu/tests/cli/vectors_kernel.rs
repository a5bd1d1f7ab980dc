//! Vector operations, each against the same operation on scalars.

#![no_std]
#![no_main]
#![feature(portable_simd)]

use core::{
    array::from_fn,
    hint::black_box,
    simd::{Select, num::SimdUint, prelude::*},
};

use dpu_rt::prelude::*;

#[host]
static SEED: u32 = 1;

#[inline(never)]
fn through_a_call<T>(value: T) -> T {
    black_box(value)
}

#[entry]
fn main() {
    let mut state = SEED.get();
    let mut next = || {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        state.rotate_left(13)
    };
    for _ in 0..50 {
        let [a, b]: [[u8; 8]; 2] = from_fn(|_| from_fn(|_| next() as u8));
        let (va, vb) = (through_a_call(u8x8::from(a)), through_a_call(u8x8::from(b)));
        assert!(
            through_a_call(va * vb + va).to_array()
                == from_fn(|i| a[i].wrapping_mul(b[i]).wrapping_add(a[i]))
        );
        assert!(
            through_a_call(va.saturating_sub(vb)).to_array()
                == from_fn(|i| a[i].saturating_sub(b[i]))
        );
        assert!(
            through_a_call(va.simd_lt(vb).select(va, vb)).to_array() == from_fn(|i| a[i].min(b[i]))
        );
        assert!(va.simd_lt(vb).to_bitmask() == (0..8).map(|i| u64::from(a[i] < b[i]) << i).sum());
        assert!(through_a_call(va.reverse()).to_array() == from_fn(|i| a[7 - i]));
        assert!(va.reduce_sum() == a.into_iter().fold(0, u8::wrapping_add));
        assert!(Some(va.reduce_max()) == a.into_iter().max());
        assert!(
            through_a_call(va.cast::<i8>().cast::<i16>()).to_array()
                == a.map(|x| i16::from(x as i8))
        );

        let wide: [u64; 3] = from_fn(|_| u64::from(next()) << 29);
        let vector = through_a_call(Simd::from(wide));
        assert!(through_a_call(vector >> 7 ^ vector).to_array() == wide.map(|x| x >> 7 ^ x));
        let floats = through_a_call(vector.cast::<f32>() * Simd::splat(0.5));
        assert!(floats.to_array() == wide.map(|x| x as f32 * 0.5));
    }
}
