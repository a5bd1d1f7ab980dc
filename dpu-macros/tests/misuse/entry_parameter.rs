use dpu_rt::prelude::*;

#[entry]
fn number(_me: u32) {}

fn main() {}
