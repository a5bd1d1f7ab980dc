//! SCAN-RSS: inclusive prefix sums. Each DPU reduces its part, the host scans their totals, and
//! each DPU scans its part from what precedes it.

use anyhow::Result;
use dpu_host::{DpuSet, Program};
use fastrand::Rng;

use super::prefix_sums;
use crate::{Problem, Solution, Traffic, Values};

mod kernel {
    dpu_host::include_kernel!("scan_rss");
}

/// The array.
pub struct ScanRss(pub(crate) Vec<i64>);

impl Problem for ScanRss {
    const NAME: &str = "SCAN-RSS";
    const SIZE: &[(&str, usize)] = prefix_sums::SIZE;
    const KERNEL: fn() -> Program = kernel::program;
    type Element = i64;

    fn generate(size: &[usize], values: Values, rng: &mut Rng) -> Result<Self> {
        Ok(Self(prefix_sums::generate(size[0], values, rng)))
    }

    fn on_cpu(&self) -> Vec<i64> {
        prefix_sums::inclusive(&self.0)
    }

    fn on_dpus(&self, dpus: &mut DpuSet) -> Result<Solution<i64>> {
        let split = dpus.split(kernel::INPUT, kernel::LEN, &self.0)?;
        dpus.set(kernel::STEP, 0)?;
        let first = dpus.launch()?;

        let totals = dpus.get_all(kernel::TOTAL)?;
        dpus.set_each(kernel::OFFSET, prefix_sums::exclusive(&totals))?;
        dpus.set(kernel::STEP, 1)?;
        let launches = vec![first, dpus.launch()?];
        Ok(Solution { answer: dpus.join(kernel::OUTPUT, &split)?, launches })
    }

    fn traffic(&self, sums: &[i64]) -> Traffic {
        Traffic { read: 2 * size_of_val(sums), written: size_of_val(sums) }
    }
}
