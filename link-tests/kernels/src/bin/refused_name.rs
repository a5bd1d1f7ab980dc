//! Each feature gives a variable a name that the vendor's loader looks for.

#![no_std]
#![no_main]

use dpu_rt::prelude::*;

#[cfg(feature = "tasklets-symbol")]
#[host]
static NR_TASKLETS: u32;
#[cfg(feature = "heap-symbol")]
#[mram(name = "__sys_used_mram_end")]
static HEAP: u64;
#[cfg(feature = "patched-symbol")]
#[host(name = "error_storage")]
static ERRORS: u32;

#[entry]
fn main() {}
