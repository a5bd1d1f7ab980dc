//! The costs of `dpu_rt::counter` and `dpu_rt::fifo`.

#![no_std]
#![no_main]

#[macro_use]
#[path = "../costs.rs"]
mod costs;

use dpu_rt::{
    counter::{Cycles, Instructions, Timer},
    fifo::{InputFifo, OutputFifo},
    prelude::*,
};

#[host]
static COUNT: u64;
#[host]
static TIMER: Timer;
#[fifo]
static INPUT: InputFifo<u64, 1024>;
#[fifo]
static OUTPUT: OutputFifo<u64, 1024>;

#[cfg(target_env = "v1a")]
costs! {
    "`Cycles`: start, and store `elapsed`", 1 => |_| COUNT.set(Cycles::start().elapsed());
    "`Instructions`: the same", 1 => |_| COUNT.set(Instructions::start().elapsed());
    "`Timer`: time a section", 1 => |_| TIMER.time(|| ());
    "`InputFifo`: `try_recv` a `u64`", 1 => |_| COUNT.set(INPUT.try_recv().unwrap());
    "`InputFifo`: `recv` one that is there", 1 => |_| COUNT.set(INPUT.recv().unwrap());
    "`OutputFifo`: `try_send` a `u64`", 1 => |_| OUTPUT.try_send(1).unwrap();
    "`OutputFifo`: `send`, with room", 1 => |_| OUTPUT.send(1);
}

#[cfg(target_env = "v1b")]
costs! {
    "`Cycles`: start, and store `elapsed`", 1 => |_| COUNT.set(Cycles::start().elapsed());
    "`Instructions`: the same", 1 => |_| COUNT.set(Instructions::start().elapsed());
    "`Both`: the same", 1 => |_| {
        let counts = dpu_rt::counter::Both::start().elapsed();
        COUNT.set(counts.cycles);
        COUNT.set(counts.instructions);
    };
}
