//! 200 static mutexes, which tasklets lock by name and by reference, and hold all at once.

#![no_std]
#![no_main]

#[path = "../team.rs"]
mod team;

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
    if team::meet() {
        let held: Vec<_, 200> = counts.iter().map(lock).collect();
        assert!(counts.iter().all(|(mutex, _)| mutex.try_lock().is_none()));
        held.iter().enumerate().for_each(|(index, count)| RESULTS.at(index).set(**count));
    }
}
