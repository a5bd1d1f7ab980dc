//! Tasklets allocate, resize, swap and free at random, and check that their data survives.

#![no_std]
#![no_main]

#[path = "../team.rs"]
mod team;

use core::mem::swap;

use dpu_rt::{
    heap::{Buddy, BuddyBox, Bump, Error, MramBox, MramBuddy, Pool, PoolBox, Statistics},
    prelude::*,
};

#[host]
static CASE: u32;
#[host]
static STEPS: u32;
/// Requests that were met, and that were refused.
#[host]
static OUTCOMES: [u32; 2];
/// The fields of `Statistics`, once all is freed.
#[host]
static AFTERWARDS: [u32; 5];

#[mram]
static ARENA: [u8; 1496];

static BUDDY: Buddy<1500> = Buddy::new();
static MRAM: MramBuddy = MramBuddy::new(ARENA);
static WHOLE_HEAP: MramBuddy = MramBuddy::over_heap();
static POOL: Pool<[u8; 5], 2> = Pool::new();
static BUMP: Bump<200> = Bump::new();

#[entry(tasklets = team::TASKLETS)]
fn main(me: Tasklet) {
    if me.id() >= team::size() {
        return;
    }
    let random = Random(0x9E37_79B9 + (me.id() << 20) as u32);
    match CASE.get() {
        0 => buddy(random),
        1 => mram(random),
        2 => pool(random),
        3 => bump(random, &me),
        4 => large_blocks(&me),
        5 => overwrite_a_free_block(),
        _ => drop(MRAM.attach::<[u64; 2]>(8)),
    }
}

struct Random(u32);

impl Random {
    #[inline(never)]
    fn next(&mut self) -> u32 {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 17;
        self.0 ^= self.0 << 5;
        self.0
    }

    /// Mostly short, and now and then more than any arena has.
    fn len(&mut self) -> usize {
        let bits = self.next() as usize;
        if bits >> 29 == 0 { 1000 } else { (bits & 63) >> (bits >> 8 & 3) }
    }
}

#[inline(never)]
fn count(is_met: bool) {
    static LOCK: Mutex<()> = Mutex::new(());
    let _guard = LOCK.lock();
    let outcome = OUTCOMES.at(usize::from(!is_met));
    outcome.set(outcome.get() + 1);
}

#[inline(never)]
fn report(of: Statistics) {
    let fields = [of.capacity, of.used, of.peak, of.allocations, of.largest_free];
    AFTERWARDS.set(fields.map(|field| field as u32));
}

/// Every element of a box is the number that goes with it.
fn buddy(mut random: Random) {
    static SHELF: Mutex<Option<(BuddyBox<[u16]>, u16)>> = Mutex::new(None);
    let mut own: Option<(BuddyBox<[u16]>, u16)> = None;
    for _ in 0..STEPS.get() {
        let (len, mark) = (random.len(), random.next() as u16);
        match &mut own {
            Some((slice, own_mark)) if mark & 1 == 0 => count(slice.resize(len, *own_mark).is_ok()),
            _ => {
                own = BUDDY.alloc_slice(len, mark).ok().map(|slice| (slice, mark));
                count(own.is_some());
            }
        }
        swap(&mut own, &mut SHELF.lock());
        assert!(own.iter().all(|(slice, mark)| slice.iter().all(|element| element == mark)));
    }
    drop(own);
    if team::meet() {
        drop(SHELF.lock().take());
        report(BUDDY.statistics());
    }
}

fn mram(mut random: Random) {
    static SHELF: Mutex<Option<(MramBox<[u16]>, u16)>> = Mutex::new(None);
    let mut own: Option<(MramBox<[u16]>, u16)> = None;
    let mut copy = DmaBuf::<u16, 64>::zeroed();
    for _ in 0..STEPS.get() {
        let (len, mark) = (random.len(), random.next() as u16);
        match &mut own {
            Some((slice, own_mark)) if mark & 1 == 0 => count(slice.resize(len, *own_mark).is_ok()),
            _ => {
                own = MRAM.alloc_slice(len, mark).ok().map(|slice| (slice, mark));
                count(own.is_some());
            }
        }
        swap(&mut own, &mut SHELF.lock());
        if let Some((slice, mark)) = &own {
            let copy = &mut copy[..slice.len()];
            slice.read(0, copy);
            assert!(copy.iter().all(|element| element == mark));
        }
    }
    drop(own);
    if team::meet() {
        drop(SHELF.lock().take());
        report(MRAM.statistics());
    }
}

fn pool(mut random: Random) {
    static SHELF: Mutex<Option<(PoolBox<[u8; 5]>, u8)>> = Mutex::new(None);
    let mut own = None;
    for _ in 0..STEPS.get() {
        let mark = random.next() as u8;
        own = POOL.alloc([mark; 5]).ok().map(|block| (block, mark));
        count(own.is_some());
        swap(&mut own, &mut SHELF.lock());
        assert!(own.iter().all(|(block, mark)| **block == [*mark; 5]));
    }
    drop(own);
    if team::meet() {
        drop(SHELF.lock().take());
        report(POOL.statistics());
    }
}

/// Tasklets reset the arena whenever they like, which must never take a living box's room.
fn bump(mut random: Random, me: &Tasklet) {
    for _ in 0..STEPS.get() {
        let mark = random.next() as u16;
        let slice = BUMP.alloc_slice(me, random.len(), mark);
        count(slice.is_ok());
        if let Ok(slice) = slice {
            assert!(BUMP.reset() == Err(Error::InUse));
            assert!(slice.iter().all(|&element| element == mark));
        }
        _ = BUMP.reset();
    }
    if team::meet() {
        assert!(BUMP.reset().is_ok());
        report(BUMP.statistics());
    }
}

/// Each tasklet has 2 MiB, and a block that holds the way to that.
fn large_blocks(me: &Tasklet) {
    const LEN: usize = 1 << 18;
    let large = unwrap!(WHOLE_HEAP.alloc_unfilled::<u64>(LEN));
    large.at(LEN - 1).set(me.id() as u64);
    let way = unwrap!(WHOLE_HEAP.alloc(large.detach())).detach();
    count(true);
    count(WHOLE_HEAP.alloc_unfilled::<u64>(usize::MAX >> (me.id() % 8)).is_ok());
    team::meet();
    let large = WHOLE_HEAP.attach_slice::<u64>(WHOLE_HEAP.attach(way).get(), LEN);
    assert!(large.at(LEN - 1).get() == me.id() as u64);
    drop(large);
    if team::meet() {
        report(WHOLE_HEAP.statistics());
    }
}

fn overwrite_a_free_block() {
    drop(MRAM.alloc(1u64));
    ARENA.fill(0);
    drop(MRAM.alloc(1u64));
}
