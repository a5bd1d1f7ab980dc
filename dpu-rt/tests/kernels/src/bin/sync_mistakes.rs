//! Each case is a mistake that tasklet 1 makes, on one line.

#![no_std]
#![no_main]

use core::mem::forget;

use dpu_rt::{
    counter::{Cycles, Instructions},
    prelude::*,
    sync::{Channel, Handshake, LockBitmap, LockPool, Once, PerTasklet, Phased, Semaphore},
};

#[host]
static CASE: u32;
#[host]
static FOUND_FREE: u32;

static MUTEX: Mutex<()> = Mutex::new(());
static POOL: LockPool<4> = LockPool::new();
static BITMAP: LockBitmap<2> = LockBitmap::new();
static NO_PERMITS: Semaphore = Semaphore::new(0);
static ALL_PERMITS: Semaphore = Semaphore::new(usize::MAX);
static PAIR: Barrier = Barrier::new(2);
static HANDSHAKE: Handshake = Handshake::new();
static CHANNEL: Channel<u8, 1> = Channel::new();
static ONCE: Once = Once::new();
static OWN: PerTasklet<u8> = PerTasklet::new(0);
static TOO_FEW: PerTasklet<u8, 1> = PerTasklet::new(0);
static PHASED: Phased<u8, 3> = Phased::new([0; 3]);

#[entry(tasklets = 3)]
fn main(me: Tasklet) {
    let case = CASE.get();
    if me.id() == 0 && case == 6 {
        HANDSHAKE.wait_for(2);
    }
    if me.id() != 1 {
        return;
    }
    (0..50).for_each(|_| dpu_rt::sys::nop());
    match case {
        0 => FOUND_FREE.set(take_all_for_good()),
        1 => drop((POOL.lock(1), POOL.lock(2))),
        2 => drop(BITMAP.lock(case as usize + 14)),
        3 => ALL_PERMITS.release(),
        4 => HANDSHAKE.wait_for(1),
        5 => HANDSHAKE.wait_for(3),
        6 => HANDSHAKE.wait_for(2),
        7 => drop((OWN.borrow(), OWN.borrow_mut())),
        8 => TOO_FEW.set(1),
        9 => drop((PHASED.write(&me), PHASED.write(&me))),
        10 => forget(PHASED.write(&me)),
        11 => _ = (Cycles::start(), Instructions::start()).0.elapsed(),
        12 => panic!("with {} locks held", take_all_for_good()),
        13 => dpu_rt::halt(),
        20 => drop((MUTEX.lock(), MUTEX.lock())),
        21 => drop((BITMAP.lock(9), BITMAP.lock(9))),
        22 => NO_PERMITS.acquire(),
        23 => _ = PAIR.wait(),
        24 => _ = barrier(),
        25 => HANDSHAKE.notify(()),
        26 => HANDSHAKE.wait_for(0),
        27 => _ = CHANNEL.recv(),
        28 => _ = (CHANNEL.send(1), CHANNEL.send(2)),
        29 => ONCE.call_once(|| ONCE.call_once(|| ())),
        30 => drop(PHASED.write(&me).share()),
        _ => {}
    }
}

/// Takes those of five locks that are free, keeps them, and counts them.
#[inline(never)]
fn take_all_for_good() -> u32 {
    static PERMIT: Semaphore = Semaphore::new(1);
    // The last of these has no atomic bit.
    static MANY: [Mutex<()>; 70] = [const { Mutex::new(()) }; _];

    let taken = [
        MUTEX.try_lock().map(forget).is_some(),
        core::hint::black_box(&MANY)[0].try_lock().map(forget).is_some(),
        core::hint::black_box(&MANY)[69].try_lock().map(forget).is_some(),
        BITMAP.try_lock(3).map(forget).is_some(),
        PERMIT.try_acquire(),
    ];
    taken.into_iter().map(u32::from).sum()
}
