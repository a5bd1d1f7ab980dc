//! Finds the primes below `LIMIT` in three stages that run at once:
//!
//! ```text
//! producer --CANDIDATES--> 14 workers --FOUND--> collector --PRIMES--> host
//! ```
//!
//! A prime takes far longer to test than most other numbers, so workers take the next candidate
//! when they are ready, instead of having a fixed share.

#![no_std]
#![no_main]

use dpu_rt::{counter::Timer, fifo::OutputFifo, prelude::*, sync::Channel};

const WORKERS: usize = 14;

#[host]
static LIMIT: u32;
#[host]
static COUNT: u32;
#[host]
static TESTING: Timer;
#[fifo]
static PRIMES: OutputFifo<u32, 256>;

static CANDIDATES: Channel<u32, 32> = Channel::new();
static FOUND: Channel<u32, 16> = Channel::new();
static WORKERS_DONE: Barrier = Barrier::new(WORKERS);

#[entry(tasklets = WORKERS + 2)]
fn main(me: Tasklet) {
    match me.id() {
        0 => produce(),
        1 => collect(),
        _ => work(),
    }
    // Channels stay closed from one launch to the next.
    barrier_then(|| {
        CANDIDATES.reopen();
        FOUND.reopen();
    });
}

fn produce() {
    let limit = LIMIT.get();
    for candidate in (2..limit.min(3)).chain((3..limit).step_by(2)) {
        CANDIDATES.send(candidate).expect("only the producer closes this channel");
    }
    CANDIDATES.close();
}

fn work() {
    for candidate in CANDIDATES.iter() {
        if TESTING.time(|| has_no_odd_factor(candidate)) {
            FOUND.send(candidate).expect("this channel is open while any worker runs");
        }
    }
    WORKERS_DONE.wait_then(|| FOUND.close());
}

fn collect() {
    let mut count = 0;
    for prime in FOUND.iter() {
        PRIMES.send(prime);
        count += 1;
    }
    COUNT.set(count);
}

fn has_no_odd_factor(number: u32) -> bool {
    (3..).step_by(2).take_while(|&d| d <= number / d).all(|d| !number.is_multiple_of(d))
}
