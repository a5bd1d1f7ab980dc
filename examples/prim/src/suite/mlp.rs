//! MLP: inference in a perceptron of three layers with ReLU.

use anyhow::Result;
use dpu_host::{DpuSet, Program};
use fastrand::Rng;

use crate::{Problem, Solution, Traffic, Values, collect, elements, padded, split};

mod kernel {
    dpu_host::include_kernel!("mlp");
}

const LAYERS: usize = 3;

/// A square matrix of weights for each layer, row after row, and the first layer's input.
pub struct Mlp {
    pub(crate) layers: [Vec<i32>; LAYERS],
    pub(crate) input: Vec<i32>,
}

impl Problem for Mlp {
    const NAME: &str = "MLP";
    const SIZE: &[(&str, usize)] = &[("neurons", 512)];
    const KERNEL: fn() -> Program = kernel::program;
    type Element = i32;

    fn generate(size: &[usize], values: Values, rng: &mut Rng) -> Result<Self> {
        let weights = elements(&[size[0], size[0]])?;
        let mut value = || match values {
            Values::Prim => i32::from(rng.u8(..50) == 0),
            Values::Random => rng.i32(..),
        };
        let mut array = |len| (0..len).map(|_| value()).collect();
        Ok(Self { layers: [weights; LAYERS].map(&mut array), input: array(size[0]) })
    }

    fn on_cpu(&self) -> Vec<i32> {
        self.layers.iter().fold(self.input.clone(), |input, weights| {
            let neuron = |row: usize| {
                let pairs = weights[row * input.len()..].iter().zip(&input);
                pairs.fold(0_i32, |sum, (w, x)| sum.wrapping_add(w.wrapping_mul(*x))).max(0)
            };
            (0..input.len()).map(neuron).collect()
        })
    }

    fn on_dpus(&self, dpus: &mut DpuSet) -> Result<Solution<i32>> {
        let neurons = self.input.len();
        let shares = split(neurons, dpus.len());
        dpus.set(kernel::INPUTS, neurons as u32)?;
        dpus.set_each(kernel::NEURONS, shares.iter().map(|rows| rows.len() as u32))?;
        let (mut answer, mut launches) = (self.input.clone(), Vec::new());
        for weights in &self.layers {
            dpus.scatter(
                kernel::WEIGHTS,
                shares.iter().map(|rows| padded(weights, neurons, rows)),
            )?;
            dpus.broadcast(kernel::INPUT, &answer)?;
            launches.push(dpus.launch()?);
            answer = collect(dpus, kernel::OUTPUT, shares.iter().map(|rows| rows.len()))?.concat();
        }
        Ok(Solution { answer, launches })
    }

    fn traffic(&self, output: &[i32]) -> Traffic {
        let (weights, vector) = (size_of_val(&*self.layers[0]), size_of_val(output));
        Traffic { read: LAYERS * (weights + vector), written: LAYERS * vector }
    }
}
