//! SCAN-SSA: inclusive prefix sums. Each DPU scans its part, the host scans their totals, and
//! each DPU adds what precedes its part.

use anyhow::Result;
use fastrand::Rng;

use crate::{Problem, Traffic, Values};

/// The array.
pub struct ScanSsa(pub(crate) Vec<i64>);

impl Problem for ScanSsa {
    const NAME: &str = "SCAN-SSA";
    const SIZE: &[(&str, usize)] = &[("elements", 1 << 19)];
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

    fn traffic(&self, sums: &[i64]) -> Traffic {
        Traffic { read: 2 * size_of_val(sums), written: 2 * size_of_val(sums) }
    }
}
