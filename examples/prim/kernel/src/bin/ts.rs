//! TS: finds the window of a time series that is nearest to a query.

#![no_std]
#![no_main]

use dpu_rt::{mram::Buffer, prelude::*, sync::Phased};
use prim_kernels::TASKLETS;

const CAPACITY: usize = 4 << 20;
/// The windows that a tasklet takes at a time.
const WINDOWS: usize = 48;
/// The samples of the query that it takes at a time.
const SAMPLES: usize = 256;

#[derive(Clone, Copy, Plain)]
#[repr(C)]
struct Query {
    len: u32,
    mean: i32,
    deviation: i32,
}

/// The least is the nearest, and of those the first.
#[derive(Clone, Copy, Plain, PartialEq, Eq, PartialOrd, Ord)]
#[repr(C)]
struct Match {
    distance: i32,
    window: u32,
}

const NONE: Match = Match { distance: i32::MAX, window: u32::MAX };

#[mram]
static SERIES: [i32; CAPACITY];
/// The mean of each window.
#[mram]
static MEANS: [i32; CAPACITY];
/// The standard deviation of each window, at least 1.
#[mram]
static DEVIATIONS: [i32; CAPACITY];
#[mram]
static QUERY_SAMPLES: [i32; 1 << 20];
#[host]
static QUERY: Query;
#[host]
static WINDOW_COUNT: u32;
#[host]
static NEAREST: Match;

static MATCHES: Phased<Match, TASKLETS> = Phased::new([NONE; TASKLETS]);

/// Adds to each of `dots` the dot product of the query and a window, from window `first` on.
fn correlate(query: Mram<[i32]>, first: usize, dots: &mut [i32]) {
    let mut query_buffer = Buffer::<i32, SAMPLES>::new();
    let mut series_buffer = Buffer::<i32, { SAMPLES + WINDOWS }>::new();
    for block in query.all_blocks() {
        let query = block.load(&mut query_buffer);
        let series = SERIES.slice(first + block.start()..).slice(..query.len() + dots.len() - 1);
        for (dot, window) in dots.iter_mut().zip(series_buffer.load(series).windows(query.len())) {
            let products = window.iter().zip(&*query).map(|(s, q)| s.wrapping_mul(*q));
            *dot = products.fold(*dot, i32::wrapping_add);
        }
    }
}

#[entry(tasklets = TASKLETS)]
fn main(me: Tasklet) {
    let query = QUERY.get();
    let len = query.len as i32;
    let mut nearest = NONE;
    let mut buffers = (Buffer::<i32, WINDOWS>::new(), Buffer::<i32, WINDOWS>::new());
    for block in MEANS.slice(..WINDOW_COUNT.get() as usize).blocks(&me) {
        let dots = &mut [0; WINDOWS][..block.len()];
        correlate(QUERY_SAMPLES.slice(..query.len as usize), block.start(), dots);
        let means = block.load(&mut buffers.0);
        let deviations = block.of(DEVIATIONS).load(&mut buffers.1);
        for (index, window) in block.range().enumerate() {
            let centre = len.wrapping_mul(query.mean).wrapping_mul(means[index]);
            let scale = deviations[index] * query.deviation;
            let distance =
                len.wrapping_sub(dots[index].wrapping_sub(centre) / scale).wrapping_mul(2);
            nearest = nearest.min(Match { distance, window: window as u32 });
        }
    }
    let mut own = MATCHES.write(&me);
    own[0] = nearest;
    own.share_then(|matches| NEAREST.set(matches.iter().copied().fold(NONE, Match::min)));
}
