//! SEL: the odd elements of an array, in their order.

use anyhow::Result;
use dpu_host::{DpuSet, Program};
use fastrand::Rng;

use crate::{Problem, Solution, Traffic, Values, collect};

mod kernel {
    dpu_host::include_kernel!("sel");
}

/// The array.
pub struct Sel(pub(crate) Vec<u64>);

impl Problem for Sel {
    const NAME: &str = "SEL";
    const SIZE: &[(&str, usize)] = &[("elements", 1 << 19)];
    const KERNEL: fn() -> Program = kernel::program;
    type Element = u64;

    fn generate(size: &[usize], values: Values, rng: &mut Rng) -> Result<Self> {
        let element = |count| if values == Values::Prim { count } else { rng.u64(..) };
        Ok(Self((1..=size[0] as u64).map(element).collect()))
    }

    fn on_cpu(&self) -> Vec<u64> {
        self.0.iter().copied().filter(|element| element % 2 == 1).collect()
    }

    fn on_dpus(&self, dpus: &mut DpuSet) -> Result<Solution<u64>> {
        dpus.split(kernel::INPUT, kernel::LEN, &self.0)?;
        dpus.set(kernel::KEPT, 0)?;
        let launches = vec![dpus.launch()?];
        let counts = dpus.get_all(kernel::KEPT)?.into_iter().map(|count| count as usize);
        Ok(Solution { answer: collect(dpus, kernel::OUTPUT, counts)?.concat(), launches })
    }

    fn traffic(&self, kept: &[u64]) -> Traffic {
        Traffic { read: size_of_val(&*self.0), written: size_of_val(kept) }
    }
}
