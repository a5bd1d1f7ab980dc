//! Programs that the linker once got wrong or refused.

use core::hint::black_box;

/// Brings in a constant of odd size, after which nothing is aligned by chance.
#[inline(never)]
fn from_three_bytes(index: u32) -> u32 {
    black_box(&[1u8, 2, 3])[index as usize % 3] as u32
}

/// LLVM turns the inner loop into a table, and states no alignment for it.
pub fn bitwise_crc32(mut crc: u32, data: u32) -> u32 {
    for byte in data.to_le_bytes() {
        crc ^= byte as u32;
        for _ in 0..8 {
            crc = if crc & 1 != 0 { (crc >> 1) ^ 0xedb8_8320 } else { crc >> 1 };
        }
    }
    crc ^ from_three_bytes(data)
}

pub fn bitwise_crc16(mut crc: u16, byte: u8) -> u32 {
    crc ^= (byte as u16) << 8;
    for _ in 0..8 {
        crc = if crc & 0x8000 != 0 { (crc << 1) ^ 0x1021 } else { crc << 1 };
    }
    crc as u32 ^ from_three_bytes(byte as u32)
}

#[inline(never)]
fn triple(x: u32) -> u32 {
    x.wrapping_mul(3)
}

#[inline(never)]
fn flip(x: u32) -> u32 {
    !x
}

#[inline(never)]
fn fold_halves(x: u32) -> u32 {
    (x >> 16) ^ (x & 0xfff)
}

/// A function's address is an instruction index, so its low bits are not zeros.
pub fn low_bits_of_function_addresses(x: u32) -> (bool, bool, bool) {
    let agree = |f: fn(u32) -> u32| f as usize & 3 == black_box(f) as usize & 3 && f(x) != 7;
    (agree(triple), agree(flip), agree(fold_halves))
}

enum Action {
    Narrow(fn(u32) -> u32),
    #[allow(dead_code)]
    Wide(fn(u64, u64) -> u64),
    Nothing,
}

/// LLVM finds that the payload is always `triple`, and calls that in the dead arm too.
#[inline(never)]
fn perform(action: Action, x: u32) -> u32 {
    match action {
        Action::Narrow(f) => f(x),
        Action::Wide(f) => f(x as u64, 7) as u32,
        Action::Nothing => 0,
    }
}

pub fn dead_call_with_other_types(a: u32, b: u32) -> (u32, u32) {
    (perform(Action::Narrow(triple), a), perform(Action::Nothing, b))
}

#[cfg(target_os = "dpurte")]
unsafe extern "C" {
    #[link_name = "__dpu_mul_step"]
    safe fn mul_step(pair: u64, a: u32, shift: u32) -> u64;
}

#[cfg(not(target_os = "dpurte"))]
fn mul_step(pair: u64, a: u32, shift: u32) -> u64 {
    let addend = if pair >> 32 & 1 == 1 { a << shift } else { 0 };
    pair >> 33 << 32 | (pair as u32).wrapping_add(addend) as u64
}

/// LLVM must not merge the calls into one whose shift is a variable.
pub fn steps_that_differ_in_their_shift(pair: u64, a: u32) -> u64 {
    if a & 1 == 0 { mul_step(pair, a, 1) } else { mul_step(pair, a, 2) }
}

/// LLVM rewrites the remainder as a product of the quotient, and the linker undoes that.
pub fn quotient_with_its_remainder(a: u32, b: u32) -> Option<(u32, u32)> {
    (b != 0).then(|| (a / b, a % b))
}

pub fn signed_quotient_with_its_remainder(a: i32, b: i32) -> Option<(i32, i32)> {
    Some((a.checked_div(b)?, a.checked_rem(b)?))
}

/// The cases have three different high words.
pub fn match_on_both_words(x: i64) -> u32 {
    match x {
        i64::MIN => digest(b"min"),
        -3 => branch(true),
        -2 => digest(b"two"),
        -1 => digest(b"one"),
        0 => digest(b"zero"),
        1 | 2 => digest(b"few"),
        0xffff_ffff => digest(b"low"),
        _ => 0,
    }
}
