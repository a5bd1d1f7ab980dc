//! Addition, subtraction and comparison, with their overflowing and saturating forms.

use super::{Int, Legalizer};
use crate::ir::{BinaryOp, Comparison, Op, Operand, Operands};

/// The carry flag is known to work from one instruction to the next, so longer numbers go in
/// parts of two words, with comparisons for the carries between them.
const CHAIN_WORDS: usize = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Sub,
    Mul,
}

impl Legalizer<'_> {
    pub fn arithmetic(&mut self, op: Arithmetic, a: &Int, b: &Int) -> Int {
        let op = match op {
            Arithmetic::Add => Op::AddWide,
            Arithmetic::Sub => Op::SubWide,
            Arithmetic::Mul => return self.multiply(a, b),
        };
        let (mut words, mut carry) = (Operands::new(), Operand::ZERO);
        for (a, b) in a.words.chunks(CHAIN_WORDS).zip(b.words.chunks(CHAIN_WORDS)) {
            let carry_in = &[carry, Operand::ZERO][..a.len()];
            let first = self.b.emit(op.clone(), &[a, b].concat());
            let second = self.b.emit(op.clone(), &[&first, carry_in].concat());
            let carries = match op {
                Op::AddWide => [(&first[..], a), (&second[..], carry_in)],
                _ => [(a, b), (&first[..], carry_in)],
            };
            let [one, other] = carries.map(|(x, y)| self.compare_words(Comparison::Ltu, x, y));
            carry = self.b.binary(BinaryOp::Or, one, other);
            words.extend(second);
        }
        self.truncated(a.bits, &words)
    }

    pub fn compare(&mut self, comparison: Comparison, a: &Int, b: &Int) -> Operand {
        let (a, b) = (self.widen(a, comparison.is_signed()), self.widen(b, comparison.is_signed()));
        self.compare_words(comparison, &a.words, &b.words)
    }

    fn compare_words(&mut self, comparison: Comparison, a: &[Operand], b: &[Operand]) -> Operand {
        if a.len() <= CHAIN_WORDS || comparison.is_equality() {
            return self.b.emit(Op::Compare(comparison), &[a, b].concat())[0];
        }
        let ((low_a, high_a), (low_b, high_b)) = (a.split_at(CHAIN_WORDS), b.split_at(CHAIN_WORDS));
        let tied = self.compare_words(Comparison::Eq, high_a, high_b);
        let (by_low, by_high) = (
            self.compare_words(comparison.unsigned(), low_a, low_b),
            self.compare_words(comparison, high_a, high_b),
        );
        self.b.select(tied, by_low, by_high)
    }

    pub fn is_negative(&mut self, x: &Int) -> Operand {
        let raised = self.b.binary(BinaryOp::Shl, x.top(), x.padding());
        self.b.compare(Comparison::Lts, raised, 0)
    }

    /// `a` if the comparison holds, else `b`.
    pub fn pick(&mut self, comparison: Comparison, a: &Int, b: &Int) -> Int {
        let holds = self.compare(comparison, a, b);
        self.select(holds, a, b)
    }

    pub fn absolute(&mut self, x: &Int) -> Int {
        let (negative, negated) =
            (self.is_negative(x), self.arithmetic(Arithmetic::Sub, &Int::constant(x.bits, 0), x));
        self.select(negative, &negated, x)
    }

    /// -1, 0 or 1 as `a` is less than, equal to or greater than `b`.
    pub fn ordering(&mut self, signed: bool, a: &Int, b: &Int, bits: u32) -> Int {
        let less = if signed { Comparison::Lts } else { Comparison::Ltu };
        let (below, above) = (self.compare(less, a, b), self.compare(less, b, a));
        let difference = Int::word(self.b.binary(BinaryOp::Sub, above, below));
        self.resize(&difference, bits, true)
    }

    /// The wrapped result, and whether it wrapped.
    pub fn overflowing(
        &mut self,
        op: Arithmetic,
        signed: bool,
        a: &Int,
        b: &Int,
    ) -> (Int, Operand) {
        if op == Arithmetic::Mul {
            return self.overflowing_multiply(signed, a, b);
        }
        let result = self.arithmetic(op, a, b);
        let wrapped = match (op, signed) {
            (Arithmetic::Add, false) => self.compare(Comparison::Ltu, &result, a),
            (_, false) => self.compare(Comparison::Ltu, a, b),
            // Without overflow, the sign of `b` tells on which side of `a` the result lies.
            (_, true) => {
                let side = if op == Arithmetic::Add { Comparison::Lts } else { Comparison::Gts };
                let (moved, negative) = (self.compare(side, &result, a), self.is_negative(b));
                self.b.compare(Comparison::Ne, moved, negative)
            }
        };
        (result, wrapped)
    }

    /// For `Add` and `Sub`.
    pub fn saturating(&mut self, op: Arithmetic, signed: bool, a: &Int, b: &Int) -> Int {
        let (result, wrapped) = self.overflowing(op, signed, a, b);
        let limit = match (op, signed) {
            (Arithmetic::Add, false) => Int::ones(a.bits, a.bits),
            (_, false) => Int::constant(a.bits, 0),
            (_, true) => {
                let wrapped_to_negative = self.is_negative(&result);
                self.select(
                    wrapped_to_negative,
                    &Int::ones(a.bits, a.bits - 1),
                    &Int::sign_bit(a.bits),
                )
            }
        };
        self.select(wrapped, &limit, &result)
    }
}
