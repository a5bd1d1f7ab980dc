//! Seeded inputs.

use rand_xoshiro::{
    Xoshiro256StarStar,
    rand_core::{Rng, SeedableRng},
};

pub struct Random(Xoshiro256StarStar);

impl Random {
    pub fn new() -> Self {
        Self(Xoshiro256StarStar::seed_from_u64(1))
    }

    pub fn bits(&mut self) -> u64 {
        self.0.next_u64()
    }

    pub fn below(&mut self, end: usize) -> usize {
        (self.bits() % end as u64) as usize
    }

    pub fn bytes(&mut self, len: usize) -> Vec<u8> {
        (0..len).map(|_| self.bits() as u8).collect()
    }

    /// A signed number of up to `width` bits. All magnitudes are equally likely.
    pub fn integer(&mut self, width: usize) -> i64 {
        self.bits() as i64 >> (63 - self.below(width))
    }

    /// A number between -2 and 2, times a power of two from 1/64 to 64.
    pub fn moderate_float(&mut self) -> f64 {
        libm::scalbn(self.bits() as i64 as f64, self.below(13) as i32 - 6 - 62)
    }

    /// Bytes that compress: few letters, runs, and repeats at all distances.
    pub fn text(&mut self, len: usize) -> Vec<u8> {
        let mut text = vec![b' '];
        while text.len() < len {
            if self.below(8) == 0 {
                let (start, longest) = (self.below(text.len()), 1 << self.below(8));
                (0..self.below(longest) + 3).for_each(|index| text.push(text[start + index]));
            } else {
                let letters = 1 + self.below(40);
                text.push(b'a' + self.below(letters) as u8);
            }
        }
        text.truncate(len);
        text
    }
}
