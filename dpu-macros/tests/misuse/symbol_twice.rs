use dpu_rt::prelude::*;

#[host]
static COUNT: u32 = 0;

#[mram(name = "COUNT")]
static RENAMED: u32;

#[host]
static TOTAL: u32 = 0;

mod elsewhere {
    #[dpu_rt::mram]
    static TOTAL: u64;
}

fn main() {
    #[host]
    static ONLY_HERE: u32 = 0;
}
