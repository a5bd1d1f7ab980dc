//! BFS: one level of a breadth-first search. Sets of nodes are bitmaps of the whole graph; this DPU
//! has the edges and levels of the nodes in some of their words.

#![no_std]
#![no_main]

use core::{
    iter,
    ops::Range,
    sync::atomic::{AtomicU32, Ordering::Relaxed},
};

use dpu_rt::{
    mram::{Buffer, Cache, Reader},
    prelude::*,
};
use prim_kernels::TASKLETS;

const BITS: usize = u32::BITS as usize;
const MOST_WORDS: usize = 1 << 18;
const MOST_OWN_NODES: usize = 2 << 20;
/// The words of a bitmap that WRAM holds. A larger graph takes a pass for each such window.
const WINDOW: usize = 8192;
const BLOCK: usize = 64;

/// Where each own node's neighbours start among the whole graph's, and where the last one's end.
#[mram]
static OFFSETS: [u32; MOST_OWN_NODES + 2];
#[mram]
static NEIGHBOURS: [u32; 10 << 20];
#[mram]
static LEVELS: [u32; MOST_OWN_NODES];
#[mram]
static VISITED: [u32; MOST_WORDS];
/// The nodes of this level.
#[mram]
static FRONTIER: [u32; MOST_WORDS];
/// The nodes of the next level that this DPU's edges reach.
#[mram]
static FOUND: [u32; MOST_WORDS];
#[host]
static WORDS: u32;
#[host]
static FIRST_OWN_WORD: u32;
#[host]
static OWN_WORDS: u32;
#[host]
static LEVEL: u32;

/// The nodes of the window that are visited or have just been found.
static SEEN: [AtomicU32; WINDOW] = [const { AtomicU32::new(0) }; WINDOW];

fn set_bits(mut word: u32) -> impl Iterator<Item = usize> {
    iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize)?;
        word &= word - 1;
        Some(bit)
    })
}

/// This tasklet's words of the frontier that are not empty, each with its first node among the own.
fn own_frontier(me: &Tasklet) -> impl Iterator<Item = (usize, u32)> {
    let own = FRONTIER.slice(FIRST_OWN_WORD.get() as usize..).slice(..OWN_WORDS.get() as usize);
    let words = (me.id()..own.len()).step_by(TASKLETS);
    words.map(move |word| (word * BITS, own.at(word).get())).filter(|&(_, nodes)| nodes != 0)
}

fn record_levels(me: &Tasklet) {
    let mut buffer = Buffer::<u32, BITS>::new();
    for (first, nodes) in own_frontier(me) {
        let levels = buffer.load(LEVELS.slice(first..first + BITS));
        set_bits(nodes).for_each(|node| levels[node] = LEVEL.get());
        LEVELS.write(first, levels);
    }
}

/// Adds the frontier to the visited nodes, and starts `SEEN` as those.
fn open_window(me: &Tasklet, window: Range<usize>) {
    let mut buffers = (Buffer::<u32, BLOCK>::new(), Buffer::<u32, BLOCK>::new());
    for block in VISITED.slice(window.clone()).blocks(me) {
        let visited = block.load(&mut buffers.0);
        let frontier = block.of(FRONTIER.slice(window.clone())).load(&mut buffers.1);
        for ((visited, new), seen) in visited.iter_mut().zip(frontier).zip(&SEEN[block.range()]) {
            *visited |= *new;
            seen.store(*visited, Relaxed);
        }
        block.store(visited);
    }
}

/// Adds to `SEEN` the frontier's neighbours that lie in the window.
fn follow_edges(me: &Tasklet, first_word: usize) {
    let first_edge = OFFSETS.at(0).get();
    let mut buffer = Buffer::<u32, { BITS + 2 }>::new();
    let mut cache = Cache::<256>::new();
    let mut neighbours = Reader::new(NEIGHBOURS.as_slice(), &mut cache);
    for (first, nodes) in own_frontier(me) {
        let offsets = buffer.load(OFFSETS.slice(first..=first + BITS));
        for node in set_bits(nodes) {
            neighbours.seek((offsets[node] - first_edge) as usize);
            for neighbour in neighbours.by_ref().take((offsets[node + 1] - offsets[node]) as usize)
            {
                let word = (neighbour as usize / BITS).wrapping_sub(first_word);
                let bit = 1 << (neighbour % u32::BITS);
                // Most neighbours have been seen, and a load takes no lock.
                if let Some(seen) = SEEN.get(word)
                    && seen.load(Relaxed) & bit == 0
                {
                    seen.fetch_or(bit, Relaxed);
                }
            }
        }
    }
}

/// Writes out what `SEEN` has gained.
fn close_window(me: &Tasklet, window: Range<usize>) {
    let mut buffer = Buffer::<u32, BLOCK>::new();
    for block in VISITED.slice(window.clone()).blocks(me) {
        let words = block.load(&mut buffer);
        for (word, seen) in words.iter_mut().zip(&SEEN[block.range()]) {
            *word ^= seen.load(Relaxed);
        }
        block.of(FOUND.slice(window.clone())).store(words);
    }
}

#[entry(tasklets = TASKLETS)]
fn main(me: Tasklet) {
    record_levels(&me);
    let words = WORDS.get() as usize;
    for start in (0..words).step_by(WINDOW) {
        let window = start..words.min(start + WINDOW);
        open_window(&me, window.clone());
        barrier();
        follow_edges(&me, start);
        barrier();
        close_window(&me, window);
    }
}
