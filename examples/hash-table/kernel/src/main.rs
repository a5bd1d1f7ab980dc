//! Counts keys in a hash table in MRAM, which stays there from launch to launch.
//!
//! The table is cut into shards that each have a lock and grow on their own, so tasklets seldom wait
//! for one another.

#![no_std]
#![no_main]

mod shard;

use dpu_rt::{heap::MramBuddy, prelude::*};

use shard::Shard;

const BATCH: usize = 1 << 16;
const SHARDS: usize = 32;

const ADD: u32 = 0;
const GET: u32 = 1;
const REMOVE: u32 = 2;

/// What a launch does with each key.
#[host]
static OPERATION: u32;
#[host]
static LEN: u32;
#[mram]
static KEYS: [u32; BATCH];
/// The count that each key had before. For `ADD`, `u32::MAX` says that there was no room.
#[mram]
static COUNTS: [u32; BATCH];
/// What the table takes after the launch, and the most that it has taken.
#[host]
static BYTES: [u32; 2];

static HEAP: MramBuddy = MramBuddy::over_heap();
static TABLE: [Mutex<Shard>; SHARDS] = [const { Mutex::new(Shard::new(&HEAP)) }; _];

#[entry(tasklets = 16)]
fn main(me: Tasklet) {
    let len = LEN.get() as usize;
    KEYS.slice(..len).blocks::<32>(&me).map_into(COUNTS.slice(..len), serve);
    barrier_then(|| {
        let statistics = HEAP.statistics();
        BYTES.set([statistics.used as u32, statistics.peak as u32]);
    });
}

fn serve(key: u32) -> u32 {
    // The high bits choose the shard, and the low ones the slot.
    let mut shard = TABLE[shard::hash(key) as usize >> (32 - SHARDS.ilog2())].lock();
    match OPERATION.get() {
        ADD => shard.add(key).unwrap_or(u32::MAX),
        GET => shard.get(key),
        REMOVE => shard.remove(key),
        other => dpu_rt::panic!("there is no operation {other}"),
    }
}
