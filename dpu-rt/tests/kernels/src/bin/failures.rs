//! Fails in the way that the host asks for, while it holds locks.

#![no_std]
#![no_main]

use dpu_rt::prelude::*;

#[host]
static CASE: u32;
#[host]
static NUMBER: u32;
#[host]
static SMALL: [u8; 4];
#[mram]
static LARGE: [u32; 100];

static HELD: Mutex<()> = Mutex::new(());
static TOO_LARGE: Barrier = Barrier::new(3);
dpu_rt::sys::atomic_bit!(static BIT);

#[entry(tasklets = 2)]
fn main(me: Tasklet) {
    if CASE.get() == 1 {
        TOO_LARGE.wait();
    }
    if me.id() == 0 {
        return;
    }
    let _guard = HELD.lock();
    BIT.acquire();
    warn!("about to try case {}", CASE.get());
    let number = NUMBER.get() as usize;
    match CASE.get() {
        2 => panic!("a plain message"),
        3 => panic!("the number is {number}"),
        4 => LARGE.read(number, &mut [0; 4]),
        5 => LARGE.write(number, &[0; 4]),
        6 => LARGE.at(number).set(0),
        7 => SMALL.at(number).set(0),
        8 => SMALL.write(number, &[0; 2]),
        9 => NUMBER.set(NUMBER.get().checked_sub(1).expect("a positive number")),
        10 => dpu_rt::sys::fault::<1234>(),
        11 => panic!("{:x<300}", ""),
        12 => panic!("outer {}", Unprintable(number)),
        13 => drop(HELD.lock()),
        _ => {}
    }
    // SAFETY: it was acquired above.
    unsafe { BIT.release() };
}

struct Unprintable(usize);

impl core::fmt::Display for Unprintable {
    fn fmt(&self, _: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        panic!("inner {}", self.0)
    }
}
