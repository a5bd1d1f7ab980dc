use dpu_rt::prelude::*;

#[entry(threads = 4)]
fn unknown() {}

#[entry(tasklets = 4, tasklets = 8)]
fn repeated() {}

#[entry(tasklets = 0, recursion_stack = 1 << 20)]
fn out_of_range() {}

fn main() {}
