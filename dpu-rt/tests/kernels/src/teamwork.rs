//! Tasklets contend for everything that they can share.

use core::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use dpu_rt::prelude::*;

use crate::TASKLETS;

const ROUNDS: u32 = 10;

static MEET: Barrier = Barrier::new(TASKLETS);

#[entry(tasklets = TASKLETS)]
fn main(me: Tasklet) {
    assert_eq!(me.count(), TASKLETS);
    mutexes();
    turns();
    spin_lock();
    barrier(me.id());
    neighbours(me.id());
    for round in 0..3 {
        info!("{} says {} {:?}", me.id(), "a text of several cells", [round; 3]);
    }
}

/// Adds 1 slowly enough that an update without a lock would be lost.
fn increment(counter: &mut u32) {
    let before = core::hint::black_box(&mut *counter);
    let after = *before + 1;
    (0..4).for_each(|_| dpu_rt::sys::nop());
    *counter = after;
}

#[host]
static LOCKED: u32;
#[host]
static TRIED: u32;
#[host]
static MANY: [u32; 100];

fn mutexes() {
    static LOCKED_COUNT: Mutex<u32> = Mutex::new(0);
    static TRIED_COUNT: Mutex<u32> = Mutex::new(0);
    // More than the chip has atomic bits.
    static COUNTS: [Mutex<u32>; 100] = [const { Mutex::new(0) }; 100];

    for _ in 0..ROUNDS {
        increment(&mut LOCKED_COUNT.lock());
        let mut count = loop {
            if let Some(count) = TRIED_COUNT.try_lock() {
                break count;
            }
        };
        assert!(TRIED_COUNT.try_lock().is_none());
        increment(&mut count);
    }
    for pair in COUNTS.chunks(2) {
        let (mut first, mut second) = (pair[0].lock(), pair[1].lock());
        increment(&mut first);
        increment(&mut second);
    }
    let local = Mutex::new(1);
    increment(&mut local.lock());
    let moved = core::hint::black_box(local);
    assert_eq!(*moved.lock(), 2);

    if MEET.wait().is_leader() {
        LOCKED.set(*LOCKED_COUNT.lock());
        TRIED.set(*TRIED_COUNT.lock());
        for (index, count) in COUNTS.iter().enumerate() {
            MANY.at(index).set(*count.lock());
        }
    }
}

/// Everyone locks again at once until all have had the lock, so it ends only if nobody starves.
fn turns() {
    static SERVED: Mutex<usize> = Mutex::new(0);

    *SERVED.lock() += 1;
    while !SERVED.lock().is_multiple_of(TASKLETS) {}
}

#[host]
static SPUN: u32;

/// The count's address never escapes, so a compiler that assumes one thread makes it a local.
fn spin_lock() {
    static LOCK: AtomicBool = AtomicBool::new(false);
    static mut COUNT: u32 = 0;

    for _ in 0..ROUNDS {
        while LOCK.compare_exchange_weak(false, true, Ordering::Acquire, Ordering::Relaxed).is_err()
        {
            core::hint::spin_loop();
        }
        // SAFETY: this tasklet holds the lock.
        unsafe {
            COUNT += 1;
            SPUN.set(COUNT);
        }
        LOCK.store(false, Ordering::Release);
    }
}

#[host]
static LEADERS: u32;

fn barrier(id: usize) {
    #[host]
    static REACHED: [u32; TASKLETS];
    static LEADER_COUNT: AtomicU32 = AtomicU32::new(0);
    static EVEN_TASKLETS: Barrier = Barrier::new(TASKLETS.div_ceil(2));

    for round in 1..=ROUNDS {
        // A different tasklet is late in each round.
        (0..((id as u32 + round) & 7) << 3).for_each(|_| dpu_rt::sys::nop());
        REACHED.at(id).set(round);
        if MEET.wait().is_leader() {
            LEADERS.set(LEADER_COUNT.fetch_add(1, Ordering::Relaxed) + 1);
        }
        assert!(REACHED.get().iter().all(|&reached| reached == round));
        if id.is_multiple_of(2) {
            EVEN_TASKLETS.wait();
        }
        MEET.wait();
    }
}

#[mram]
static BYTES: [u8; 96];
#[mram]
static WORDS: [u32; 96];
#[mram]
static RUNS: [u8; 96 * 11];

fn neighbours(id: usize) {
    for index in (id..96).step_by(TASKLETS) {
        BYTES.at(index).set(index as u8);
        WORDS.at(index).set(index as u32);
        RUNS.write(index * 11, &[index as u8; 11]);
    }
}
