use dpu_rt::prelude::*;

#[host]
static WORDS: [u32; 4] = [0; 4];
#[mram]
static LARGE: [u32; 4];

fn main() {
    let _ = &WORDS[0];
    let _ = *LARGE;
}
