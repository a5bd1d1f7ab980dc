use dpu_rt::prelude::*;

#[entry]
fn number(_me: u32) {}

#[entry]
fn forever(_me: Tasklet<'static>) {}

fn main() {}
