//! UNI: the first element of each run of equal elements.

use anyhow::Result;
use fastrand::Rng;

use crate::{Problem, Traffic, Values};

/// The array.
pub struct Uni(pub(crate) Vec<i64>);

impl Problem for Uni {
    const NAME: &str = "UNI";
    const SIZE: &[(&str, usize)] = &[("elements", 1 << 19)];
    type Element = i64;

    fn generate(size: &[usize], values: Values, rng: &mut Rng) -> Result<Self> {
        let element = |index: i64| match values {
            Values::Prim => index + index % 2,
            // Neighbours differ in the low half, the high half, both or neither.
            Values::Random => rng.i64(-1..=0) << 32 | rng.i64(0..=1),
        };
        Ok(Self((0..size[0] as i64).map(element).collect()))
    }

    fn on_cpu(&self) -> Vec<i64> {
        self.0.chunk_by(i64::eq).map(|run| run[0]).collect()
    }

    fn traffic(&self, kept: &[i64]) -> Traffic {
        Traffic { read: size_of_val(&*self.0), written: size_of_val(kept) }
    }
}
