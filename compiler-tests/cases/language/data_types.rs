//! Structs, enums and unions, passed and returned by value.

use core::{hint::black_box, num::NonZeroU32};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Mixed {
    byte: u8,
    long: i64,
    half: i16,
    flag: bool,
}

#[inline(never)]
fn advance(mixed: Mixed, step: u8) -> Mixed {
    Mixed { byte: mixed.byte ^ step, long: mixed.long >> 1, flag: !mixed.flag, ..mixed }
}

pub fn derived_comparisons(a: u64, b: u64, step: u8) -> (bool, i8, i64) {
    let mixed = |x: u64| Mixed { byte: x as u8 & 1, long: x as i64, half: x as i16, flag: x > 9 };
    let (a, b) = (advance(mixed(a), step), advance(mixed(b), step));
    (a == b, a.cmp(&b) as i8, a.max(b).long)
}

#[derive(Clone, Copy)]
struct Large {
    words: [u32; 37],
    tail: [u8; 3],
}

#[inline(never)]
fn changed(mut large: Large, index: usize) -> Large {
    large.words[index % 37] ^= 0x55;
    large.tail[index % 3] ^= 1;
    large
}

pub fn large_struct(seed: u32, index: u8) -> u32 {
    let mut noise = Noise(seed);
    let original = Large { words: noise.words(), tail: noise.bytes() };
    let copy = changed(changed(original, index as usize), index as usize / 2);
    let words = original.words.into_iter().chain(copy.words);
    words.fold(digest(&original.tail) ^ digest(&copy.tail), mix)
}

enum Shape {
    Empty,
    Byte(u8),
    Pair(i16, u32),
    Long { value: u64 },
    Bytes([u8; 5]),
}

#[inline(never)]
fn shape(tag: u8, value: u64) -> Shape {
    match tag % 5 {
        0 => Shape::Empty,
        1 => Shape::Byte(value as u8),
        2 => Shape::Pair(value as i16, (value >> 16) as u32),
        3 => Shape::Long { value },
        _ => Shape::Bytes(*value.to_be_bytes().first_chunk().unwrap()),
    }
}

pub fn enum_with_data(tag: u8, value: u64) -> i64 {
    match shape(tag, value) {
        Shape::Empty => -1,
        Shape::Byte(byte @ 0..100) => byte as i64,
        Shape::Byte(byte) => -(byte as i64),
        Shape::Pair(low, high) if low < 0 => high as i64,
        Shape::Pair(low, _) => low as i64,
        Shape::Long { value } => value as i64,
        Shape::Bytes(bytes) => digest(&bytes) as i64,
    }
}

pub fn niches(a: u32) -> (Option<u32>, Option<u32>, Option<Option<bool>>) {
    let nested = black_box((a & 1 == 1).then_some((a & 2 == 2).then_some(a & 4 == 4)));
    let character = black_box(char::from_u32(a));
    (black_box(NonZeroU32::new(a)).map(u32::from), character.map(u32::from), nested)
}

#[inline(never)]
fn halve(value: u64) -> Result<u64, i8> {
    if value & 1 == 0 { Ok(value / 2) } else { Err(value as i8) }
}

pub fn early_returns(a: u64) -> (bool, u64) {
    let result = (|| halve(halve(halve(a)?)?))();
    (result.is_ok(), result.unwrap_or_else(|error| error as u64))
}

pub fn union_fields(a: u64, index: u8) -> (u16, u64) {
    union Overlay {
        long: u64,
        halves: [u16; 4],
        bytes: [u8; 8],
    }
    let mut overlay = Overlay { long: a };
    // SAFETY: every field is plain data of the same size.
    unsafe {
        overlay.bytes[index as usize % 8] ^= 0xa5;
        (overlay.halves[index as usize / 64], overlay.long)
    }
}

pub fn drop_order(a: u8) -> u32 {
    struct Noisy<'a>(&'a core::cell::Cell<u32>, u32);
    impl Drop for Noisy<'_> {
        fn drop(&mut self) {
            self.0.set(mix(self.0.get(), self.1));
        }
    }
    let log = core::cell::Cell::new(0);
    {
        let first = Noisy(&log, 1);
        let _second = (a & 1 == 0).then(|| Noisy(&log, 2));
        if a & 2 == 0 {
            drop(first);
        }
        let _third = [Noisy(&log, 3), Noisy(&log, a as u32)];
    }
    log.get()
}

pub fn over_aligned_local(a: u32) -> (u32, u32) {
    #[repr(align(64))]
    struct Aligned([u32; 3]);
    let local = Aligned([a, !a, 3]);
    let local = black_box(&local);
    ((&raw const *local).addr() as u32 % 64, local.0[1])
}

pub fn odd_widths(a: u64, b: u64) -> (u32, u32, bool) {
    #[inline(never)]
    fn flip<const N: usize>(mut bytes: [u8; N]) -> [u8; N] {
        bytes.reverse();
        bytes
    }
    fn part<const N: usize>(value: u64) -> [u8; N] {
        *value.to_le_bytes().first_chunk().unwrap()
    }
    (
        digest(&flip(part::<3>(a))),
        digest(&flip(part::<7>(b))),
        flip(part::<5>(a)) == flip(part::<5>(b)),
    )
}
