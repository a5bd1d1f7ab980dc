//! Expresses LLVM's types and operations in 32-bit words.
//!
//! A scalar of any width is an [`Int`], floats and pointers included. Its unused top bits are
//! always zero, even for poison: the optimiser later drops the masks that nothing depends on.

mod arithmetic;
mod bit_counts;
mod call;
mod float;
mod memory;
mod multiply;
mod shift;
mod switch;

pub use arithmetic::Arithmetic;
pub use call::signature;
pub use memory::Transfer;
pub use shift::Shift;

use crate::ir::{BinaryOp, Builder, Op, Operand, Operands, Program, UnaryOp, low_mask};

/// Why something cannot be compiled, as a phrase for an error message.
pub type Refusal = String;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Int {
    pub bits: u32,
    /// Lowest first.
    pub words: Operands,
}

pub fn word_count(bits: u32) -> usize {
    bits.div_ceil(32) as usize
}

impl Int {
    pub fn word(word: impl Into<Operand>) -> Self {
        Self { bits: 32, words: [word.into()][..].into() }
    }

    /// A value that is known to be 0 or 1.
    pub fn flag(flag: Operand) -> Self {
        Self { bits: 1, ..Self::word(flag) }
    }

    /// The constant whose word number `i` is `word(i)`.
    pub fn from_fn(bits: u32, word: impl Fn(usize) -> u32) -> Self {
        let words =
            (0..word_count(bits)).map(|i| Operand::Const(word(i) & low_mask(bits - 32 * i as u32)));
        Self { bits, words: words.collect() }
    }

    pub fn constant(bits: u32, value: u64) -> Self {
        Self::from_fn(bits, |i| value.unbounded_shr(32 * i as u32) as u32)
    }

    /// The constant whose `ones` lowest bits are set.
    pub fn ones(bits: u32, ones: u32) -> Self {
        Self::from_fn(bits, |i| low_mask(ones.saturating_sub(32 * i as u32)))
    }

    /// The constant with only its top bit set.
    pub fn sign_bit(bits: u32) -> Self {
        Self::from_fn(bits, |i| if i + 1 == word_count(bits) { 1 << ((bits - 1) % 32) } else { 0 })
    }

    pub fn low(&self) -> Operand {
        self.words[0]
    }

    fn top(&self) -> Operand {
        self.words[self.words.len() - 1]
    }

    /// The unused bits of the top word.
    fn padding(&self) -> u32 {
        self.bits.next_multiple_of(32) - self.bits
    }

    fn as_u64(&self) -> Option<u64> {
        let append = |value: u64, word: &Operand| {
            Some(value.checked_mul(1 << 32)? | u64::from(word.as_const()?))
        };
        self.words.iter().rev().try_fold(0, append)
    }
}

pub struct Legalizer<'p> {
    pub b: Builder,
    pub program: &'p mut Program,
    /// Prefer calls to long inline sequences.
    pub for_size: bool,
}

impl Legalizer<'_> {
    /// The lowest `bits` of `words`, which are taken to go on with zeros.
    pub fn truncated(&mut self, bits: u32, words: &[Operand]) -> Int {
        let mut words: Operands = words.into();
        words.resize(word_count(bits), Operand::ZERO);
        if let (Some(top), 1..) = (words.last_mut(), bits % 32) {
            *top = self.b.binary(BinaryOp::And, *top, low_mask(bits % 32));
        }
        Int { bits, words }
    }

    /// Truncates, or extends with zeros or with the sign.
    pub fn resize(&mut self, x: &Int, bits: u32, signed: bool) -> Int {
        let mut words = x.words.clone();
        if bits <= x.bits {
            return if bits == x.bits { x.clone() } else { self.truncated(bits, &words) };
        }
        if !signed {
            words.resize(word_count(bits), Operand::ZERO);
            return Int { bits, words };
        }
        let top = match x.bits % 32 {
            1 => self.b.binary(BinaryOp::Sub, 0, x.top()),
            8 => self.b.unary(UnaryOp::SignExtend8, x.top()),
            16 => self.b.unary(UnaryOp::SignExtend16, x.top()),
            _ => {
                let raised = self.b.binary(BinaryOp::Shl, x.top(), x.padding());
                self.b.binary(BinaryOp::Sar, raised, x.padding())
            }
        };
        words[x.words.len() - 1] = top;
        words.resize(word_count(bits), self.b.binary(BinaryOp::Sar, top, 31));
        self.truncated(bits, &words)
    }

    /// Extends to a whole number of words.
    fn widen(&mut self, x: &Int, signed: bool) -> Int {
        self.resize(x, x.bits.next_multiple_of(32), signed)
    }

    pub fn select(&mut self, condition: Operand, a: &Int, b: &Int) -> Int {
        let words = a
            .words
            .iter()
            .zip(&b.words)
            .map(|(&a, &b)| self.b.emit(Op::Select, &[condition, a, b])[0]);
        Int { bits: a.bits, words: words.collect() }
    }

    /// `And`, `Or` or `Xor`.
    pub fn bitwise(&mut self, op: BinaryOp, a: &Int, b: &Int) -> Int {
        Int {
            bits: a.bits,
            words: a.words.iter().zip(&b.words).map(|(&a, &b)| self.b.binary(op, a, b)).collect(),
        }
    }

    pub fn not(&mut self, x: &Int) -> Int {
        self.bitwise(BinaryOp::Xor, x, &Int::ones(x.bits, x.bits))
    }

    /// `bits` bits of `x`, from bit `start` up.
    pub fn extract(&mut self, x: &Int, start: u32, bits: u32) -> Int {
        let words: Operands = x
            .words
            .iter()
            .skip(start as usize / 32)
            .take(word_count(start % 32 + bits))
            .copied()
            .collect();
        let around = Int { bits: 32 * words.len() as u32, words };
        let shifted = self.shift(Shift::Right, &around, (start % 32).into());
        self.resize(&shifted, bits, false)
    }

    /// The parts side by side, the first lowest.
    pub fn concatenate(&mut self, parts: &[Int]) -> Int {
        let mut whole = Int::constant(parts.iter().map(|part| part.bits).sum(), 0);
        let mut start = 0;
        for part in parts {
            let room = self.resize(part, start % 32 + part.bits, false);
            let placed = self.shift(Shift::Left, &room, (start % 32).into());
            for (into, &word) in whole.words[start as usize / 32..].iter_mut().zip(&placed.words) {
                *into = self.b.binary(BinaryOp::Or, *into, word);
            }
            start += part.bits;
        }
        whole
    }
}
