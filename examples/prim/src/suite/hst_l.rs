//! HST-L: a long histogram of an image, for which all tasklets count in one histogram.

use anyhow::Result;
use dpu_host::{DpuSet, Program};
use fastrand::Rng;

use super::image::Image;
use crate::{Problem, Solution, Traffic, Values, collect};

mod kernel {
    dpu_host::include_kernel!("hst_l");
}

/// The image.
pub struct HstL(pub(crate) Image);

impl Problem for HstL {
    const NAME: &str = "HST-L";
    const SIZE: &[(&str, usize)] = Image::SIZE;
    const KERNEL: fn() -> Program = kernel::program;
    type Element = u32;

    fn generate(size: &[usize], values: Values, rng: &mut Rng) -> Result<Self> {
        Image::generate(size, values, rng).map(Self)
    }

    fn on_cpu(&self) -> Vec<u32> {
        self.0.histogram()
    }

    fn on_dpus(&self, dpus: &mut DpuSet) -> Result<Solution<u32>> {
        let Image { pixels, bins } = &self.0;
        dpus.split(kernel::PIXELS, kernel::LEN, pixels)?;
        dpus.set(kernel::BINS, *bins as u16)?;
        let launches = vec![dpus.launch()?];
        let histograms = collect(dpus, kernel::HISTOGRAM, vec![*bins; dpus.len()])?;
        let total = |bin: usize| histograms.iter().map(|counts| counts[bin]).sum();
        Ok(Solution { answer: (0..*bins).map(total).collect(), launches })
    }

    fn traffic(&self, _: &[u32]) -> Traffic {
        self.0.traffic()
    }
}
