//! VA: the element-wise sum of two vectors.

use anyhow::Result;
use fastrand::Rng;

use crate::{Problem, Traffic, Values};

/// Two vectors of one length.
pub struct Va {
    pub(crate) a: Vec<i32>,
    pub(crate) b: Vec<i32>,
}

impl Problem for Va {
    const NAME: &str = "VA";
    const SIZE: &[(&str, usize)] = &[("elements", 1 << 20)];
    type Element = i32;

    fn generate(size: &[usize], values: Values, rng: &mut Rng) -> Result<Self> {
        let least = if values == Values::Prim { 0 } else { i32::MIN };
        let mut vector = || (0..size[0]).map(|_| rng.i32(least..)).collect();
        Ok(Self { a: vector(), b: vector() })
    }

    fn on_cpu(&self) -> Vec<i32> {
        self.a.iter().zip(&self.b).map(|(a, b)| a.wrapping_add(*b)).collect()
    }

    fn traffic(&self, sums: &[i32]) -> Traffic {
        Traffic { read: 2 * size_of_val(sums), written: size_of_val(sums) }
    }
}
