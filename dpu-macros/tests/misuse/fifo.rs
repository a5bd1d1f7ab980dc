use dpu_rt::{
    fifo::{InputFifo, OutputFifo},
    prelude::*,
};

#[fifo]
static ODD_CAPACITY: InputFifo<u32, 3>;

#[fifo]
static INITIALISED: OutputFifo<u32, 4> = [1, 2, 3, 4];

#[fifo]
static mut MUTABLE: InputFifo<u32, 4>;

fn main() {}
