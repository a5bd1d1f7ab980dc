//! HST-S: a short histogram of an image, for which each tasklet counts in a histogram of its own.

use anyhow::{Result, ensure};
use dpu_host::{DpuSet, Program};
use fastrand::Rng;

use super::image::Image;
use crate::{Problem, Solution, Traffic, Values, collect};

mod kernel {
    dpu_host::include_kernel!("hst_s");
}

const MOST_BINS: usize = kernel::HISTOGRAM.len();

/// The image.
pub struct HstS(pub(crate) Image);

impl Problem for HstS {
    const NAME: &str = "HST-S";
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
        ensure!(*bins <= MOST_BINS, "a short histogram has at most {MOST_BINS} bins");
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
