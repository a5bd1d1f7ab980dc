//! A library without `no_main`, whose test is in no `cfg(test)` module.

#![cfg_attr(not(test), no_std)]

pub fn double(value: u32) -> u32 {
    value * 2
}

#[dpu_rt::test]
fn doubles() {
    assert_eq!(double(core::hint::black_box(21)), 42);
}
