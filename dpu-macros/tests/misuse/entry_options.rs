use dpu_rt::prelude::*;

#[entry(threads = 4)]
fn unknown() {}

#[entry(tasklets = 4, tasklets = 8)]
fn repeated() {}

#[entry(tasklets = 0)]
fn none() {}

#[entry(tasklets = 25)]
fn too_many() {}

#[entry(tasklets = "4")]
fn text() {}

#[entry(recursion_stack = 1 << 20)]
fn huge_stack() {}

fn main() {}
