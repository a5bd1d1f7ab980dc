use itertools::iproduct;
use sim_harness::{Dpu, Memory};

use super::{call, caller_of};

const BASE: usize = 1024;
const ROOM: usize = 256;

fn pattern() -> [u8; ROOM] {
    std::array::from_fn(|index| (index * 7 + 1) as u8)
}

/// Each short length, and those around the ends of the loops' blocks.
fn lengths() -> impl Iterator<Item = usize> + Clone {
    (0..=17).chain([31, 32, 33, 39, 47, 64, 79, 100])
}

/// The result, and the memory afterwards.
fn run(dpu: &mut Dpu, mut memory: [u8; ROOM], args: [usize; 3]) -> (u32, [u8; ROOM]) {
    dpu.write(Memory::Wram, BASE as u32, &memory).unwrap();
    let [a, b, c] = args.map(|arg| arg as u32);
    let result = call(dpu, &[[a, b, c, 0, 0, 0]])[0][0];
    dpu.read(Memory::Wram, BASE as u32, &mut memory).unwrap();
    (result, memory)
}

#[test]
fn copies_at_every_alignment() {
    for (routine, sources) in [("memcpy", 128..136), ("memmove", 0..33)] {
        let mut dpu = caller_of(routine, 1);
        for (to, from, len) in iproduct!(16..24, sources, lengths()) {
            let mut wanted = pattern();
            wanted.copy_within(from..from + len, to);
            let found = run(&mut dpu, pattern(), [BASE + to, BASE + from, len]);
            assert_eq!(found, ((BASE + to) as u32, wanted), "{routine} {to} {from} {len}");
        }
    }
}

#[test]
fn fills_at_every_alignment() {
    let mut dpu = caller_of("memset", 1);
    for (to, len) in iproduct!(8..16, lengths()) {
        let mut wanted = pattern();
        wanted[to..to + len].fill(0xa5);
        assert_eq!(run(&mut dpu, pattern(), [BASE + to, 0x1a5, len]), ((BASE + to) as u32, wanted));
    }
}

#[test]
fn a_comparison_finds_the_first_difference() {
    let mut dpu = caller_of("memcmp", 1);
    for (a, b, len, at) in iproduct!([0, 1, 4], [128, 131, 132], lengths(), 0..20) {
        let mut memory = pattern();
        memory.copy_within(a..a + 100, b);
        // The next byte differs the other way, and would decide a comparison of whole words.
        (memory[a + at], memory[b + at], memory[a + at + 1], memory[b + at + 1]) = (200, 3, 0, 9);
        let (found, _) = run(&mut dpu, memory, [BASE + a, BASE + b, len]);
        assert_eq!(found, if at < len { 197 } else { 0 }, "{a} {b} {len} {at}");
    }
}
