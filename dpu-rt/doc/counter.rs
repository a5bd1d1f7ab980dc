#![no_std]
#![no_main]
use dpu_rt::{
    counter::{self, Cycles, Instructions, Timer},
    prelude::*,
};

#[host]
static IDLING: Timer;

fn idle() {
    (0..1000).for_each(|_| dpu_rt::sys::nop());
}

#[entry]
fn main() {
    let watch = Instructions::start();
    idle();
    assert!(watch.elapsed() >= 1000);

    // A tasklet runs one instruction in 11 cycles at best.
    let watch = Cycles::start();
    idle();
    let cycles = watch.elapsed();
    assert!(cycles >= 11_000);
    info!("{} µs", cycles as u32 / (counter::cycles_per_second() / 1_000_000));

    IDLING.reset();
    IDLING.time(idle);
    IDLING.time(idle);
    assert!(IDLING.runs() == 2 && IDLING.cycles() >= 22_000);
}
