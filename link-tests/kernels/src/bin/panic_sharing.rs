//! All tasklets read texts and locations that panics use too, and then all panic.

#![no_std]
#![no_main]

use core::{fmt, hint::black_box, panic::Location};

use dpu_rt::prelude::*;

#[host]
static CASE: u32;
#[host]
static SEEN: [u32; 2];

struct Unprintable;

impl fmt::Display for Unprintable {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        panic!("no words for case {}", CASE.get())
    }
}

#[entry(tasklets = 16)]
fn main(me: Tasklet) {
    inspect(CASE.get() != 1, "a shared text");
    inspect(CASE.get() != 2, black_box("a shared text"));
    let built = [b'#', b'A' + me.id() as u8];
    let built = str::from_utf8(&built).unwrap();
    match CASE.get() {
        3 => black_box(None).expect(built),
        4 => panic!("I am {}", me.id()),
        5 => panic!("before {Unprintable}"),
        6 => panic!("{:*>300}", me.id()),
        _ => {}
    }
}

#[track_caller]
#[inline(never)]
fn inspect(is_well: bool, text: &str) {
    is_well.then_some(()).expect(text);
    let caller = Location::caller();
    SEEN.set([caller.line(), text.bytes().chain(caller.file().bytes()).map(u32::from).sum()]);
}
