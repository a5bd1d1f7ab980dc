//! Runs each routine on the simulator, without linking, and compares it with this machine's arithmetic.
//!
//! `ROUTINE_CASES=1000000 cargo test -p dpu-link --lib routines` tries so many operands on each.

mod floats;
mod integers;
mod memory;

use std::collections::BTreeMap;
use std::fmt::Debug;

use dpu_isa::Chip;
use sim_harness::{Dpu, Image, Memory, Outcome};

use super::ROUTINES;
use crate::compile::assemble_own;

/// The words of `r0` to `r5`.
type Registers = [u32; 6];

/// How many calls one launch makes. Their registers lie in WRAM from address 0.
const BATCH: usize = 1000;

/// Calls `routine` with each row of registers, and writes them back. The last row comes first.
const DRIVER: &str = "
    move r20, LAST
1:  lw r0, r20, 0;  lw r1, r20, 4;  lw r2, r20, 8;  lw r3, r20, 12;  lw r4, r20, 16;  lw r5, r20, 20
    call r23, routine
    sw r20, 0, r0;  sw r20, 4, r1;  sw r20, 8, r2;  sw r20, 12, r3
    add r20, r20, -24, pl, 1b
    jump end";

/// A DPU with all the routines, which calls one of them `rows` times in a launch.
fn caller_of(routine: &str, rows: usize) -> Dpu {
    let len = |text| assemble_own(text, 0, &|_| Some(0)).len() as i32;
    let (mut starts, mut end) = (BTreeMap::new(), len(DRIVER));
    for (&name, routine) in &*ROUTINES {
        starts.insert(name, end);
        end += len(routine.text);
    }
    let last = (size_of::<Registers>() * (rows - 1)) as i32;
    starts.extend([("routine", starts[routine]), ("end", end), ("LAST", last)]);
    let mut code = Vec::new();
    let texts = ROUTINES.values().map(|routine| routine.text);
    for text in [DRIVER].into_iter().chain(texts).chain(["stop; nop"]) {
        code.extend(assemble_own(text, code.len() as u32, &|name| starts.get(name).copied()));
    }
    Dpu::new(&Image::from_instructions(Chip::V1A, &code).unwrap(), 1)
}

fn call(dpu: &mut Dpu, rows: &[Registers]) -> Vec<Registers> {
    let mut bytes: Vec<u8> = rows.as_flattened().iter().flat_map(|w| w.to_le_bytes()).collect();
    dpu.write(Memory::Wram, 0, &bytes).unwrap();
    assert_eq!(dpu.launch(1 << 26).outcome, Outcome::Finished);
    dpu.read(Memory::Wram, 0, &mut bytes).unwrap();
    let words: Vec<_> = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
    words.as_chunks().0.to_vec()
}

/// What travels in registers.
trait Words: Copy + Debug {
    /// In the order of the calling convention. All NaNs have one spelling if they are `results`.
    fn words(self, results: bool) -> Vec<u32>;
}

macro_rules! words {
    ($($type:ty: |$x:ident, $results:pat_param| $words:expr;)*) => {$(
        impl Words for $type {
            fn words(self, $results: bool) -> Vec<u32> {
                let $x = self;
                $words
            }
        }
    )*};
}

words! {
    u32: |x, _| vec![x];
    i32: |x, _| vec![x as u32];
    u64: |x, _| vec![(x >> 32) as u32, x as u32];
    i64: |x, results| (x as u64).words(results);
    f32: |x, results| vec![if results && x.is_nan() { 0x7fc0_0000 } else { x.to_bits() }];
    f64: |x, results| if results && x.is_nan() { 0x7ff8 << 48 } else { x.to_bits() }.words(results);
    Registers: |x, _| x.into();
}

impl<A: Words, B: Words> Words for (A, B) {
    fn words(self, results: bool) -> Vec<u32> {
        [self.0.words(results), self.1.words(results)].concat()
    }
}

/// Compares `routine` with `expected`, on the arguments that `draw` makes.
fn check<A: Words, R: Words>(
    routine: &str,
    mut draw: impl FnMut(&mut Random) -> A,
    expected: impl Fn(A) -> R,
) {
    let cases = std::env::var("ROUTINE_CASES").map_or(20_000, |text| text.parse().unwrap());
    let (mut dpu, mut random) = (caller_of(routine, BATCH), Random(1));
    for _ in 0..usize::div_ceil(cases, BATCH) {
        let arguments: Vec<A> = (0..BATCH).map(|_| draw(&mut random)).collect();
        let row = |arguments: &A| {
            let words = arguments.words(false);
            std::array::from_fn(|index| words.get(index).copied().unwrap_or(0xdead_beef))
        };
        let rows: Vec<_> = arguments.iter().map(row).collect();
        for ((&arguments, row), found) in arguments.iter().zip(&rows).zip(call(&mut dpu, &rows)) {
            let wanted = expected(arguments).words(true);
            let found = &found[..wanted.len()];
            assert!(found == wanted, "{routine}({row:x?}) is {found:x?}, not {wanted:x?}");
        }
    }
}

/// SplitMix64.
struct Random(u64);

impl Random {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ z >> 31
    }

    fn below(&mut self, limit: u32) -> u32 {
        (self.next() % u64::from(limit)) as u32
    }

    /// So many bits, often in the long runs that make carries, ties and cancellation.
    fn pattern(&mut self, bits: u32) -> u64 {
        let mut ones = || !u64::MAX.unbounded_shl(self.below(bits + 1));
        let runs = [ones(), ones(), ones()];
        let pattern = match self.below(8) {
            0 => 0,
            1 => runs[0] ^ runs[1],
            2 => runs[0] ^ runs[1] ^ runs[2],
            3 => self.next() & !runs[0],
            4 => self.next() & !runs[0] | 1 << self.below(bits),
            _ => self.next(),
        };
        (if self.below(4) == 0 { !pattern } else { pattern }) & u64::MAX >> (64 - bits)
    }

    /// A number of any magnitude.
    fn integer(&mut self, bits: u32) -> u64 {
        let width = if self.below(3) == 0 { bits } else { 1 + self.below(bits) };
        self.pattern(width)
    }

    fn word(&mut self) -> u32 {
        self.integer(32) as u32
    }

    fn signed(&mut self, bits: u32) -> i64 {
        (self.integer(bits) as i64).wrapping_mul(if self.below(2) == 0 { 1 } else { -1 })
    }
}
