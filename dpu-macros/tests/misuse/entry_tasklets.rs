use dpu_rt::prelude::*;

#[entry(tasklets = 25, recursion_stack = "4")]
fn too_many() {}

fn main() {}
