use dpu_rt::prelude::*;

#[host]
fn function() {}

#[mram]
const CONSTANT: u32 = 0;

#[host]
static mut MUTABLE: u32 = 0;

#[mram]
static mut MUTABLE_MRAM: [u8; 8];

fn main() {
    #[host]
    let _local = 0;
}
