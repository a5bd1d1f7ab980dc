//! The costs of `dpu_rt::sync`.

#![no_std]
#![no_main]

#[macro_use]
#[path = "../costs.rs"]
mod costs;

use dpu_rt::{
    prelude::*,
    sync::{Channel, Handshake, LockBitmap, LockPool, OnceLock, PerTasklet, Phased, Semaphore},
};

/// An input that costs one load, and an output that costs one store.
#[host]
static NUMBER: u32;

static MUTEX: Mutex<u32> = Mutex::new(0);
static MUTEXES: [Mutex<()>; 4] = [const { Mutex::new(()) }; _];
static LATE: OnceLock<Mutex<()>> = OnceLock::new();
static POOL: LockPool<8> = LockPool::new();
static BITMAP: LockBitmap<32> = LockBitmap::new();
static SEMAPHORE: Semaphore = Semaphore::new(1);
static ALL: Barrier = Barrier::new(16);
static HALF: Barrier = Barrier::new(8);
static HANDSHAKE: Handshake<u32> = Handshake::new();
static CHANNEL: Channel<u32, 8> = Channel::new();
static ONCE: OnceLock<u32> = OnceLock::new();
static OWN: PerTasklet<u32> = PerTasklet::new(0);
static PHASED: Phased<u32, 16> = Phased::new([0; 16]);

fn number() -> usize {
    NUMBER.get() as usize
}

costs! {
    "`Mutex`: lock and unlock, by name", 1 => |_| drop(MUTEX.lock());
    "`Mutex`: `try_lock` and unlock, by name", 1 => |_| drop(MUTEX.try_lock());
    "`Mutex`: an element of a static array", 1 => |_| drop(MUTEXES[number() % 4].lock());
    "`Mutex`: one without an atomic bit, in a `OnceLock`", 1 =>
        |_| drop(LATE.get_or_init(Mutex::default).lock());
    "`Mutex`: add 1 under one lock", 16 => |_| *MUTEX.lock() += 1;
    "`LockPool`: lock and unlock", 1 => |_| drop(POOL.lock(number()));
    "`LockPool`: `lock_many` of two", 1 => |_| drop(POOL.lock_many([number(), 1]));
    "`LockBitmap`: lock and unlock", 1 => |_| drop(BITMAP.lock(number()));
    "`critical_section::with`", 1 => |_| critical_section::with(|_| ());
    "`Semaphore`: acquire and release", 1 => |_| { SEMAPHORE.acquire(); SEMAPHORE.release() };
    "`Semaphore`: the same, for one permit", 16 => |_| { SEMAPHORE.acquire(); SEMAPHORE.release() };
    "`barrier()`", 16 => |_| _ = barrier();
    "`Barrier` of all tasklets", 16 => |_| _ = ALL.wait();
    "`Barrier` of some", 8 => |_| _ = HALF.wait();
    "`Phased`: write, share and read one element", 16 => |me| {
        let mut part = PHASED.write(me);
        part[0] = 1;
        assert!(part.share()[0] == 1);
    };
    "`Handshake`: pass a `u32`", 2 =>
        |me| if me.id() == 0 { HANDSHAKE.notify(1) } else { NUMBER.set(HANDSHAKE.wait_for(0)) };
    "`Channel`: send and receive a `u32`", 1 => |_| { _ = CHANNEL.send(1); _ = CHANNEL.recv() };
    "`Channel`: one sends and one receives", 2 =>
        |me| if me.id() == 0 { _ = CHANNEL.send(1) } else { _ = CHANNEL.recv() };
    "`OnceLock`: read the value", 1 => |_| NUMBER.set(*ONCE.get_or_init(|| 0));
    "`PerTasklet`: add 1", 1 => |_| *OWN.borrow_mut() += 1;
}
