//! Each feature brings one construct that cannot be compiled.

#![no_std]
#![no_main]

use core::hint::black_box;

unsafe extern "C" {
    safe fn absent(value: u32) -> u32;
    safe static MISSING: u32;
    fn printf(format: *const u8, ...) -> i32;
    #[link_name = "__dpu_main"]
    safe fn main_with_arguments(a: u32, b: u32) -> u32;
}

#[cfg(feature = "native-library")]
#[link(name = "crypto")]
unsafe extern "C" {}

#[unsafe(link_section = ".mram.mine")]
static ASTRAY: u32 = 1;

#[dpu_rt::entry]
fn main() {
    culprit();
}

#[inline(never)]
fn culprit() {
    if cfg!(feature = "undefined-function") {
        black_box(absent(1));
    }
    if cfg!(feature = "undefined-address") {
        black_box(absent as extern "C" fn(u32) -> u32);
    }
    if cfg!(feature = "undefined-static") {
        black_box(MISSING);
    }
    if cfg!(feature = "variadic-call") {
        // SAFETY: the format matches its argument.
        unsafe { printf(c"%d".as_ptr().cast(), 1) };
    }
    if cfg!(feature = "inlined") {
        black_box(wrapper());
    }
    if cfg!(feature = "unknown-section") {
        black_box(&ASTRAY);
    }
    if cfg!(feature = "wrong-signature") {
        black_box(main_with_arguments(1, 2));
    }
}

#[inline(always)]
fn wrapper() -> u32 {
    absent(2)
}
