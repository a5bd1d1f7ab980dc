use dpu_rt::prelude::*;

#[host(symbol = "a")]
static UNKNOWN_OPTION: u32 = 0;

#[host(name = a)]
static UNQUOTED: u32 = 0;

#[mram(name = "two words")]
static SPACED: [u8; 8];

#[host]
static NR_TASKLETS: u32 = 0;

fn main() {}
