//! RED: the sum of an array.

use anyhow::Result;
use dpu_host::{DpuSet, Program};
use fastrand::Rng;

use crate::{Problem, Solution, Traffic, Values};

mod kernel {
    dpu_host::include_kernel!("red");
}

/// The array.
pub struct Red(pub(crate) Vec<i64>);

impl Problem for Red {
    const NAME: &str = "RED";
    const SIZE: &[(&str, usize)] = &[("elements", 1 << 20)];
    const KERNEL: fn() -> Program = kernel::program;
    type Element = i64;

    fn generate(size: &[usize], values: Values, rng: &mut Rng) -> Result<Self> {
        let range = if values == Values::Prim { 0..=i32::MAX.into() } else { i64::MIN..=i64::MAX };
        Ok(Self((0..size[0]).map(|_| rng.i64(range.clone())).collect()))
    }

    fn on_cpu(&self) -> Vec<i64> {
        vec![self.0.iter().copied().fold(0, i64::wrapping_add)]
    }

    fn on_dpus(&self, dpus: &mut DpuSet) -> Result<Solution<i64>> {
        dpus.split(kernel::INPUT, kernel::LEN, &self.0)?;
        let launches = vec![dpus.launch()?];
        let sum = dpus.get_all(kernel::SUM)?.into_iter().fold(0, i64::wrapping_add);
        Ok(Solution { answer: vec![sum], launches })
    }

    fn traffic(&self, _: &[i64]) -> Traffic {
        Traffic { read: size_of_val(&*self.0), written: 0 }
    }
}
