use dpu_rt::prelude::*;

#[host]
static SIZE: usize = 0;

#[host]
static REFERENCE: &u32 = &0;

#[mram]
static FLAGS: [bool; 8];

#[host]
static MISMATCH: u32 = 1.5;

fn main() {}
