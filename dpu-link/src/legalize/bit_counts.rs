//! Counting and reordering bits.

use super::{Int, Legalizer};
use crate::ir::BinaryOp::*;
use crate::ir::{Comparison, Operand, Operands, UnaryOp};

impl Legalizer<'_> {
    pub fn count_ones(&mut self, x: &Int) -> Int {
        let total = x.words.iter().fold(Operand::ZERO, |total, &word| {
            let ones = self.b.unary(UnaryOp::CountOnes, word);
            self.b.binary(Add, total, ones)
        });
        self.truncated(x.bits, &[total])
    }

    pub fn leading_zeros(&mut self, x: &Int) -> Int {
        let counts = x.words.iter().enumerate().map(|(i, &word)| {
            let zeros = self.b.unary(UnaryOp::LeadingZeros, word);
            (word, self.b.binary(Add, zeros, x.bits.wrapping_sub(32 * (i as u32 + 1))))
        });
        let counts: Vec<_> = counts.collect();
        self.last_of_nonzero_words(x.bits, &counts)
    }

    pub fn trailing_zeros(&mut self, x: &Int) -> Int {
        let counts = x.words.iter().enumerate().rev().map(|(i, &word)| {
            let start = 32 * i as u32;
            let ended = self.b.binary(Or, word, 1u32.unbounded_shl(x.bits - start));
            let (below, inverted) =
                (self.b.binary(Sub, ended, 1), self.b.binary(Xor, ended, u32::MAX));
            let trailing = self.b.binary(And, inverted, below);
            let zeros = self.b.unary(UnaryOp::CountOnes, trailing);
            (word, self.b.binary(Add, zeros, start))
        });
        let counts: Vec<_> = counts.collect();
        self.last_of_nonzero_words(x.bits, &counts)
    }

    /// The count beside the last word that is not 0, or else the first count.
    fn last_of_nonzero_words(&mut self, bits: u32, counts: &[(Operand, Operand)]) -> Int {
        let count = counts[1..].iter().fold(counts[0].1, |otherwise, &(word, count)| {
            let nonzero = self.b.compare(Comparison::Ne, word, 0);
            self.b.select(nonzero, count, otherwise)
        });
        self.truncated(bits, &[count])
    }

    pub fn swap_bytes(&mut self, x: &Int) -> Int {
        if x.bits == 16 {
            return Int { bits: 16, ..Int::word(self.swap_groups(x.low(), 8, 0xff)) };
        }
        self.reversed(x, &[])
    }

    pub fn reverse_bits(&mut self, x: &Int) -> Int {
        self.reversed(x, &[(4, 0x0f0f_0f0f), (2, 0x3333_3333), (1, 0x5555_5555)])
    }

    /// Reverses the bytes, and then swaps each size of group within them.
    fn reversed(&mut self, x: &Int, groups: &[(u32, u32)]) -> Int {
        let reverse = |&word| {
            let (right, left) = (self.b.binary(Ror, word, 8), self.b.binary(Rol, word, 8));
            let (odd, even) =
                (self.b.binary(And, right, 0xff00_ff00), self.b.binary(And, left, 0x00ff_00ff));
            let swapped = self.b.binary(Or, odd, even);
            groups.iter().fold(swapped, |word, &(size, mask)| self.swap_groups(word, size, mask))
        };
        let words: Operands = x.words.iter().rev().map(reverse).collect();
        self.extract(&Int { bits: x.bits + x.padding(), words }, x.padding(), x.bits)
    }

    /// Exchanges the bits of `mask` with those `size` places above them.
    fn swap_groups(&mut self, word: Operand, size: u32, mask: u32) -> Operand {
        let (lower, lowered) = (self.b.binary(And, word, mask), self.b.binary(Shr, word, size));
        let (raised, upper) = (self.b.binary(Shl, lower, size), self.b.binary(And, lowered, mask));
        self.b.binary(Or, upper, raised)
    }
}
