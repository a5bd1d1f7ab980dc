//! SCAN-RSS: inclusive prefix sums. Each DPU reduces its part, the host scans their totals, and
//! each DPU scans its part from what precedes it.

use std::mem;

use anyhow::Result;
use dpu_host::{DpuSet, Program};
use fastrand::Rng;

use crate::{Problem, Solution, Traffic, Values};

mod kernel {
    dpu_host::include_kernel!("scan_rss");
}

/// The array.
pub struct ScanRss(pub(crate) Vec<i64>);

impl Problem for ScanRss {
    const NAME: &str = "SCAN-RSS";
    const SIZE: &[(&str, usize)] = &[("elements", 1 << 19)];
    const KERNEL: fn() -> Program = kernel::program;
    type Element = i64;

    fn generate(size: &[usize], values: Values, rng: &mut Rng) -> Result<Self> {
        let range = if values == Values::Prim { 0..=i32::MAX.into() } else { i64::MIN..=i64::MAX };
        Ok(Self((0..size[0]).map(|_| rng.i64(range.clone())).collect()))
    }

    fn on_cpu(&self) -> Vec<i64> {
        let mut sums = self.0.clone();
        for index in 1..sums.len() {
            sums[index] = sums[index].wrapping_add(sums[index - 1]);
        }
        sums
    }

    fn on_dpus(&self, dpus: &mut DpuSet) -> Result<Solution<i64>> {
        let split = dpus.split(kernel::INPUT, kernel::LEN, &self.0)?;
        dpus.set(kernel::STEP, 0)?;
        let first = dpus.launch()?;

        let totals = dpus.get_all(kernel::TOTAL)?.into_iter();
        let offsets =
            totals.scan(0_i64, |sum, total| Some(mem::replace(sum, sum.wrapping_add(total))));
        dpus.set_each(kernel::OFFSET, offsets)?;
        dpus.set(kernel::STEP, 1)?;
        let launches = vec![first, dpus.launch()?];
        Ok(Solution { answer: dpus.join(kernel::OUTPUT, &split)?, launches })
    }

    fn traffic(&self, sums: &[i64]) -> Traffic {
        Traffic { read: 2 * size_of_val(sums), written: size_of_val(sums) }
    }
}
