//! SEL: the odd elements of an array, in their order.

use anyhow::Result;
use fastrand::Rng;

use crate::{Problem, Traffic, Values};

/// The array.
pub struct Sel(pub(crate) Vec<u64>);

impl Problem for Sel {
    const NAME: &str = "SEL";
    const SIZE: &[(&str, usize)] = &[("elements", 1 << 19)];
    type Element = u64;

    fn generate(size: &[usize], values: Values, rng: &mut Rng) -> Result<Self> {
        let element = |count| if values == Values::Prim { count } else { rng.u64(..) };
        Ok(Self((1..=size[0] as u64).map(element).collect()))
    }

    fn on_cpu(&self) -> Vec<u64> {
        self.0.iter().copied().filter(|element| element % 2 == 1).collect()
    }

    fn traffic(&self, kept: &[u64]) -> Traffic {
        Traffic { read: size_of_val(&*self.0), written: size_of_val(kept) }
    }
}
