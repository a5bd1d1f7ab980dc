use dpu_rt::prelude::*;

struct Opaque;

#[derive(Format)]
struct HoldsOpaque {
    number: u32,
    inner: Opaque,
}

#[derive(Format)]
union Either {
    number: u32,
}

fn main() {}
