//! Loops that are unrolled only once their exits, steps or pointers have been looked into.

use core::hint::black_box;

#[repr(align(8))]
struct Aligned<T>(T);

#[inline(never)]
fn scramble(words: &mut [u32], mut state: u32) {
    for word in words {
        state = (state ^ state >> 7).wrapping_add(0x9e37_79b9).rotate_left(11);
        *word = black_box(state);
    }
}

#[inline(never)]
fn digest(words: &[u32]) -> u32 {
    words.iter().fold(0, |sum, &word| black_box(sum.rotate_left(5) ^ word))
}

pub fn either_end_of_take(seed: u32, count: u8, len: u8) -> u32 {
    let mut words = [0; 40];
    scramble(&mut words, seed);
    for word in words[..usize::from(len % 41)].iter_mut().take(usize::from(count % 50)) {
        *word = word.wrapping_add(seed);
    }
    digest(&words)
}

pub fn inclusive_indices(seed: u32, first: u8, last: u8) -> u32 {
    let mut words = [0; 40];
    scramble(&mut words, seed);
    for index in usize::from(first % 8)..=usize::from(last % 40) {
        words[index] ^= seed;
    }
    digest(&words)
}

/// The last index may be the type's largest value.
pub fn inclusive_up_to_any_end(last: u32, len: u8) -> (u32, u32) {
    let (len, mix) = (len % 64, |sum: u32, index: u32| sum.rotate_left(3) ^ index);
    let (mut unsigned, mut signed) = (0, 0);
    for index in last.wrapping_sub(len.into())..=last {
        unsigned = mix(unsigned, index);
    }
    for index in (last as i32).wrapping_sub(len.into())..=last as i32 {
        signed = mix(signed, index as u32);
    }
    (unsigned, signed)
}

/// Each slice is aligned in half of the cases.
pub fn byte_products_at_any_address(seed: u32, len: u8) -> i32 {
    let mut bytes = Aligned([0i8; 96]);
    for (index, byte) in (0..).zip(&mut bytes.0) {
        *byte = black_box(seed.rotate_left(index) as u8 ^ index as u8) as i8;
    }
    let start = |bits: u32| if bits & 8 == 0 { 0 } else { bits as usize % 8 };
    let a = black_box(&bytes.0[start(seed)..][..usize::from(len % 41)]);
    let b = black_box(&bytes.0[48 + start(seed >> 4)..]);
    a.iter().zip(b).map(|(&a, &b)| i32::from(a) * i32::from(b)).sum()
}

/// The loop changes the word that it reads.
pub fn volatile_operand(seed: u32, len: u8) -> u32 {
    let mut words = [0u32; 40];
    scramble(&mut words, seed);
    let first = words.as_mut_ptr();
    for index in 0..usize::from(len % 41) {
        // SAFETY: both are elements of `words`.
        unsafe {
            *first.add(index) = (*first.add(index)).wrapping_add(first.add(5).read_volatile())
        };
    }
    digest(&words)
}
