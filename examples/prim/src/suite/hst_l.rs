//! HST-L: a long histogram of an image, for which all tasklets count in one histogram.

use anyhow::Result;
use fastrand::Rng;

use super::image::Image;
use crate::{Problem, Traffic, Values};

/// The image.
pub struct HstL(pub(crate) Image);

impl Problem for HstL {
    const NAME: &str = "HST-L";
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
