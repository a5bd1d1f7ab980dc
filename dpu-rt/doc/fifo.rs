#![no_std]
#![no_main]
use dpu_rt::{
    fifo::{InputFifo, OutputFifo},
    prelude::*,
};

#[fifo]
static NUMBERS: InputFifo<u32, 8>;
#[fifo]
static SQUARES: OutputFifo<[u32; 2], 8>;

#[entry(tasklets = 4)]
fn main() {
    // Ends when the host has closed the queue. Answers may overtake each other.
    for number in NUMBERS.iter() {
        SQUARES.send([number, number.wrapping_mul(number)]);
    }
    assert!(NUMBERS.is_empty());
}
