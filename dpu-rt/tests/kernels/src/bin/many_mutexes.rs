//! 200 static mutexes, which tasklets lock by name and by reference, and hold all at once.
//! Everything else that needs an atomic bit still gets one.

#![no_std]
#![no_main]

#[path = "../team.rs"]
mod team;

use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

use dpu_rt::{heapless::Vec, prelude::*, sync::MutexGuard};

type Count = (&'static Mutex<u32>, fn() -> MutexGuard<'static, u32>);

macro_rules! ten {
    ($each:expr) => {
        [$each, $each, $each, $each, $each, $each, $each, $each, $each, $each]
    };
}

macro_rules! count {
    () => {{
        static COUNT: Mutex<u32> = Mutex::new(0);
        (&COUNT, || COUNT.lock())
    }};
}

static COUNTS: [[[Count; 10]; 10]; 2] = [ten!(ten!(count!())), ten!(ten!(count!()))];

#[host]
static RESULTS: [u32; 200];
#[mram]
static IN_MRAM: u8 = 0;
static IN_WRAM: AtomicU32 = AtomicU32::new(0);

#[entry(tasklets = team::TASKLETS)]
fn main(me: Tasklet) {
    if me.id() >= team::size() {
        return;
    }
    let counts = COUNTS.as_flattened().as_flattened();
    let lock = |&(mutex, by_name): &Count| {
        if me.id().is_multiple_of(2) { by_name() } else { mutex.lock() }
    };
    counts.iter().for_each(|count| *lock(count) += 1);
    IN_MRAM.fetch_add(1);
    IN_WRAM.fetch_add(1, Relaxed);
    if team::meet() {
        let held: Vec<_, 200> = counts.iter().map(lock).collect();
        assert!(counts.iter().all(|(mutex, _)| mutex.try_lock().is_none()));
        held.iter().enumerate().for_each(|(index, count)| RESULTS.at(index).set(**count));
        critical_section::with(|_| println!("{} {}", IN_MRAM.swap(0), IN_WRAM.swap(0, Relaxed)));
    }
}
