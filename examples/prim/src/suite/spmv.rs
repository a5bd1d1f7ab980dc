//! SpMV: a sparse matrix in compressed rows times a vector.

use anyhow::Result;
use dpu_host::{DpuSet, Program};
use fastrand::Rng;

use self::kernel::Nonzero;
use crate::{Problem, Solution, Traffic, Values, collect, elements, split};

mod kernel {
    dpu_host::include_kernel!("spmv");
}

/// How far from the diagonal the nonzeros of a banded matrix start.
const BAND: usize = 256;
/// Its nonzeros lie in runs of this many columns, as those of a stiffness matrix do.
const RUN: usize = 6;

/// A square matrix, and a vector with an element for each of its columns.
pub struct Spmv {
    /// Where each row starts among the nonzeros, and where the last ends.
    pub(crate) offsets: Vec<u32>,
    pub(crate) nonzeros: Vec<Nonzero>,
    pub(crate) vector: Vec<f32>,
}

impl Problem for Spmv {
    const NAME: &str = "SpMV";
    const SIZE: &[(&str, usize)] = &[("rows", 2048), ("nonzeros a row", 36)];
    const KERNEL: fn() -> Program = kernel::program;
    type Element = f32;

    fn generate(size: &[usize], values: Values, rng: &mut Rng) -> Result<Self> {
        let (rows, mean) = (size[0], size[1]);
        let value =
            |rng: &mut Rng| if values == Values::Prim { 1.0 } else { rng.f32() * 8.0 - 4.0 };
        let mut nonzeros = Vec::with_capacity(elements(size)?);
        let mut offsets = vec![0];
        for row in 0..rows {
            let (starts, run, runs) = match values {
                Values::Prim => (row.saturating_sub(BAND)..row + BAND, RUN, mean.div_ceil(RUN)),
                Values::Random => (0..rows, 1, mean),
            };
            let mut columns: Vec<usize> = (0..rng.usize(..=2 * runs))
                .map(|_| rng.usize(starts.clone()))
                .flat_map(|start| start..rows.min(start + run))
                .collect();
            columns.sort_unstable();
            columns.dedup();
            let nonzero = |column| Nonzero { column: column as u32, value: value(rng) };
            nonzeros.extend(columns.into_iter().map(nonzero));
            offsets.push(nonzeros.len() as u32);
        }
        Ok(Self { offsets, nonzeros, vector: (0..rows).map(|_| value(rng)).collect() })
    }

    fn on_cpu(&self) -> Vec<f32> {
        let product = |ends: &[u32]| {
            let row = self.nonzeros[ends[0] as usize..ends[1] as usize].iter();
            row.fold(0.0, |sum, nonzero| sum + nonzero.value * self.vector[nonzero.column as usize])
        };
        self.offsets.windows(2).map(product).collect()
    }

    fn on_dpus(&self, dpus: &mut DpuSet) -> Result<Solution<f32>> {
        let shares = split(self.vector.len(), dpus.len());
        for (dpu, rows) in shares.iter().enumerate() {
            let nonzeros = self.offsets[rows.start] as usize..self.offsets[rows.end] as usize;
            dpus.copy_to(dpu, kernel::OFFSETS, &self.offsets[rows.start..=rows.end])?;
            dpus.copy_to(dpu, kernel::NONZEROS, &self.nonzeros[nonzeros])?;
        }
        dpus.set_each(kernel::ROWS, shares.iter().map(|rows| rows.len() as u32))?;
        dpus.broadcast(kernel::VECTOR, &self.vector)?;
        let launches = vec![dpus.launch()?];
        let answer = collect(dpus, kernel::PRODUCT, shares.iter().map(|rows| rows.len()))?.concat();
        Ok(Solution { answer, launches })
    }

    fn traffic(&self, product: &[f32]) -> Traffic {
        let matrix = size_of_val(&*self.offsets) + size_of_val(&*self.nonzeros);
        Traffic { read: matrix + size_of_val(&*self.vector), written: size_of_val(product) }
    }
}
