//! Copies, fills and comparisons at any alignment; packed structs; unaligned accesses.

use core::hint::black_box;

#[repr(align(8))]
struct Buffer([u8; 64]);

/// A buffer, two offsets below 16 and a length up to 48, all from the seed.
fn setting(seed: u32) -> (Buffer, usize, usize, usize) {
    let mut noise = Noise(seed);
    let [from, to, length] = noise.words().map(|word| word as usize >> 8);
    (Buffer(noise.bytes()), from % 16, to % 16, length % 49)
}

pub fn copy(seed: u32) -> u32 {
    let (source, from, to, length) = setting(seed);
    let mut target = Buffer([0xee; 64]);
    target.0[to..][..length].copy_from_slice(&source.0[from..][..length]);
    digest(&target.0)
}

pub fn overlapping_copy(seed: u32) -> u32 {
    let (mut buffer, from, to, length) = setting(seed);
    buffer.0.copy_within(from..from + length, to);
    digest(&buffer.0)
}

pub fn fill(seed: u32) -> u32 {
    let (mut buffer, from, _, length) = setting(seed);
    buffer.0[from..][..length].fill(seed as u8);
    digest(&buffer.0)
}

pub fn compare(seed: u32) -> (bool, i8) {
    let (left, from, to, length) = setting(seed);
    let mut right = Buffer([0; 64]);
    right.0[to..][..length].copy_from_slice(&left.0[from..][..length]);
    right.0[left.0[0] as usize % 64] ^= left.0[1];
    let (left, right) = black_box((&left.0[from..][..length], &right.0[to..][..length]));
    (left == right, left.cmp(right) as i8)
}

pub fn constant_lengths(seed: u32) -> u32 {
    let (mut buffer, from, to, _) = setting(seed);
    let mut hash = 0;
    macro_rules! with_lengths {
        ($($length:literal)*) => {$(
            let is_equal = buffer.0[from..][..$length] == buffer.0[to..][..$length];
            buffer.0.copy_within(from..from + $length, to);
            buffer.0[from + 9..][..$length].fill(hash as u8);
            hash = mix(hash, digest(&buffer.0) ^ is_equal as u32);
        )*};
    }
    with_lengths!(1 2 3 4 7 8 13 16 33);
    hash
}

pub fn aligned_elements(seed: u32) -> u32 {
    fn shuffle<T: Copy + Default, const N: usize>(values: &mut [T; N], seed: u32) {
        let [from, to, length] = Noise(seed).words().map(|word| (word as usize >> 8) % (N / 2));
        values.copy_within(from..from + length, to);
        values.copy_within(1..6, 2);
        values[to..][..from / 2].fill(T::default());
    }
    let mut words = Noise(seed).words::<16>();
    let (mut halves, mut longs) = (words.map(|w| w as u16), words.map(|w| (w as u64) << 13));
    shuffle(&mut halves, seed);
    shuffle(&mut words, seed);
    shuffle(&mut longs, seed);
    (0..16).fold(0, |hash, i| mix64(mix(mix(hash, halves[i] as u32), words[i]), longs[i]))
}

pub fn unaligned_reads(seed: u32) -> ((i16, u32), u64, u128) {
    let (buffer, from, ..) = setting(seed);
    let at = buffer.0[from..].as_ptr();
    // SAFETY: at least 48 bytes follow.
    unsafe {
        let narrow = (at.cast::<i16>().read_unaligned(), at.add(2).cast::<u32>().read_unaligned());
        (
            narrow,
            at.add(6).cast::<u64>().read_unaligned(),
            at.add(14).cast::<u128>().read_unaligned(),
        )
    }
}

pub fn unaligned_writes(seed: u32, value: u128) -> u32 {
    let (mut buffer, from, ..) = setting(seed);
    let bytes = &mut buffer.0[from..];
    bytes[..2].copy_from_slice(&(value as u16).to_le_bytes());
    bytes[3..7].copy_from_slice(&(value as u32).to_be_bytes());
    bytes[8..16].copy_from_slice(&(value as u64).to_le_bytes());
    bytes[17..33].copy_from_slice(&value.to_be_bytes());
    digest(&buffer.0)
}

macro_rules! packed_case {
    ($alignment:literal, $a:ident, $index:ident) => {{
        #[repr(C, packed($alignment))]
        #[derive(Clone, Copy)]
        struct Packed {
            byte: u8,
            long: u64,
            half: i16,
            word: u32,
        }
        let first = Packed { byte: $index, long: $a, half: $a as i16, word: ($a >> 9) as u32 };
        let mut all = [first; 4];
        let chosen = &mut black_box(&mut all)[$index as usize % 4];
        chosen.long = chosen.long.wrapping_add(chosen.half as u64);
        chosen.half >>= 3;
        chosen.word ^= chosen.byte as u32;
        black_box(&all)
            .iter()
            .fold(0, |hash, p| mix(mix(mix64(hash, p.long), p.half as u32), p.word))
    }};
}

pub fn packed_to_bytes(a: u64, index: u8) -> u32 {
    packed_case!(1, a, index)
}

pub fn packed_to_halves(a: u64, index: u8) -> u32 {
    packed_case!(2, a, index)
}

pub fn packed_to_words(a: u64, index: u8) -> u32 {
    packed_case!(4, a, index)
}

pub fn large_frame(seed: u32, index: u16) -> (u32, u64) {
    let (mut words, mut longs) = ([0u32; 700], [1u64; 300]);
    words[index as usize % 700] = seed;
    longs[index as usize % 300] = (seed as u64) << 7;
    let (words, longs) = black_box((&words, &longs));
    (words[699] ^ words[index as usize % 700], longs[299] + longs[index as usize % 300])
}

pub fn pointer_arithmetic(i: u8, j: u8) -> (i32, bool) {
    let triples = [[0u32; 3]; 16];
    let [a, b] = [i, j].map(|index| black_box(&raw const triples[index as usize % 16]));
    // SAFETY: both point into one array.
    (unsafe { a.offset_from(b) } as i32, a < b)
}

pub fn volatile_accesses(a: u64) -> (i8, u16, u64) {
    let mut cells = (0i8, 0u16, 0u64);
    // SAFETY: the pointers are to a local's fields.
    unsafe {
        (&raw mut cells.0).write_volatile(a as i8);
        (&raw mut cells.1).write_volatile(a as u16);
        (&raw mut cells.2).write_volatile(a);
        (&raw const cells).read_volatile()
    }
}
