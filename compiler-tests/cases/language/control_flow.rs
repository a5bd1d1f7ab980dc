//! Large matches, loops and recursion.

use core::hint::black_box;

macro_rules! arms {
    ($value:expr, $x:ident, $($key:literal)*) => {
        match $value {
            $($key => {
                black_box($x.rotate_left($key as u32 % 31) ^ $key as u32);
                mix($x >> ($key as u32 % 13), $key as u32)
            })*
            _ => 0,
        }
    };
}

pub fn dense_match(key: u8, x: u32) -> u32 {
    arms!(key % 44, x, 0u8 1u8 2u8 3u8 4u8 5u8 6u8 7u8 8u8 9u8 10u8 11u8 12u8 13u8 14u8 15u8 16u8 17u8 18u8
        19u8 20u8 21u8 22u8 23u8 24u8 25u8 26u8 27u8 28u8 29u8 31u8 32u8 33u8 34u8 35u8 36u8 38u8 39u8 40u8)
}

pub fn signed_match(key: i8) -> u32 {
    let x = key as u32;
    arms!(key, x, -128i8 -127i8 -5i8 -4i8 -3i8 -2i8 -1i8 0i8 1i8 2i8 3i8 5i8 64i8 126i8 127i8)
}

pub fn sparse_match(key: u64) -> u32 {
    let x = key as u32;
    arms!(key, x, 0u64 3u64 255u64 256u64 65537u64 0x7fff_ffffu64 0x8000_0000u64 0xffff_ffffu64
        0x1_0000_0000u64 0x1_0000_0001u64 0x8000_0000_0000_0000u64 0xffff_ffff_ffff_ffffu64)
}

pub fn wide_match(key: i128) -> u32 {
    let x = key as u32;
    arms!(key, x, -2i128 -1i128 0i128 1i128 0x1_0000_0000i128 0x1_0000_0000_0000_0000i128)
}

pub fn match_to_table(key: u8) -> (i16, u32) {
    let (number, name) = match key {
        0 => (-300, "zero"),
        1 => (17, "one"),
        2 | 9 => (4000, "two or nine"),
        3 => (-1, ""),
        4..=6 => (255, "some"),
        b'a'..=b'z' | b'A'..=b'Z' => (256, "letter"),
        _ => (0, "other"),
    };
    (number, digest(name.as_bytes()))
}

pub fn state_machine(seed: u32) -> u32 {
    let (mut state, mut hash) = (0u8, 0);
    for byte in Noise(seed).bytes::<30>() {
        state = match (state, byte % 4) {
            (0, 0) | (3, 1) => 1,
            (0, _) => 2,
            (1, 2) => continue,
            (1, _) => 3,
            (2, 3) if byte > 240 => break,
            (2, symbol) => symbol,
            _ => 0,
        };
        hash = mix(hash, state as u32);
    }
    hash
}

pub fn labelled_loops(a: u8, b: u8) -> u32 {
    let mut hash = 0;
    'rows: for row in 0..a % 9 {
        let mut column = b % 11;
        hash = loop {
            match (row ^ column) % 7 {
                0 => continue 'rows,
                1 if row > 4 => break 'rows,
                _ if column == 0 => break mix(hash, row as u32),
                _ => column -= 1,
            }
            hash = mix(hash, column as u32);
        };
    }
    hash
}

pub fn loop_bounds(start: i32, length: u8) -> (u32, u32) {
    let end = start.saturating_add(length as i32 % 20);
    let up = (start..=end).fold(0, |hash, index| mix(hash, index as u32));
    (up, (start..end).rev().step_by(3).fold(0, |hash, index| mix(hash, index as u32)))
}

pub fn closed_forms(n: u16) -> (u32, u64) {
    let n = n as u32 % 300;
    ((0..n).sum(), (0..n as u64).map(|index| index * index).sum())
}

pub fn greatest_common_divisor(a: u64, b: u64) -> u64 {
    let (mut a, mut b) = (a >> 24, b >> 24);
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}

fn fibonacci(n: u32) -> u64 {
    if n < 2 { n as u64 } else { fibonacci(n - 1) + fibonacci(n - 2) }
}

pub fn recursion(n: u8) -> u64 {
    fibonacci(n as u32 % 11)
}

#[inline(never)]
fn ping(depth: u8, parent: &[u32; 3]) -> u32 {
    let frame = parent.map(|word| mix(word, depth as u32));
    if depth == 0 { frame[0] } else { mix(pong(depth - 1, &frame), frame[depth as usize % 3]) }
}

#[inline(never)]
fn pong(depth: u8, parent: &[u32; 3]) -> u32 {
    let again = black_box(ping as fn(u8, &[u32; 3]) -> u32);
    again(depth, &[parent[2], parent[0], !parent[1]]) ^ parent[1]
}

pub fn mutual_recursion(depth: u8, a: u32) -> u32 {
    ping(depth % 20, &[a, 1, 2])
}

pub fn wide_switch(a: i64) -> u32 {
    match a {
        -3 => 7,
        -2 => a as u32 ^ 5,
        -1 => 11,
        0 => 99,
        1 => 3,
        2 => a as u32 + 9,
        3 => 1,
        4 => 77,
        0x1_0000_0000 => 5,
        i64::MIN => 6,
        i64::MAX => 8,
        _ => a as u32,
    }
}

pub fn widest_switch(a: i128) -> u32 {
    match a {
        -2 => a as u32 ^ 5,
        -1 => 11,
        0 => 99,
        1 => 3,
        0x1_0000_0000 => 5,
        i128::MIN => 6,
        i128::MAX => 8,
        _ => a as u32,
    }
}
