//! Valid, until a feature breaks it.

#![no_std]
#![no_main]

use dpu_rt::prelude::*;
#[cfg(feature = "symbol-in-library")]
use library as _;

#[host]
static FIRST: u32;

#[cfg(feature = "symbol-twice")]
#[mram(name = "FIRST")]
static SECOND: u32;

#[entry(tasklets = if cfg!(feature = "seventeen-tasklets") { 17 } else { 1 })]
fn main() {}

#[cfg(feature = "two-entries")]
#[entry]
fn other() {}
