//! UNI: the first element of each run of equal elements.

use anyhow::Result;
use dpu_host::{DpuSet, Program};
use fastrand::Rng;

use crate::{Problem, Solution, Traffic, Values, collect};

mod kernel {
    dpu_host::include_kernel!("uni");
}

/// The array.
pub struct Uni(pub(crate) Vec<i64>);

impl Problem for Uni {
    const NAME: &str = "UNI";
    const SIZE: &[(&str, usize)] = &[("elements", 1 << 19)];
    const KERNEL: fn() -> Program = kernel::program;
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

    fn on_dpus(&self, dpus: &mut DpuSet) -> Result<Solution<i64>> {
        dpus.split(kernel::INPUT, kernel::LEN, &self.0)?;
        dpus.set(kernel::KEPT, 0)?;
        let launches = vec![dpus.launch()?];
        let counts = dpus.get_all(kernel::KEPT)?.into_iter().map(|count| count as usize);
        let mut answer = Vec::new();
        for part in collect(dpus, kernel::OUTPUT, counts)? {
            // A run may go on from one DPU to the next.
            let repeats = part.first() == answer.last();
            answer.extend(part.into_iter().skip(repeats.into()));
        }
        Ok(Solution { answer, launches })
    }

    fn traffic(&self, kept: &[i64]) -> Traffic {
        Traffic { read: size_of_val(&*self.0), written: size_of_val(kept) }
    }
}
