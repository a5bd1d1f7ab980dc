use dpu_rt::prelude::*;

#[entry]
async unsafe fn qualified() {}

#[entry]
fn generic<T>() {}

#[entry]
fn two_parameters(_me: Tasklet, _extra: u32) {}

#[entry]
fn with_result() -> u32 {
    0
}

#[entry]
static NOT_A_FUNCTION: u32 = 0;

fn main() {}
