//! All tasklets measure at once.

#![no_std]
#![no_main]

#[path = "../team.rs"]
mod team;

use dpu_rt::{
    counter::{self, Cycles, Instructions, Timer},
    prelude::*,
};

#[host]
static CASE: u32;
#[host]
static CYCLES: [u64; team::TASKLETS];
#[host]
static INSTRUCTIONS: [u64; team::TASKLETS];
#[host]
static CLOCK: u32;
#[host(name = "whole")]
static WHOLE: Timer;
#[host]
static STEPS: [Timer; 2];

#[inline(never)]
fn work() {
    (0..500).for_each(|_| dpu_rt::sys::nop());
}

#[entry(tasklets = team::TASKLETS)]
fn main(me: Tasklet) {
    if me.id() >= team::size() {
        return;
    }
    let (cycles, instructions) = (CYCLES.at(me.id()), INSTRUCTIONS.at(me.id()));
    let work_together = || {
        team::meet();
        (0..8).for_each(|_| work());
        team::meet();
    };
    match CASE.get() {
        0 => {
            let mut watch = Cycles::start();
            let whole = watch;
            work_together();
            let laps = watch.lap() + watch.lap();
            assert!(laps <= whole.elapsed());
            cycles.set(laps);
        }
        1 => {
            let watch = Instructions::start();
            work_together();
            instructions.set(watch.elapsed());
        }
        2 => {
            let _whole = WHOLE.start();
            STEPS.at(0).time(work);
            (0..3).for_each(|_| STEPS.at(1).time(work));
        }
        #[cfg(target_env = "v1b")]
        3 => {
            let watch = counter::Both::start();
            work_together();
            let counts = watch.elapsed();
            cycles.set(counts.cycles);
            instructions.set(counts.instructions);
        }
        #[cfg(target_env = "v1b")]
        4 => {
            let watches = (Cycles::start(), Instructions::start());
            work_together();
            cycles.set(watches.0.elapsed());
            instructions.set(watches.1.elapsed());
        }
        _ if me.id() == 0 => CLOCK.set(counter::cycles_per_second()),
        _ => {}
    }
}
