//! The input of both histograms.

use anyhow::{Result, ensure};
use fastrand::Rng;

use crate::{Traffic, Values};

/// The bits of a pixel.
const DEPTH: u32 = 12;
const LEVELS: u32 = 1 << DEPTH;

/// Pixels, and the number of equal bins into which their range is divided.
pub struct Image {
    pub(crate) pixels: Vec<u32>,
    pub(crate) bins: usize,
}

impl Image {
    pub(crate) const SIZE: &[(&str, usize)] = &[("pixels", 1 << 18), ("bins", 256)];

    pub(crate) fn generate(size: &[usize], values: Values, rng: &mut Rng) -> Result<Self> {
        let bins = size[1];
        ensure!((1..=LEVELS as usize).contains(&bins), "a histogram has 1 to {LEVELS} bins");
        // As in a photograph, neighbours are alike and most are dark.
        let mut light = 0.5_f32;
        let mut pixel = || match values {
            Values::Prim => {
                light += (0.5 - light) / 64.0 + (rng.f32() - 0.5) / 10.0;
                ((light * light * LEVELS as f32) as u32).min(LEVELS - 1)
            }
            Values::Random => rng.u32(..LEVELS),
        };
        Ok(Self { pixels: (0..size[0]).map(|_| pixel()).collect(), bins })
    }

    pub(crate) fn histogram(&self) -> Vec<u32> {
        let mut counts = vec![0; self.bins];
        for &pixel in &self.pixels {
            counts[(pixel as usize * self.bins) >> DEPTH] += 1;
        }
        counts
    }

    pub(crate) fn traffic(&self) -> Traffic {
        Traffic { read: size_of_val(&*self.pixels), written: self.bins * size_of::<u32>() }
    }
}
