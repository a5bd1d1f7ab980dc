//! The costs of `dpu_rt::heap` and of the log.

#![no_std]
#![no_main]

#[macro_use]
#[path = "../costs.rs"]
mod costs;

use core::mem::forget;

use dpu_rt::{
    heap::{Buddy, Bump, MramBuddy, Pool},
    prelude::*,
};

#[host]
static NUMBER: u32;
#[mram]
static ARENA: [u8; 32 << 20];
/// Its 8 last bytes are a block that has no buddy.
#[mram]
static ODD_ARENA: [u8; 1032];

static BUDDY: Buddy<16384> = Buddy::new();
static ODD_BUDDY: Buddy<1032> = Buddy::new();
static MRAM: MramBuddy = MramBuddy::new(ARENA);
static ODD_MRAM: MramBuddy = MramBuddy::new(ODD_ARENA);
static BUMP: Bump<64> = Bump::new();
static POOL: Pool<u32, 16> = Pool::new();

costs! {
    "`Buddy`: allocate and free a `u32`, with no split", 1 => |_| drop(ODD_BUDDY.alloc(1u32));
    "`Buddy`: the same in an empty 16 KiB, with 11 splits and merges", 1 => |_| drop(BUDDY.alloc(1u32));
    "`Buddy`: allocate a `u32`, on average", 1 => |_| forget(BUDDY.alloc(1u32));
    "`MramBuddy`: allocate and free a `u64`, with no split", 1 => |_| drop(ODD_MRAM.alloc(1u64));
    "`MramBuddy`: the same in an empty 32 MiB, with 22 splits and merges", 1 =>
        |_| drop(MRAM.alloc(1u64));
    "`MramBuddy`: allocate a `u64`, on average", 1 => |_| forget(MRAM.alloc(1u64));
    "`Bump`: allocate a `u32`, drop it and reset", 1 => |me| {
        drop(BUMP.alloc(me, 1u32));
        _ = BUMP.reset();
    };
    "`Pool`: allocate and free a `u32`", 1 => |_| drop(POOL.alloc(1));
    "`Pool`: the same", 16 => |_| drop(POOL.alloc(1));
    "`info!` with no value", 1 => |_| info!("text");
    "`info!` with a `u32`", 1 => |_| info!("{}", NUMBER.get());
    "`info!`: the same", 16 => |_| info!("{}", NUMBER.get());
    "`trace!`, filtered out", 1 => |_| trace!("{}", NUMBER.get());
}
