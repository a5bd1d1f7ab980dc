//! Quotients and remainders: by a constant, by a divisor that a loop keeps, or by any.

use dpu_isa::StepOp;
use smallvec::smallvec;

use super::constant_divisor::{Estimate, Reciprocal};
use super::{Expander, Number};
use crate::cfg::Block;
use crate::ir::BinaryOp::*;
use crate::ir::{Bits, Comparison, Op, Operand, Operands, UnaryOp};

/// Smaller dividends take so few steps that a prepared divisor does not help them.
const LEAST_FOR_RECIPROCAL: u32 = 1 << 24;

fn up_to(largest: u32) -> Bits {
    Bits::unsigned(u32::BITS - largest.leading_zeros())
}

impl Expander<'_> {
    /// The unsigned quotient and remainder of a dividend that is at most `largest`.
    pub(super) fn division(&mut self, dividend: Number, largest: u32, divisor: Number) -> Operands {
        let (n, d) = (dividend.word, divisor.word);
        match (d.as_const(), divisor.settled_in) {
            (Some(d @ 1..), _) => {
                if let Some(results) = self.by_constant(dividend, largest, d) {
                    return results;
                }
            }
            (None, Some(block)) if largest >= LEAST_FOR_RECIPROCAL && divisor.bits.ones < 256 => {
                let (prepared, exchanged) = (self.prepare(d, block), self.b.binary(Ror, n, 16));
                let args = [&[n, exchanged, d], &prepared[..]].concat();
                if self.wants_remainder {
                    return self.call("__udivrem32_prepared", &args);
                }
                return smallvec![self.call("__udiv32_prepared", &args)[0], Operand::ZERO];
            }
            _ => {}
        }
        self.call("__udivrem32", &[Operand::ZERO, n, d])
    }

    pub(super) fn signed_division(&mut self, dividend: Number, divisor: Number) -> Operands {
        let (n, d) = (dividend.word, divisor.word);
        let magnitude = self.negated_if_negative(n, n);
        let block = divisor.settled_in.unwrap_or(self.b.block);
        let by = self.within(block, |this| this.negated_if_negative(d, d));
        let results = self.division(
            self.number(magnitude),
            1 << (dividend.bits.signed_width() - 1),
            Number { settled_in: divisor.settled_in, ..self.number(by) },
        );
        let is_positive = divisor.bits.is_non_negative();
        let signs = if is_positive { n } else { self.b.binary(Xor, n, d) };
        smallvec![
            self.negated_if_negative(results[0], signs),
            self.negated_if_negative(results[1], n)
        ]
    }

    fn negated_if_negative(&mut self, x: Operand, sign: Operand) -> Operand {
        let (negative, negated) =
            (self.b.compare(Comparison::Lts, sign, 0), self.b.binary(Sub, 0, x));
        self.b.select(negative, negated, x)
    }

    /// The last three arguments of `__udiv32_prepared`, computed in `block`. There the divisor may
    /// still be 0, which is harmless with a dividend of 0.
    fn prepare(&mut self, divisor: Operand, block: Block) -> Operands {
        if let Some(prepared) = self.prepared.get(&(divisor, block)) {
            return prepared.clone();
        }
        let prepared: Operands = self.within(block, |this| {
            let b = &mut *this.b;
            let less_one = b.binary(Sub, divisor, 1);
            // The reciprocal of 136 alone would leave too much for its steps, so it gets one more.
            let is_awkward = b.compare(Comparison::Eq, divisor, 136);
            let reduced = b.binary(Shr, less_one, is_awkward);
            let reduced = b.binary(Or, reduced, 1);
            let zeros = b.unary(UnaryOp::LeadingZeros, reduced);
            let (shift, unused) = (b.binary(Sub, 31, zeros), b.binary(Sub, zeros, 23));
            let one = b.binary(Shr, u32::MAX, unused);
            let is_byte = b.compare(Comparison::Ltu, less_one, 255);
            let one = b.select(is_byte, one, 0);
            let reciprocal = this.call("__udivrem32", &[Operand::ZERO, one, divisor])[0];
            smallvec![this.b.binary(Shr, reciprocal, 8), reciprocal, shift]
        });
        self.prepared.insert((divisor, block), prepared.clone());
        prepared
    }

    fn by_constant(&mut self, dividend: Number, largest: u32, divisor: u32) -> Option<Operands> {
        let n = dividend.word;
        if divisor.is_power_of_two() {
            return Some(self.b.emit(Op::DivRem { signed: false }, &[n, divisor.into()]));
        }
        let quotient_bits = up_to(largest / divisor);
        let product_cost = self.constant_product_cost(quotient_bits, divisor);
        let estimates = Estimate::all(divisor, largest).into_iter();
        let estimate = estimates.min_by_key(|estimate| estimate.cost(product_cost))?;
        let limit = self.budget.min(estimate.cost(product_cost));

        let dividend = Number { bits: up_to(largest), ..dividend };
        let remainder = |this: &mut Self, word| {
            let quotient = Number { word, bits: quotient_bits, settled_in: None };
            let product = this.product(quotient, this.number(divisor.into()), 32);
            this.b.binary(Sub, n, product)
        };
        if let Some(Reciprocal { factor, shift }) = Reciprocal::new(divisor, largest)
            && self.constant_product_cost(dividend.bits, factor) < limit
        {
            let product = self.product(dividend, self.number(factor.into()), 32);
            let quotient = self.b.binary(Shr, product, shift);
            let rest = if self.wants_remainder { remainder(self, quotient) } else { Operand::ZERO };
            return Some(smallvec![quotient, rest]);
        }
        if estimate.cost(product_cost) > self.budget {
            return None;
        }
        let rough = self.estimated(n, &estimate);
        let rest = remainder(self, rough);
        let [missing, rest] = self.by_steps(rest, divisor, estimate.steps);
        Some(smallvec![self.b.binary(Add, rough, missing), rest])
    }

    fn estimated(&mut self, dividend: Operand, estimate: &Estimate) -> Operand {
        let mut add_shifted = |sum, x, by: u32| {
            let term = self.b.binary(Shr, x, by);
            self.b.binary(Add, sum, term)
        };
        let terms = estimate.terms.iter();
        let sum = terms.fold(Operand::ZERO, |sum, &by| add_shifted(sum, dividend, by));
        let sum = estimate.repeats.iter().fold(sum, |sum, &by| add_shifted(sum, sum, by));
        self.b.binary(Shr, sum, estimate.shift)
    }

    /// A quotient of at most `steps` bits, and the remainder.
    fn by_steps(&mut self, dividend: Operand, divisor: u32, steps: u32) -> [Operand; 2] {
        if steps == 1 {
            let fits = self.b.compare(Comparison::Geu, dividend, divisor);
            let reduced = self.b.binary(Sub, dividend, divisor);
            return [fits, self.b.select(fits, reduced, dividend)];
        }
        (0..steps as u8).rev().fold([Operand::ZERO, dividend], |[quotient, rest], shift| {
            let step = Op::Step { op: StepOp::Div, shift };
            let pair = self.b.emit(step, &[rest, quotient, divisor.into()]);
            [pair[1], pair[0]]
        })
    }
}
