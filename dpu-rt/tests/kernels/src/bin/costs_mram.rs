//! The costs of `dpu_rt::mram`.

#![no_std]
#![no_main]

#[macro_use]
#[path = "../costs.rs"]
mod costs;

use core::hint::black_box;

use dpu_rt::{
    mram::{Buffer, Cache, Reader, Writer},
    prelude::*,
};

/// An input that costs one load, and an output that costs one store. It stays 0.
#[host]
static NUMBER: u32;
#[host]
static SINK: u32;

#[mram]
static WORDS: [u32; 4096] = [0; _];
#[mram]
static WIDE: [u64; 16] = [0; _];
#[mram]
static TRIPLES: [[u32; 3]; 16] = [[0; 3]; _];

fn number() -> usize {
    NUMBER.get() as usize
}

/// Lends a buffer whose making costs nothing.
#[inline(always)]
fn with_buffer(operation: impl FnOnce(&mut DmaBuf<u32, 1024>)) {
    static mut BUFFER: DmaBuf<u32, 1024> = DmaBuf::zeroed();
    let buffer = &raw mut BUFFER;
    // SAFETY: only rows for one tasklet call this.
    operation(unsafe { &mut *buffer });
}

costs! {
    "`read` 8 bytes, all constant", 1 => |_| with_buffer(|buffer| WORDS.read(0, &mut buffer[..2]));
    "`read` 2048 bytes, all constant", 1 => |_| with_buffer(|b| WORDS.read(0, &mut b[..512]));
    "`write` 2048 bytes, all constant", 1 => |_| with_buffer(|b| WORDS.write(0, &b[..512]));
    "`read` 2048 bytes, start known at run time", 1 =>
        |_| with_buffer(|buffer| WORDS.read(number(), &mut buffer[..512]));
    "`read` 2048 bytes, length too", 1 =>
        |_| with_buffer(|buffer| WORDS.read(number(), &mut buffer[number() + 512..]));
    "`read` 4096 bytes", 1 => |_| with_buffer(|buffer| WORDS.read(0, buffer));
    "`write` 2048 bytes, both ends inside words", 1 =>
        |_| with_buffer(|buffer| WORDS.write(1, &buffer[1..513]));
    "`read` 2048 bytes, addresses that differ modulo 8", 1 =>
        |_| with_buffer(|buffer| WORDS.read(1, &mut buffer[..512]));
    "`Buffer::load` 2044 bytes, length known at run time", 1 =>
        |_| SINK.set(Buffer::<u32, 512>::new().load(WORDS.slice(..number() + 511))[0]);
    "`at(i).get()` of a `u32`", 1 => |_| SINK.set(WORDS.at(number()).get());
    "`at(i).get()` of 12 bytes", 1 => |_| SINK.set(TRIPLES.at(number()).get()[1]);
    "`at(i).set(x)` of a `u64`", 1 => |_| WIDE.at(number()).set(1);
    "`at(i).set(x)` of a `u32`", 1 => |_| WORDS.at(number()).set(1);
    "The same on neighbouring elements", 16 => |me| WORDS.at(number() + me.id()).set(1);
    "`at(i).fetch_add(x)` of a `u32`", 1 => |_| _ = WORDS.at(number()).fetch_add(1);
    "The same, all on one element", 16 => |_| _ = WORDS.at(number()).fetch_add(1);
    "`at(i).update(f)` of a `u32`", 1 => |_| _ = WORDS.at(number()).update(|x| x + 1);
    "The same, all on one element", 16 => |_| _ = WORDS.at(number()).update(|x| x + 1);
    "`fill` 2048 bytes", 1 => |_| WORDS.slice(..512).fill(NUMBER.get());
    "`copy_from` 2048 bytes", 1 => |_| WORDS.slice(..512).copy_from(WORDS.slice(512..1024));
    "`Reader`: sum 256 `u32`, with a cache of 256 bytes", 1 =>
        |_| SINK.set(Reader::new(WORDS.slice(..256), &mut Cache::<256>::new()).sum());
    "`Writer`: `push` 256 `u32`, likewise", 1 => |_| {
        let mut cache = Cache::<256>::new();
        let mut writer = Writer::new(WORDS.slice(..black_box(256)), &mut cache);
        while writer.push(1).is_ok() {}
    };
    "`Blocks`: sum 256 `u32` each, in one block", 16 =>
        |me| SINK.set(WORDS.blocks::<256>(me).fold_elements(0, u32::wrapping_add));
}
