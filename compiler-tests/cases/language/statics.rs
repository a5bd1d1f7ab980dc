//! Statics that point at statics and functions, and state that lasts from call to call.

use core::{
    hint::black_box,
    sync::atomic::{AtomicI8, AtomicU16, AtomicU32, AtomicU64, Ordering::SeqCst},
};

struct Node {
    name: &'static str,
    weights: &'static [i16],
    action: fn(u32) -> u32,
    next: &'static Node,
}

static WEIGHTS: [i16; 6] = [-1, 2, -300, 4000, i16::MIN, 6];
static FIRST: Node =
    Node { name: "first", weights: &WEIGHTS, action: u32::swap_bytes, next: &SECOND };
static SECOND: Node =
    Node { name: "", weights: WEIGHTS.split_at(4).1, action: |x| !x, next: &THIRD };
static THIRD: Node = Node { name: "third", weights: &[], action: u32::count_ones, next: &FIRST };

pub fn ring_of_statics(steps: u8, mut hash: u32) -> u32 {
    let mut node = black_box(&FIRST);
    for _ in 0..steps % 8 {
        hash = mix((node.action)(hash), digest(node.name.as_bytes()));
        hash = node.weights.iter().fold(hash, |hash, &weight| mix(hash, weight as u32));
        node = node.next;
    }
    hash
}

pub fn static_trait_objects(index: u8) -> u32 {
    static SOURCES: [&(dyn AsRef<[u8]> + Sync); 3] = [&"text", &[1u8, 2, 3], b"bytes"];
    digest(SOURCES[index as usize % 3].as_ref())
}

pub fn pointer_in_a_packed_static(index: u8) -> (u8, i16) {
    #[repr(C, packed)]
    struct Entry(u8, &'static i16);
    static ENTRIES: [Entry; 2] = [Entry(1, &WEIGHTS[2]), Entry(2, &WEIGHTS[5])];
    let entry = &black_box(&ENTRIES)[index as usize % 2];
    (entry.0, *{ entry.1 })
}

pub fn constant_tables(index: u8) -> (u128, f64, i8) {
    static WIDE: [u128; 3] = [1, u128::MAX / 7, 1 << 100];
    static FLOATS: [f64; 3] = [0.1, -0.0, f64::MAX];
    static GRID: [[i8; 3]; 2] = [[-1, 2, -3], [4, -5, 6]];
    let index = index as usize;
    (WIDE[index % 3], FLOATS[index % 3], GRID[index % 2][index % 3])
}

pub fn state_between_calls(a: u32) -> (u64, u32) {
    static mut TOTAL: u64 = 5;
    static mut RECENT: [u8; 7] = [0; 7];
    // SAFETY: there is one thread.
    let (total, recent) = unsafe { (&mut *&raw mut TOTAL, &mut *&raw mut RECENT) };
    *total += a as u64;
    recent[a as usize % 7] ^= *total as u8;
    (*total, digest(recent))
}

macro_rules! atomic_case {
    ($atomic:ty, $a:ident, $b:ident) => {{
        static CELLS: [$atomic; 3] = [const { <$atomic>::new(3) }; 3];
        let cell = &CELLS[$b as u8 as usize % 3];
        let seen = [
            cell.fetch_add($a, SeqCst),
            cell.fetch_max($b, SeqCst),
            cell.fetch_nand($a, SeqCst),
            cell.fetch_xor($b, SeqCst),
            cell.fetch_min($a, SeqCst),
            cell.compare_exchange($a, $b, SeqCst, SeqCst).unwrap_or_else(|old| !old),
            cell.fetch_sub($b, SeqCst),
            cell.fetch_or($a, SeqCst),
            cell.fetch_and($b, SeqCst),
            cell.swap($a, SeqCst),
            CELLS[0].load(SeqCst),
        ];
        CELLS[1].store($b, SeqCst);
        seen.into_iter().fold(0, |hash, value| mix64(hash, value as u64))
    }};
}

pub fn atomic_bytes(a: i8, b: i8) -> u32 {
    atomic_case!(AtomicI8, a, b)
}

pub fn atomic_halves(a: u16, b: u16) -> u32 {
    atomic_case!(AtomicU16, a, b)
}

pub fn atomic_words(a: u32, b: u32) -> u32 {
    atomic_case!(AtomicU32, a, b)
}

pub fn atomic_pairs(a: u64, b: u64) -> u32 {
    atomic_case!(AtomicU64, a, b)
}
