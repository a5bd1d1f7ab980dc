//! `fixed` and `rand_xoshiro`.

use fixed::types::{I16F16, I32F32};
use rand_xoshiro::{
    Xoshiro128PlusPlus, Xoshiro256StarStar,
    rand_core::{Rng, SeedableRng},
};

macro_rules! arithmetic {
    ($name:ident, $fixed:ty, $bits:ty) => {
        pub fn $name(x: $bits, y: $bits) -> ($bits, Option<$bits>, Option<$bits>, $bits) {
            let (x, y) = (<$fixed>::from_bits(x), <$fixed>::from_bits(y));
            (
                x.saturating_mul(y).to_bits(),
                x.checked_div(y).map(<$fixed>::to_bits),
                x.checked_sqrt().map(<$fixed>::to_bits),
                x.wrapping_round().to_bits(),
            )
        }
    };
}
arithmetic!(fixed32, I16F16, i32);
arithmetic!(fixed64, I32F32, i64);

pub fn fixed_from_float(x: f32) -> Option<(i32, f32)> {
    I16F16::checked_from_num(x).map(|fixed| (fixed.to_bits(), fixed.to_num()))
}

pub fn xoshiro128(bytes: &mut [u8], seed: u64) -> (u32, u64) {
    let mut random = Xoshiro128PlusPlus::seed_from_u64(seed);
    random.fill_bytes(bytes);
    (random.next_u32(), random.next_u64())
}

pub fn xoshiro256(bytes: &mut [u8], seed: u64) -> (u32, u64) {
    let mut random = Xoshiro256StarStar::seed_from_u64(seed);
    random.fill_bytes(bytes);
    random.jump();
    (random.next_u32(), random.next_u64())
}
