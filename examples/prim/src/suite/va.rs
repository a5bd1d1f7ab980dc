//! VA: the element-wise sum of two vectors.

use anyhow::Result;
use dpu_host::{DpuSet, Program};
use fastrand::Rng;

use crate::{Problem, Solution, Traffic, Values};

mod kernel {
    dpu_host::include_kernel!("va");
}

/// Two vectors of one length.
pub struct Va {
    pub(crate) a: Vec<i32>,
    pub(crate) b: Vec<i32>,
}

impl Problem for Va {
    const NAME: &str = "VA";
    const SIZE: &[(&str, usize)] = &[("elements", 1 << 20)];
    const KERNEL: fn() -> Program = kernel::program;
    type Element = i32;

    fn generate(size: &[usize], values: Values, rng: &mut Rng) -> Result<Self> {
        let least = if values == Values::Prim { 0 } else { i32::MIN };
        let mut vector = || (0..size[0]).map(|_| rng.i32(least..)).collect();
        Ok(Self { a: vector(), b: vector() })
    }

    fn on_cpu(&self) -> Vec<i32> {
        self.a.iter().zip(&self.b).map(|(a, b)| a.wrapping_add(*b)).collect()
    }

    fn on_dpus(&self, dpus: &mut DpuSet) -> Result<Solution<i32>> {
        let split = dpus.split(kernel::A, kernel::LEN, &self.a)?;
        dpus.scatter(kernel::B, split.parts(&self.b))?;
        let launches = vec![dpus.launch()?];
        Ok(Solution { answer: dpus.join(kernel::B, &split)?, launches })
    }

    fn traffic(&self, sums: &[i32]) -> Traffic {
        Traffic { read: 2 * size_of_val(sums), written: size_of_val(sums) }
    }
}
