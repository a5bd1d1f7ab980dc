//! NW: fills blocks of a Needleman-Wunsch score matrix. Each tasklet goes down a strip of columns,
//! one band of rows behind the tasklet on its left, so that together they form a diagonal
//! wavefront.

#![no_std]
#![no_main]

use dpu_rt::{mram::Buffer, prelude::*, sync::Handshake};
use prim_kernels::TASKLETS;

/// The rows and the columns of a block.
const SIDE: usize = 512;
const STRIP: usize = SIDE / TASKLETS;
const BAND: usize = 4;
const MOST_BLOCKS: usize = 30;

/// The substitution score of each cell: the rows of one block after those of another.
#[mram]
static SUBSTITUTIONS: [[i32; SIDE]; MOST_BLOCKS * SIDE];
#[mram]
static SCORES: [[i32; SIDE]; MOST_BLOCKS * SIDE];
/// The row of scores above each block.
#[mram]
static TOPS: [[i32; SIDE]; MOST_BLOCKS];
/// The column of scores to its left.
#[mram]
static LEFTS: [[i32; SIDE]; MOST_BLOCKS];
/// The score where those two meet.
#[host]
static CORNERS: [i32; MOST_BLOCKS];
#[host]
static BLOCKS: u32;
#[host]
static PENALTY: i32;

/// Passes the last column of a band to the next strip.
static EDGE: Handshake<[i32; BAND]> = Handshake::new();

/// Replaces a row of scores with the one below it. `diagonal` and `left` precede those two rows.
fn advance(scores: &mut [i32], substitutions: &[i32], mut diagonal: i32, mut left: i32) -> i32 {
    let penalty = PENALTY.get();
    for (score, substitution) in scores.iter_mut().zip(substitutions) {
        let above = *score;
        left = (diagonal + substitution).max(above.max(left) - penalty);
        (*score, diagonal) = (left, above);
    }
    left
}

fn fill_strip(me: &Tasklet, block: usize) {
    let column = me.id() * STRIP;
    let mut buffers = (Buffer::<i32, STRIP>::new(), Buffer::<i32, STRIP>::new());
    let scores = buffers.0.load(TOPS.at(block).slice(column..column + STRIP));
    let mut diagonal = match column {
        0 => CORNERS.at(block).get(),
        _ => TOPS.at(block).at(column - 1).get(),
    };
    for band in (0..SIDE).step_by(BAND) {
        let mut edge = [0; BAND];
        match me.id() {
            0 => LEFTS.at(block).read(band, &mut edge),
            id => edge = EDGE.wait_for(id - 1),
        }
        for (row, edge) in (block * SIDE + band..).zip(&mut edge) {
            let substitutions = buffers.1.load(SUBSTITUTIONS.at(row).slice(column..column + STRIP));
            (*edge, diagonal) = (advance(scores, substitutions, diagonal, *edge), *edge);
            SCORES.at(row).write(column, scores);
        }
        if me.id() + 1 < TASKLETS {
            EDGE.notify(edge);
        }
    }
}

#[entry(tasklets = TASKLETS)]
fn main(me: Tasklet) {
    for block in 0..BLOCKS.get() as usize {
        fill_strip(&me, block);
    }
}
