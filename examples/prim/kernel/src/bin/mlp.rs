//! MLP: computes some neurons of one layer.

#![no_std]
#![no_main]

use dpu_rt::prelude::*;
use prim_kernels::{TASKLETS, matrix};

/// A row for each neuron.
#[mram]
static WEIGHTS: [i32; 13 << 20];
#[mram]
static INPUT: [i32; 1 << 20];
#[mram]
static OUTPUT: [i32; 1 << 20];
#[host]
static INPUTS: u32;
#[host]
static NEURONS: u32;

#[entry(tasklets = TASKLETS)]
fn main(me: Tasklet) {
    let input = INPUT.slice(..INPUTS.get() as usize);
    let output = OUTPUT.slice(..NEURONS.get() as usize);
    matrix::multiply(&me, WEIGHTS.as_slice(), input, output, |sum| sum.max(0));
}
