//! MLP: inference in a perceptron of three layers with ReLU.

use std::convert::Infallible;

use anyhow::Result;
use dpu_host::{DpuSet, Program};
use fastrand::Rng;

use crate::{Problem, Solution, Traffic, Values, collect, elements, padded, split};

mod kernel {
    dpu_host::include_kernel!("mlp");
}

const LAYERS: usize = 3;

/// A matrix of weights for each layer, with a row for each neuron, and the first layer's input.
pub struct Mlp {
    pub(crate) neurons: usize,
    layers: [Vec<i32>; LAYERS],
    input: Vec<i32>,
}

impl Problem for Mlp {
    const NAME: &str = "MLP";
    const SIZE: &[(&str, usize)] = &[("neurons", 512), ("inputs", 512)];
    const KERNEL: fn() -> Program = kernel::program;
    type Element = i32;

    fn generate(size: &[usize], values: Values, rng: &mut Rng) -> Result<Self> {
        let mut value = || match values {
            Values::Prim => i32::from(rng.u8(..50) == 0),
            Values::Random => rng.i32(..),
        };
        let mut array = |len| (0..len).map(|_| value()).collect();
        let layers = [elements(size)?; LAYERS].map(&mut array);
        Ok(Self { neurons: size[0], layers, input: array(size[1]) })
    }

    fn on_cpu(&self) -> Vec<i32> {
        let Ok(output) = self.by_layers::<Infallible>(|weights, input| {
            let neuron = |row: usize| {
                let pairs = weights[row * input.len()..].iter().zip(input);
                pairs.fold(0_i32, |sum, (w, x)| sum.wrapping_add(w.wrapping_mul(*x))).max(0)
            };
            Ok((0..self.neurons).map(neuron).collect())
        });
        output
    }

    fn on_dpus(&self, dpus: &mut DpuSet) -> Result<Solution<i32>> {
        let shares = split(self.neurons, dpus.len());
        dpus.set(kernel::INPUTS, self.input.len() as u32)?;
        dpus.set_each(kernel::NEURONS, shares.iter().map(|rows| rows.len() as u32))?;
        let mut launches = Vec::new();
        let answer = self.by_layers(|weights, input| {
            let rows = shares.iter().map(|rows| padded(weights, input.len(), rows));
            dpus.scatter(kernel::WEIGHTS, rows)?;
            dpus.broadcast(kernel::INPUT, input)?;
            launches.push(dpus.launch()?);
            anyhow::Ok(
                collect(dpus, kernel::OUTPUT, shares.iter().map(|rows| rows.len()))?.concat(),
            )
        })?;
        Ok(Solution { answer, launches })
    }

    fn traffic(&self, output: &[i32]) -> Traffic {
        let read = size_of_val(&*self.layers[0]) + size_of_val(&*self.input);
        Traffic { read: LAYERS * read, written: LAYERS * size_of_val(output) }
    }
}

impl Mlp {
    /// Calls `layer` with the weights and the input of each. An input is the output before it, cut
    /// short or padded with zeros if the layers are not square.
    pub(crate) fn by_layers<E>(
        &self,
        mut layer: impl FnMut(&[i32], &[i32]) -> Result<Vec<i32>, E>,
    ) -> Result<Vec<i32>, E> {
        self.layers.iter().try_fold(self.input.clone(), |mut input, weights| {
            input.resize(self.input.len(), 0);
            layer(weights, &input)
        })
    }
}
