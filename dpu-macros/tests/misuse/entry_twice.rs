use dpu_rt::prelude::*;

#[entry]
fn first() {}

mod elsewhere {
    #[dpu_rt::entry]
    fn second() {}
}

fn main() {}
