//! Mutexes, pools and critical sections. Each case counts under contention, and gives a result for
//! each tasklet.

#![no_std]
#![no_main]

#[path = "../team.rs"]
mod team;

use core::{
    cell::{Cell, RefCell},
    hint::black_box,
    sync::atomic::{AtomicBool, Ordering},
};

use dpu_rt::{
    heapless,
    prelude::*,
    sync::{LockBitmap, LockPool, PerTasklet},
};
use team::increment;

const ROUNDS: usize = 6;

#[host]
static CASE: u32;
#[host]
static RESULTS: [u32; team::TASKLETS];

#[entry(tasklets = team::TASKLETS)]
fn main(me: Tasklet) {
    const CASES: [fn(usize) -> u32; 10] =
        [every_way, array, moved, nested, pool, bitmap, critical, own_values, spin_lock, no_lock];
    if me.id() < team::size() {
        RESULTS.at(me.id()).set(CASES[CASE.get() as usize](me.id()));
    }
}

/// One mutex by name, by reference and by trying.
fn every_way(id: usize) -> u32 {
    static COUNT: Mutex<u32> = Mutex::new(0);

    for round in 0..ROUNDS {
        let mut count = match (id + round) & 3 {
            0 => COUNT.lock(),
            1 => black_box(&COUNT).lock(),
            2 => COUNT.try_lock().unwrap_or_else(|| COUNT.lock()),
            _ => black_box(&COUNT).try_lock().unwrap_or_else(|| COUNT.lock()),
        };
        assert!(COUNT.try_lock().is_none() && black_box(&COUNT).try_lock().is_none());
        increment(&mut count);
    }
    team::meet();
    *COUNT.lock()
}

/// More than the chip has atomic bits, held in pairs from both ends.
fn array(_: usize) -> u32 {
    static COUNTS: [Mutex<u32>; 80] = [const { Mutex::new(0) }; _];

    for index in (0..40).step_by(7) {
        let (mut low, mut high) = (COUNTS[index].lock(), COUNTS[79 - index].lock());
        increment(&mut low);
        increment(&mut high);
    }
    team::meet();
    let sum = |half: &[Mutex<u32>]| half.iter().map(|count| *count.lock()).sum::<u32>();
    assert_eq!(sum(&COUNTS[..40]), sum(&COUNTS[40..]));
    sum(&COUNTS[..40])
}

/// A mutex that leaves its static for the stack, and another that takes its place.
fn moved(_: usize) -> u32 {
    static OUTER: Mutex<Mutex<u32>> = Mutex::new(Mutex::new(0));

    for _ in 0..ROUNDS {
        let mut outer = OUTER.lock();
        let taken = black_box(core::mem::replace(&mut *outer, Mutex::new(0)));
        let (old, mut new) = (taken.lock(), outer.lock());
        assert!(taken.try_lock().is_none() && black_box(&*outer).try_lock().is_none());
        *new = *old;
        increment(&mut new);
    }
    team::meet();
    *OUTER.lock().lock()
}

/// Mutexes in fields, and one that is made at run time and then shared.
fn nested(_: usize) -> u32 {
    struct Account {
        _tag: u8,
        counts: [Mutex<u32>; 2],
    }
    static ACCOUNT: Account = Account { _tag: 1, counts: [Mutex::new(0), Mutex::new(0)] };
    static LATE: dpu_rt::sync::OnceLock<Mutex<u32>> = dpu_rt::sync::OnceLock::new();

    let late = LATE.get_or_init(|| black_box(Mutex::new(0)));
    for _ in 0..ROUNDS {
        increment(&mut late.lock());
        let (mut first, mut second) = (ACCOUNT.counts[0].lock(), ACCOUNT.counts[1].lock());
        increment(&mut first);
        increment(&mut second);
    }
    team::meet();
    let count = *late.lock();
    assert!(ACCOUNT.counts.iter().all(|other| *other.lock() == count));
    count
}

#[host]
static CELLS: [u32; 32];

#[inline(never)]
fn increment_cell(index: usize) {
    let mut count = CELLS.at(index).get();
    increment(&mut count);
    CELLS.at(index).set(count);
}

fn sum_of_cells() -> u32 {
    team::meet();
    CELLS.get().iter().sum()
}

fn no_lock(_: usize) -> u32 {
    increment_cell(0);
    sum_of_cells()
}

/// Numbers that collide, are equal, and come in both orders.
fn pool(id: usize) -> u32 {
    static POOL: LockPool<4> = LockPool::new();

    for round in 0..ROUNDS {
        let (a, b) = ((id + round) & 7, (id * 3) & 7);
        match round % 3 {
            0 => {
                let _one = POOL.try_lock(a).unwrap_or_else(|| POOL.lock(a));
                increment_cell(a);
            }
            1 => {
                let _two = POOL.lock_many([a, b]);
                increment_cell(b);
            }
            _ => {
                let _three = POOL.lock_many([b, a + 4, a]);
                increment_cell(a + 4);
            }
        }
    }
    sum_of_cells()
}

/// Numbers that share a byte or a stripe are held together.
fn bitmap(id: usize) -> u32 {
    static LOCKS: LockBitmap<4, 2> = LockBitmap::new();

    for round in 0..ROUNDS {
        let low = (id + round) & 6;
        let _held = [low, low + 1, low + 16].map(|number| LOCKS.lock(number));
        assert!(LOCKS.try_lock(low).is_none());
        increment_cell(low + 16);
    }
    sum_of_cells()
}

/// As a library would use it, which knows nothing of DPUs.
fn critical(_: usize) -> u32 {
    static COUNT: critical_section::Mutex<RefCell<u32>> =
        critical_section::Mutex::new(RefCell::new(0));

    for _ in 0..ROUNDS / 2 {
        critical_section::with(|outer| {
            critical_section::with(|inner| increment(&mut COUNT.borrow_ref_mut(inner)));
            increment(&mut COUNT.borrow_ref_mut(outer));
        });
    }
    team::meet();
    critical_section::with(|section| *COUNT.borrow_ref(section))
}

fn own_values(id: usize) -> u32 {
    static COUNT: PerTasklet<u32> = PerTasklet::new(0);
    static SEEN: PerTasklet<heapless::Vec<Cell<u8>, 2>> =
        PerTasklet::from_array([const { heapless::Vec::new() }; _]);

    SEEN.borrow_mut().push(Cell::new(id as u8)).unwrap();
    (1..ROUNDS * team::size()).for_each(|_| increment(&mut COUNT.borrow_mut()));
    COUNT.set(COUNT.get() + 1);
    assert!(SEEN.borrow().iter().all(|seen| usize::from(seen.get()) == id));
    COUNT.get()
}

/// The count's address never escapes, so a compiler that assumes one thread makes it a local.
fn spin_lock(_: usize) -> u32 {
    #[host]
    static SPUN: u32;
    static LOCK: AtomicBool = AtomicBool::new(false);
    static mut COUNT: u32 = 0;

    for _ in 0..ROUNDS {
        while LOCK.load(Ordering::Relaxed) || LOCK.swap(true, Ordering::Acquire) {
            core::hint::spin_loop();
        }
        // SAFETY: this tasklet holds the lock.
        unsafe {
            COUNT += 1;
            SPUN.set(COUNT);
        }
        LOCK.store(false, Ordering::Release);
    }
    team::meet();
    SPUN.get()
}
