//! GEMV: a dense matrix times a vector.

use anyhow::Result;
use dpu_host::{DpuSet, Program};
use fastrand::Rng;

use crate::{Problem, Solution, Traffic, Values, collect, elements, padded, split};

mod kernel {
    dpu_host::include_kernel!("gemv");
}

/// A matrix, row after row, and a vector with an element for each of its columns.
pub struct Gemv {
    pub(crate) rows: usize,
    pub(crate) matrix: Vec<u32>,
    pub(crate) vector: Vec<u32>,
}

impl Problem for Gemv {
    const NAME: &str = "GEMV";
    const SIZE: &[(&str, usize)] = &[("rows", 512), ("columns", 1024)];
    const KERNEL: fn() -> Program = kernel::program;
    type Element = u32;

    fn generate(size: &[usize], values: Values, rng: &mut Rng) -> Result<Self> {
        let most = if values == Values::Prim { 49 } else { u32::MAX };
        let mut array = |len| (0..len).map(|_| rng.u32(..=most)).collect();
        Ok(Self { rows: size[0], matrix: array(elements(size)?), vector: array(size[1]) })
    }

    fn on_cpu(&self) -> Vec<u32> {
        let product = |row: usize| {
            let pairs = self.matrix[row * self.vector.len()..].iter().zip(&self.vector);
            pairs.fold(0_u32, |sum, (a, x)| sum.wrapping_add(a.wrapping_mul(*x)))
        };
        (0..self.rows).map(product).collect()
    }

    fn on_dpus(&self, dpus: &mut DpuSet) -> Result<Solution<u32>> {
        let shares = split(self.rows, dpus.len());
        let columns = self.vector.len();
        dpus.scatter(
            kernel::MATRIX,
            shares.iter().map(|rows| padded(&self.matrix, columns, rows)),
        )?;
        dpus.set_each(kernel::ROWS, shares.iter().map(|rows| rows.len() as u32))?;
        dpus.broadcast(kernel::VECTOR, &self.vector)?;
        dpus.set(kernel::COLUMNS, columns as u32)?;
        let launches = vec![dpus.launch()?];
        let answer = collect(dpus, kernel::PRODUCT, shares.iter().map(|rows| rows.len()))?.concat();
        Ok(Solution { answer, launches })
    }

    fn traffic(&self, product: &[u32]) -> Traffic {
        let read = size_of_val(&*self.matrix) + size_of_val(&*self.vector);
        Traffic { read, written: size_of_val(product) }
    }
}
