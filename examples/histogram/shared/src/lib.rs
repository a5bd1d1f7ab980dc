//! What the kernel and its host program agree on. It is compiled for both.

#![no_std]
#![forbid(unsafe_code)]

use dpu_rt::Plain;

/// How many bins a histogram has.
pub const BINS: usize = 32;

/// Bins of equal width, side by side.
#[derive(Clone, Copy, Debug, Plain)]
#[repr(C)]
pub struct Scale {
    /// The lowest sample of the first bin.
    pub start: u32,
    /// The width of a bin is a power of two, because a DPU divides in software.
    pub log2_width: u32,
}

/// How many samples fell where.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Plain)]
#[repr(C)]
pub struct Histogram {
    /// Those in each bin.
    pub counts: [u32; BINS],
    /// Those in none.
    pub outside: u32,
}

impl Histogram {
    /// No samples.
    pub const EMPTY: Self = Self { counts: [0; BINS], outside: 0 };

    /// Counts one sample.
    #[inline]
    pub fn add(&mut self, scale: Scale, sample: u32) {
        let bin = sample.checked_sub(scale.start).map(|above| above >> scale.log2_width);
        match bin.and_then(|bin| self.counts.get_mut(bin as usize)) {
            Some(count) => *count += 1,
            None => self.outside += 1,
        }
    }

    /// Counts all the samples of `other`.
    pub fn merge(&mut self, other: &Self) {
        self.counts.iter_mut().zip(&other.counts).for_each(|(count, more)| *count += more);
        self.outside += other.outside;
    }
}
