//! What the programs of the suite have in common.

use std::fmt::Debug;

use anyhow::{Result, bail, ensure};
use dpu_host::{DpuSet, Program, Report};
use fastrand::Rng;

use crate::Traffic;

/// The most elements in one array of an input.
pub const MAX_ELEMENTS: usize = 1 << 27;

/// The input of one benchmark.
pub trait Problem: Sized {
    /// Its name in PrIM.
    const NAME: &str;
    /// What each number of its size counts, and the benchmark's value for it.
    const SIZE: &[(&str, usize)];
    /// Our kernel.
    const KERNEL: fn() -> Program;

    /// The answer is a list of these.
    type Element: PartialEq + Debug;

    /// Makes an input. `size` has a number for each entry of [`Self::SIZE`].
    fn generate(size: &[usize], values: Values, rng: &mut Rng) -> Result<Self>;

    /// The answer, computed in the plainest way.
    fn on_cpu(&self) -> Vec<Self::Element>;

    /// Solves it on any number of DPUs that hold [`Self::KERNEL`].
    fn on_dpus(&self, dpus: &mut DpuSet) -> Result<Solution<Self::Element>>;

    /// The bytes that any kernel with these launches must move between MRAM and WRAM.
    fn traffic(&self, answer: &[Self::Element]) -> Traffic;
}

/// What an input holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Values {
    /// Values like those that PrIM uses, many of them small or regular.
    #[default]
    Prim,
    /// Irregular values, over the whole range where the problem allows it.
    Random,
}

/// An answer from the DPUs, and the launches that it took.
#[derive(Debug)]
pub struct Solution<T> {
    /// The answer.
    pub answer: Vec<T>,
    /// The cost of each launch.
    pub launches: Vec<Report>,
}

/// The elements of an array with these dimensions, unless they are too many.
pub fn elements(dimensions: &[usize]) -> Result<usize> {
    match dimensions.iter().try_fold(1_usize, |product, &len| product.checked_mul(len)) {
        Some(product) if product <= MAX_ELEMENTS => Ok(product),
        _ => bail!("the input would have more than {MAX_ELEMENTS} elements"),
    }
}

/// Names the first difference between the DPUs' answer and the CPU's.
pub(crate) fn compare<T: PartialEq + Debug>(found: &[T], expected: &[T]) -> Result<()> {
    for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
        ensure!(found == expected, "element {index} is {found:?}, and {expected:?} on the CPU");
    }
    let (found, expected) = (found.len(), expected.len());
    ensure!(found == expected, "the answer has {found} elements, and {expected} on the CPU");
    Ok(())
}
