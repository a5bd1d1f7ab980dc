//! Has variables of every kind, some named like functions, and functions named like the loader's.

#![no_std]
#![no_main]

use core::{
    hint::black_box,
    sync::atomic::{AtomicU32, Ordering},
};

use dpu_rt::prelude::*;

#[host(name = "main")]
static MAIN: u8 = 1;
#[host(name = "memcpy")]
static COPY: [u8; 101] = [2; 101];
#[host(name = "helper")]
static HELPER: u16 = 3;
#[mram(name = "shadow")]
static SHADOW: [u8; 3] = [4; 3];
#[mram]
static ZEROS: [u32; 5] = [0; 5];
#[mram]
static UNSET: [u8; (1 << 20) + 1];
#[host]
static UNUSED: u64 = 5;

#[unsafe(export_name = "shadow")]
static PRIVATE: AtomicU32 = AtomicU32::new(10);
#[unsafe(export_name = "thread_profiling")]
static PROFILE: AtomicU32 = AtomicU32::new(20);

#[entry]
fn main() {
    COPY.set(black_box(COPY.get()).map(|byte| byte + 1));
    MAIN.set(MAIN.get() + mcount() as u8);
    HELPER.set(helper(HELPER.get()));
    SHADOW.at(2).set(ret_mcount() as u8);
}

#[unsafe(no_mangle)]
#[inline(never)]
fn helper(value: u16) -> u16 {
    value * 7
}

#[unsafe(no_mangle)]
#[inline(never)]
fn mcount() -> u32 {
    PRIVATE.fetch_add(1, Ordering::Relaxed)
}

#[unsafe(no_mangle)]
#[inline(never)]
fn ret_mcount() -> u32 {
    PROFILE.fetch_add(1, Ordering::Relaxed)
}
