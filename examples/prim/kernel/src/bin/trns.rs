//! TRNS: transposes a strip of a matrix in place. The strip is a column of tiles. One launch
//! transposes each tile, and another moves the tiles' new rows, the pieces, to where they belong.

#![no_std]
#![no_main]

use core::mem;

use dpu_rt::prelude::*;
use prim_kernels::TASKLETS;

const LARGEST_TILE: usize = 128;
/// A lock is quick if it has one of the 56 atomic bits.
const LOCKS: usize = 32;
const MOST_PIECES: usize = 192 << 10;
const BITS: usize = u32::BITS as usize;

#[derive(Clone, Copy, Plain)]
#[repr(C)]
struct Shape {
    tiles: u32,
    tile_rows: u32,
    tile_columns: u32,
}

#[mram]
static STRIP: [i64; 7 << 20];
#[host]
static SHAPE: Shape;
/// 0 to transpose the tiles, 1 to move the pieces.
#[host]
static STEP: u32;

/// A bit for each piece that has been read from its old place. Neighbours have different locks.
static TAKEN: [Mutex<[u32; MOST_PIECES / LOCKS / BITS]>; LOCKS] = [const { Mutex::new([0; _]) }; _];

fn transpose_tiles(me: &Tasklet, tiles: usize, rows: usize, columns: usize) {
    let mut buffers = [const { DmaBuf::<i64, LARGEST_TILE>::zeroed() }; 2];
    let len = rows * columns;
    let [tile, transposed] = buffers.each_mut().map(|buffer| &mut buffer[..len]);
    for start in (me.id()..tiles).step_by(TASKLETS).map(|index| index * len) {
        STRIP.read(start, tile);
        for (column, line) in transposed.chunks_mut(rows).enumerate() {
            for (to, row) in line.iter_mut().zip(tile.chunks_exact(columns)) {
                *to = row[column];
            }
        }
        STRIP.write(start, transposed);
    }
}

/// Reads a piece, unless a tasklet has done so. Either way, its place may then be overwritten.
fn take(piece: usize, into: &mut [i64]) -> bool {
    let mut taken = TAKEN[piece % LOCKS].lock();
    let (word, bit) = (&mut taken[piece / LOCKS / BITS], 1 << (piece / LOCKS % BITS));
    let is_first = *word & bit == 0;
    if is_first {
        *word |= bit;
        STRIP.read(piece * into.len(), into);
    }
    is_first
}

/// Follows the cycles of the permutation. Tasklets that start on one cycle each do a stretch of it.
fn move_pieces(me: &Tasklet, tiles: usize, len: usize, columns: usize) {
    let pieces = tiles * columns;
    for lock in (me.id()..LOCKS).step_by(TASKLETS) {
        TAKEN[lock].lock()[..pieces.div_ceil(LOCKS * BITS)].fill(0);
    }
    barrier();

    let mut buffers = [const { DmaBuf::<i64, LARGEST_TILE>::zeroed() }; 2];
    let [mut carried, mut displaced] = buffers.each_mut().map(|buffer| &mut buffer[..len]);
    for mut place in (me.id()..pieces).step_by(TASKLETS) {
        let mut is_carrying = take(place, carried);
        while is_carrying {
            place = place % columns * tiles + place / columns;
            is_carrying = take(place, displaced);
            STRIP.write(place * len, carried);
            mem::swap(&mut carried, &mut displaced);
        }
    }
}

#[entry(tasklets = TASKLETS)]
fn main(me: Tasklet) {
    let Shape { tiles, tile_rows, tile_columns } = SHAPE.get();
    let [tiles, rows, columns] = [tiles, tile_rows, tile_columns].map(|count| count as usize);
    if STEP.get() == 0 {
        transpose_tiles(&me, tiles, rows, columns);
    } else {
        move_pieces(&me, tiles, rows, columns);
    }
}
