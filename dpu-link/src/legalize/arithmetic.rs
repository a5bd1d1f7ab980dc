//! Addition, subtraction and comparison, with their overflowing and saturating forms.

use super::{Int, Legalizer, Refusal};
use crate::ir::{BinaryOp, Comparison, Op, Operand};

/// A carry chain holds all its words in registers at once.
const MAX_CHAIN_WORDS: usize = 7;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Sub,
    Mul,
}

fn check_chain(x: &Int) -> Result<(), Refusal> {
    if x.words.len() <= MAX_CHAIN_WORDS {
        Ok(())
    } else {
        Err(format!("arithmetic on {}-bit integers", x.bits))
    }
}

impl Legalizer<'_> {
    pub fn arithmetic(&mut self, op: Arithmetic, a: &Int, b: &Int) -> Result<Int, Refusal> {
        let op = match op {
            Arithmetic::Add => Op::AddWide,
            Arithmetic::Sub => Op::SubWide,
            Arithmetic::Mul => return Ok(self.multiply(a, b)),
        };
        check_chain(a)?;
        let words = self.b.emit(op, &[&a.words[..], &b.words].concat());
        Ok(self.truncated(a.bits, &words))
    }

    pub fn compare(
        &mut self,
        comparison: Comparison,
        a: &Int,
        b: &Int,
    ) -> Result<Operand, Refusal> {
        if !comparison.is_equality() {
            check_chain(a)?;
        }
        let (a, b) = (self.widen(a, comparison.is_signed()), self.widen(b, comparison.is_signed()));
        Ok(self.b.emit(Op::Compare(comparison), &[&a.words[..], &b.words].concat())[0])
    }

    pub fn is_negative(&mut self, x: &Int) -> Operand {
        let raised = self.b.binary(BinaryOp::Shl, x.top(), x.padding());
        self.b.compare(Comparison::Lts, raised, 0)
    }

    /// `a` if the comparison holds, else `b`.
    pub fn pick(&mut self, comparison: Comparison, a: &Int, b: &Int) -> Result<Int, Refusal> {
        let holds = self.compare(comparison, a, b)?;
        Ok(self.select(holds, a, b))
    }

    pub fn absolute(&mut self, x: &Int) -> Result<Int, Refusal> {
        let (negative, negated) =
            (self.is_negative(x), self.arithmetic(Arithmetic::Sub, &Int::constant(x.bits, 0), x)?);
        Ok(self.select(negative, &negated, x))
    }

    /// -1, 0 or 1 as `a` is less than, equal to or greater than `b`.
    pub fn ordering(&mut self, signed: bool, a: &Int, b: &Int, bits: u32) -> Result<Int, Refusal> {
        let less = if signed { Comparison::Lts } else { Comparison::Ltu };
        let (below, above) = (self.compare(less, a, b)?, self.compare(less, b, a)?);
        let difference = Int::word(self.b.binary(BinaryOp::Sub, above, below));
        Ok(self.resize(&difference, bits, true))
    }

    /// The wrapped result, and whether it wrapped.
    pub fn overflowing(
        &mut self,
        op: Arithmetic,
        signed: bool,
        a: &Int,
        b: &Int,
    ) -> Result<(Int, Operand), Refusal> {
        if op == Arithmetic::Mul {
            return self.overflowing_multiply(signed, a, b);
        }
        let result = self.arithmetic(op, a, b)?;
        let wrapped = match (op, signed) {
            (Arithmetic::Add, false) => self.compare(Comparison::Ltu, &result, a)?,
            (_, false) => self.compare(Comparison::Ltu, a, b)?,
            // Without overflow, the sign of `b` tells on which side of `a` the result lies.
            (_, true) => {
                let side = if op == Arithmetic::Add { Comparison::Lts } else { Comparison::Gts };
                let (moved, negative) = (self.compare(side, &result, a)?, self.is_negative(b));
                self.b.compare(Comparison::Ne, moved, negative)
            }
        };
        Ok((result, wrapped))
    }

    /// For `Add` and `Sub`.
    pub fn saturating(
        &mut self,
        op: Arithmetic,
        signed: bool,
        a: &Int,
        b: &Int,
    ) -> Result<Int, Refusal> {
        let (result, wrapped) = self.overflowing(op, signed, a, b)?;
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
        Ok(self.select(wrapped, &limit, &result))
    }
}
