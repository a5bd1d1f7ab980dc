//! HST-S: a short histogram of an image, for which each tasklet counts in a histogram of its own.

use anyhow::Result;
use fastrand::Rng;

use super::image::Image;
use crate::{Problem, Traffic, Values};

/// The image.
pub struct HstS(pub(crate) Image);

impl Problem for HstS {
    const NAME: &str = "HST-S";
    const SIZE: &[(&str, usize)] = Image::SIZE;
    type Element = u32;

    fn generate(size: &[usize], values: Values, rng: &mut Rng) -> Result<Self> {
        Image::generate(size, values, rng).map(Self)
    }

    fn on_cpu(&self) -> Vec<u32> {
        self.0.histogram()
    }

    fn traffic(&self, _: &[u32]) -> Traffic {
        self.0.traffic()
    }
}
