//! BS: finds queries in a sorted array by binary search.

#![no_std]
#![no_main]

use dpu_rt::{mram::Buffer, prelude::*, sync::Phased};
use prim_kernels::TASKLETS;

const MOST_QUERIES: usize = 1 << 20;
/// The keys are divided into at most this many segments.
const SEGMENTS: usize = 2048;
/// One transfer of this many keys is quicker than the probes that it saves.
const LEAF: usize = 32;
const BLOCK: usize = 8;
const MISSING: u32 = u32::MAX;

#[mram]
static KEYS: [i64; 6 << 20];
#[mram]
static QUERIES: [i64; MOST_QUERIES];
#[mram]
static POSITIONS: [u32; MOST_QUERIES];
#[host]
static KEY_COUNT: u32;
#[host]
static QUERY_COUNT: u32;

/// The first key of each segment. The first steps of every search need only these.
static FIRST_KEYS: Phased<i64, SEGMENTS> = Phased::new([0; SEGMENTS]);

/// Where `query` is among the keys from `low` up to `high`.
fn search(query: i64, mut low: usize, mut high: usize) -> Option<usize> {
    while high - low > LEAF {
        let middle = low + (high - low) / 2;
        if KEYS.at(middle).get() <= query { low = middle } else { high = middle }
    }
    let mut leaf = Buffer::<i64, LEAF>::new();
    Some(low + leaf.load(KEYS.slice(low..high)).binary_search(&query).ok()?)
}

#[entry(tasklets = TASKLETS)]
fn main(me: Tasklet) {
    let len = KEY_COUNT.get() as usize;
    let queries = QUERIES.slice(..QUERY_COUNT.get() as usize);
    // More segments than queries would cost more to read than they save.
    let stride = len.div_ceil(queries.len().clamp(1, SEGMENTS)).max(LEAF);
    let segments = len.div_ceil(stride);
    let mut own = FIRST_KEYS.write(&me);
    for (segment, key) in (own.range().start..segments).zip(own.iter_mut()) {
        *key = KEYS.at(segment * stride).get();
    }
    let first_keys = &own.share()[..segments];

    let position = |query| {
        let segment = first_keys.partition_point(|&key| key <= query).checked_sub(1)?;
        let low = segment * stride;
        search(query, low, len.min(low + stride))
    };
    let blocks = queries.blocks::<BLOCK>(&me);
    blocks.map_into(POSITIONS, |query| position(query).map_or(MISSING, |at| at as u32));
}
