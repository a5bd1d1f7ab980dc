//! Reports the addresses of over-aligned variables, above frames of odd sizes.

#![no_std]
#![no_main]

use core::hint::black_box;

use common::with_canaries;
use dpu_rt::prelude::*;

#[repr(align(64))]
struct Line([u8; 3]);
#[repr(align(256))]
struct Page(Line);

#[host]
static ADDRESSES: [[u32; 4]; 3];

static PAGE: Page = Page(Line([7; 3]));

#[entry(tasklets = 3)]
fn main(me: Tasklet) {
    let id = me.id();
    let line = Line([id as u8; 3]);
    ADDRESSES.at(id).at(0).set(address(&line.0));
    ADDRESSES.at(id).at(1).set(with_canaries::<3>(1, leaf));
    ADDRESSES.at(id).at(2).set(with_canaries::<5>(2, || recursive(id as u32)));
    ADDRESSES.at(id).at(3).set(address(&PAGE.0.0));
}

fn address(bytes: &[u8; 3]) -> u32 {
    black_box(bytes).as_ptr().addr() as u32
}

#[inline(never)]
fn leaf() -> u32 {
    address(&Page(Line([black_box(2); 3])).0.0)
}

#[inline(never)]
fn recursive(depth: u32) -> u32 {
    let own = address(&Page(Line([depth as u8; 3])).0.0);
    own | with_canaries::<1>(depth, || if depth == 0 { leaf() } else { recursive(depth - 1) })
}
