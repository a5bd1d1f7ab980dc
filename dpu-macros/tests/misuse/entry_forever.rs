use dpu_rt::prelude::*;

#[entry]
fn forever(_me: Tasklet<'static>) {}

fn main() {}
