//! Shifts and rotations.

use super::{Int, Legalizer};
use crate::ir::BinaryOp::{self, *};
use crate::ir::{Comparison, Op, Operand, Operands};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shift {
    Left,
    Right,
    RightSigned,
}

impl Legalizer<'_> {
    /// `count` is less than the width.
    pub fn shift(&mut self, shift: Shift, x: &Int, count: Operand) -> Int {
        let signed = shift == Shift::RightSigned;
        let mut words = self.widen(x, signed).words;
        let fill =
            if signed { self.b.binary(Sar, words[words.len() - 1], 31) } else { Operand::ZERO };

        // With the words reversed, a left shift moves them the way a right shift does.
        let (within, across): (BinaryOp, BinaryOp) =
            if shift == Shift::Left { (Shl, ShlOut) } else { (Shr, ShrOut) };
        if shift == Shift::Left {
            words.reverse();
        }
        let shifted = |(i, &word): (usize, &Operand)| match words.get(i + 1) {
            Some(&next) => {
                let (kept, incoming) =
                    (self.b.binary(within, word, count), self.b.binary(across, next, count));
                self.b.binary(Or, kept, incoming)
            }
            None => self.b.binary(if signed { Sar } else { within }, word, count),
        };
        words = words.iter().enumerate().map(shifted).collect();

        for distance in (0..).map(|bit| 1 << bit).take_while(|&distance| distance < x.words.len()) {
            let bit = self.b.binary(And, count, 32 * distance as u32);
            let moves = self.b.compare(Comparison::Ne, bit, 0);
            let moved = |i: usize| {
                self.b.select(moves, words.get(i + distance).copied().unwrap_or(fill), words[i])
            };
            words = (0..words.len()).map(moved).collect::<Operands>();
        }
        if shift == Shift::Left {
            words.reverse();
        }
        if shift == Shift::Right {
            Int { bits: x.bits, words }
        } else {
            self.truncated(x.bits, &words)
        }
    }

    /// Shifts `high` and `low` as one, by `count` modulo their width, and keeps the half that the
    /// shift moves towards.
    pub fn funnel_shift(&mut self, left: bool, high: &Int, low: &Int, count: &Int) -> Int {
        let bits = high.bits;
        if bits == 32 && high == low {
            return Int::word(self.b.binary(if left { Rol } else { Ror }, high.low(), count.low()));
        }
        // Each word of the count weighs 2^32 times the one below, modulo the width.
        let weight = ((1u64 << 32) % u64::from(bits)) as u32;
        let count = count.words.iter().rev().fold(Operand::ZERO, |above, &word| {
            let (above, word) = (self.b.binary(Mul, above, weight), self.modulo(word, bits));
            let sum = self.b.binary(Add, above, word);
            self.modulo(sum, bits)
        });
        let both = self.concatenate(&[low.clone(), high.clone()]);
        let shifted = self.shift(if left { Shift::Left } else { Shift::Right }, &both, count);
        self.extract(&shifted, if left { bits } else { 0 }, bits)
    }

    fn modulo(&mut self, word: Operand, modulus: u32) -> Operand {
        self.b.emit(Op::DivRem { signed: false }, &[word, modulus.into()])[1]
    }
}
