//! Three kinds of recursion, whose frames notice being overwritten. Each returns its depth.

use core::hint::black_box;

use crate::with_canaries;

/// Descends `depth` calls, and runs `bottom` there.
pub fn descend(kind: u32, depth: u32, seed: u32, bottom: &impl Fn()) -> u32 {
    match kind {
        0 => direct(depth, seed, bottom),
        1 => ping(depth, seed, bottom),
        _ => indirect(depth, seed, bottom),
    }
}

/// Does not recurse, so its callers must leave room for it.
#[inline(never)]
fn leaf(seed: u32, bottom: &impl Fn()) -> u32 {
    with_canaries::<50>(seed, || {
        bottom();
        0
    })
}

#[inline(never)]
fn direct(depth: u32, seed: u32, bottom: &impl Fn()) -> u32 {
    with_canaries::<6>(seed, || match depth {
        0 => leaf(seed, bottom),
        _ => direct(depth - 1, seed + 1, bottom) + 1,
    })
}

#[inline(never)]
fn ping(depth: u32, seed: u32, bottom: &impl Fn()) -> u32 {
    with_canaries::<2>(seed, || match depth {
        0 => leaf(seed, bottom),
        _ => pong(depth - 1, seed + 1, bottom) + 1,
    })
}

#[inline(never)]
fn pong(depth: u32, seed: u32, bottom: &impl Fn()) -> u32 {
    with_canaries::<20>(seed, || match depth {
        0 => leaf(seed, bottom),
        _ => ping(depth - 1, seed + 1, bottom) + 1,
    })
}

#[inline(never)]
fn indirect<F: Fn()>(depth: u32, seed: u32, bottom: &F) -> u32 {
    let again: fn(u32, u32, &F) -> u32 = black_box(indirect);
    with_canaries::<6>(seed, || match depth {
        0 => leaf(seed, bottom),
        _ => again(depth - 1, seed + 1, bottom) + 1,
    })
}
