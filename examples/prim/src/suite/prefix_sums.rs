//! The problem that both scans solve.

use std::mem;

use fastrand::Rng;

use crate::Values;

pub const SIZE: &[(&str, usize)] = &[("elements", 1 << 19)];

pub fn generate(len: usize, values: Values, rng: &mut Rng) -> Vec<i64> {
    let range = if values == Values::Prim { 0..=i32::MAX.into() } else { i64::MIN..=i64::MAX };
    (0..len).map(|_| rng.i64(range.clone())).collect()
}

/// For each number, the sum of those before it.
pub fn exclusive(numbers: &[i64]) -> impl Iterator<Item = i64> {
    numbers.iter().scan(0_i64, |sum, &number| Some(mem::replace(sum, sum.wrapping_add(number))))
}

/// The same with the number itself.
pub fn inclusive(numbers: &[i64]) -> Vec<i64> {
    exclusive(numbers).zip(numbers).map(|(before, &own)| before.wrapping_add(own)).collect()
}
