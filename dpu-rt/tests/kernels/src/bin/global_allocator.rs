//! The collections of `alloc`, used by several tasklets at once.

#![no_std]
#![no_main]

extern crate alloc;

#[path = "../team.rs"]
mod team;

use alloc::{boxed::Box, collections::BTreeMap, string::String, vec, vec::Vec};
use core::hint::black_box;

use dpu_rt::{heap, prelude::*};

/// Asks for this many bytes instead, if not 0.
#[host]
static GREED: u32;
/// The allocator's capacity, and what is in use at the end.
#[host]
static BYTES: [u32; 2];

static SHARED: Mutex<BTreeMap<u8, String>> = Mutex::new(BTreeMap::new());

#[repr(align(256))]
struct Page(u8);

#[entry(tasklets = team::TASKLETS, recursion_stack = 512)]
fn main(me: Tasklet) {
    if me.id() >= team::size() {
        return;
    }
    let id = me.id() as u8;
    if GREED.get() > 0 {
        assert!(Vec::<u8>::new().try_reserve(GREED.get() as usize).is_err());
        black_box(vec![1u8; GREED.get() as usize]);
    }

    let mut numbers = Vec::new();
    for number in 0..20 {
        numbers.push(id + number);
    }
    let page = Box::new(Page(id));
    assert!(black_box((&raw const *page).addr()).is_multiple_of(256));
    numbers.truncate(5);
    numbers.shrink_to_fit();
    assert!(page.0 == id && numbers.iter().copied().eq(id..id + 5));

    let mut name = String::from("tasklet ");
    name.push(char::from(b'a' + id));
    SHARED.lock().insert(id, name);
    drop((numbers, page));
    if team::meet() {
        println!("{}", core::mem::take(&mut *SHARED.lock()));
        let statistics = heap::global_statistics();
        BYTES.set([statistics.capacity as u32, statistics.used as u32]);
    }
}
