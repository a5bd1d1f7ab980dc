//! Local rewrites: constant folding, identities, and what known bits make redundant.

use dpu_isa::Factor;
use smallvec::{SmallVec, smallvec};

use super::BinaryOp::{self, *};
use super::Operand::{self, Const};
use super::{Builder, Comparison, Exit, ExitKind, Op, Operands, UnaryOp};

/// Whether a loop might add this each time round; larger constants are the bases of memories.
fn is_step(constant: u32) -> bool {
    (constant as i32).unsigned_abs() < 1 << 24
}

impl Builder {
    /// A cheaper way to the results of a pure operation.
    pub(super) fn simplify(&mut self, op: &Op, args: &[Operand]) -> Option<Operands> {
        let constants: Option<SmallVec<[u32; 4]>> = args.iter().map(|arg| arg.as_const()).collect();
        if let Some(results) = constants.and_then(|constants| op.evaluate(&constants)) {
            return Some(results.into_iter().map(Const).collect());
        }
        let (left, right) = args.split_at(args.len() / 2);
        let single = match (op, args) {
            (&Op::Binary(op), &[a, b]) => self.simplify_binary(op, a, b),
            (&Op::Unary(op), &[a]) => self.simplify_unary(op, a),
            (&Op::Compare(comparison), &[a, b]) => self.simplify_compare(comparison, a, b),
            (&Op::Compare(comparison), _) => self.simplify_wide_compare(comparison, left, right),
            (Op::Select, &[condition, a, b]) => self.simplify_select(condition, a, b),
            (Op::AddWide | Op::SubWide, _) => return self.simplify_carry_chain(op, left, right),
            (Op::MulWide, &[a, b]) => return self.simplify_wide_product(a, b),
            (&Op::DivRem { signed }, &[a, b]) => return self.simplify_division(signed, a, b),
            _ => None,
        };
        Some(smallvec![single?])
    }

    /// `operand` as `x op constant`.
    fn as_binary(&self, operand: Operand) -> Option<(BinaryOp, Operand, u32)> {
        match self.definition(operand)? {
            (&Op::Binary(op), &[x, Const(constant)]) => Some((op, x, constant)),
            _ => None,
        }
    }

    fn simplify_binary(&mut self, op: BinaryOp, a: Operand, b: Operand) -> Option<Operand> {
        if let Some(remainder) = self
            .as_remainder(op, a, b)
            .or_else(|| self.as_remainder(op, b, a).filter(|_| op == Add))
        {
            return Some(remainder);
        }
        let (bits_a, bits_b) = (self.bits(a), self.bits(b));
        Some(match (op, a, b) {
            (_, Const(_), _) if op.is_commutative() => self.binary(op, b, a),
            (Mul | MulBytes(..) | ShlOut | ShrOut, _, Const(0)) => Const(0),
            (_, Const(0), _) if op != Sub => Const(0),
            (And, ..) if a == b || bits_a.max() & !bits_b.ones == 0 => a,
            (And, _, Const(0)) => Const(0),
            (_, _, Const(0)) => a,
            (_, _, Const(count @ 32..)) if op.is_shift() => self.binary(op, a, count % 32),
            (ShlOut, _, Const(count)) => self.binary(Shr, a, 32 - count),
            (ShrOut, _, Const(count)) => self.binary(Shl, a, 32 - count),
            (Sub | Xor, ..) if a == b => Const(0),
            (Or, ..) if a == b => a,
            // Sums fold into addresses and shifts.
            (Or, ..) if bits_a.max() & bits_b.max() == 0 => self.binary(Add, a, b),
            (Sub, _, Const(constant)) => self.binary(Add, a, constant.wrapping_neg()),
            (Add, Operand::Local(offset), Const(more)) => Operand::Local(offset.wrapping_add(more)),
            (Add, Operand::Data { id, offset, align }, Const(more)) => {
                Operand::Data { id, offset: offset.wrapping_add(more), align }
            }
            (Sub, Operand::Local(a), Operand::Local(b)) => Const(a.wrapping_sub(b)),
            (Mul, _, Const(factor)) if factor.is_power_of_two() => {
                self.binary(Shl, a, factor.ilog2())
            }
            (Sar, ..) if bits_a.sign_bits == 32 => a,
            (Sar, ..) if bits_a.is_non_negative() => self.binary(Shr, a, b),
            (MulBytes(of_a, of_b), ..) => {
                let ((new_of_a, a), (new_of_b, b)) =
                    (self.fold_byte_shift(of_a, a), self.fold_byte_shift(of_b, b));
                if (new_of_a, new_of_b) == (of_a, of_b) {
                    return None;
                }
                self.binary(MulBytes(new_of_a, new_of_b), a, b)
            }
            (_, _, Const(constant)) => return self.combine(op, a, constant),
            _ => return None,
        })
    }

    /// LLVM spells a remainder beside its quotient `x - x / y * y`, but one division gives both.
    fn as_remainder(&mut self, op: BinaryOp, x: Operand, product: Operand) -> Option<Operand> {
        let (Op::Binary(Mul), &[first, second]) = self.definition(product)? else { return None };
        [(first, second), (second, first)].into_iter().find_map(|(quotient, factor)| {
            let y = match (op, factor) {
                (Sub, _) => factor,
                (Add, Const(negated)) => Const(negated.wrapping_neg()),
                _ => return None,
            };
            let (division, _) = self
                .definition(quotient)
                .filter(|(op, args)| matches!(op, Op::DivRem { .. }) && *args == [x, y])?;
            let results = self.emit(division.clone(), &[x, y]);
            (results[0] == quotient).then(|| results[1])
        })
    }

    /// The low byte of `x >> 8` is the high byte of `x`.
    fn fold_byte_shift(&mut self, factor: Factor, operand: Operand) -> (Factor, Operand) {
        match (factor, self.as_binary(operand)) {
            (Factor::Ul, Some((Shr | Sar, x, 8))) => (Factor::Uh, x),
            (Factor::Sl, Some((Shr | Sar, x, 8))) => (Factor::Sh, x),
            // Bytes 2 and 3 then share one shift.
            (Factor::Ul, Some((Shr, x, 24))) => (Factor::Uh, self.binary(Shr, x, 16)),
            (Factor::Sl, Some((Shr, x, 24))) => (Factor::Sh, self.binary(Shr, x, 16)),
            _ => (factor, operand),
        }
    }

    /// Merges `a op outer` with the instruction that computed `a`.
    fn combine(&mut self, op: BinaryOp, a: Operand, outer: u32) -> Option<Operand> {
        if let (Xor, 1, Some((&Op::Compare(comparison), args))) = (op, outer, self.definition(a)) {
            let args = Operands::from(args);
            return Some(self.emit(Op::Compare(comparison.negated()), &args)[0]);
        }
        let (inner_op, x, inner) = self.as_binary(a)?;
        Some(match (inner_op, op) {
            // Looking through a loop counter's increment would keep its old value alive.
            (Add, Add) if !self.is_merged(x) || !is_step(inner) => {
                self.binary(Add, x, inner.wrapping_add(outer))
            }
            (And, And) | (Or, Or) | (Xor, Xor) => self.binary(op, x, op.evaluate(inner, outer)),
            (Shl, Shl) | (Shr, Shr) if inner + outer < 32 => self.binary(op, x, inner + outer),
            (Sar, Sar) => self.binary(Sar, x, (inner + outer).min(31)),
            (Shl, Sar) if (inner, outer) == (24, 24) => self.unary(UnaryOp::SignExtend8, x),
            (Shl, Sar) if (inner, outer) == (16, 16) => self.unary(UnaryOp::SignExtend16, x),
            (Shl, Shr) if inner == outer => self.binary(And, x, u32::MAX >> outer),
            (Shr | Sar, Shl) if inner == outer => self.binary(And, x, u32::MAX << outer),
            _ => return None,
        })
    }

    fn simplify_unary(&self, op: UnaryOp, a: Operand) -> Option<Operand> {
        let bits = self.bits(a);
        let unchanged = match op {
            UnaryOp::SignExtend8 => bits.signed_width() <= 8,
            UnaryOp::SignExtend16 => bits.signed_width() <= 16,
            UnaryOp::Narrow(width) => bits.width() <= width.into(),
            UnaryOp::CountOnes => bits.is_bool(),
            UnaryOp::LeadingZeros => false,
        };
        unchanged.then_some(a)
    }

    fn simplify_compare(
        &mut self,
        comparison: Comparison,
        a: Operand,
        b: Operand,
    ) -> Option<Operand> {
        use Comparison::*;
        let (bits_a, bits_b) = (self.bits(a), self.bits(b));
        if a == b {
            return Some(Const(comparison.evaluate(&[0], &[0]).into()));
        }
        if a.as_const().is_some() {
            return Some(self.compare(comparison.mirrored(), b, a));
        }
        if comparison.is_equality() {
            if bits_a.ones & bits_b.zeros != 0 || bits_a.zeros & bits_b.ones != 0 {
                return Some(Const((comparison == Ne).into()));
            }
        } else if !comparison.is_signed() || (bits_a.is_non_negative() && bits_b.is_non_negative())
        {
            let at_one_extreme = comparison.evaluate(&[bits_a.ones], &[bits_b.max()]);
            if at_one_extreme == comparison.evaluate(&[bits_a.max()], &[bits_b.ones]) {
                return Some(Const(at_one_extreme.into()));
            }
        }
        // Comparisons with zero can ride on the instruction that computes the value.
        Some(match (comparison, b.as_const()?) {
            (Ne, 0) | (Eq, 1) if bits_a.is_bool() => a,
            (Eq, 0) | (Ne, 1) if bits_a.is_bool() => self.binary(Xor, a, 1),
            (Ltu, 1) | (Leu, 0) => self.compare(Eq, a, 0),
            (Geu, 1) | (Gtu, 0) => self.compare(Ne, a, 0),
            (Gts, u32::MAX) => self.compare(Ges, a, 0),
            (Les, u32::MAX) => self.compare(Lts, a, 0),
            _ => return None,
        })
    }

    fn simplify_wide_compare(
        &mut self,
        comparison: Comparison,
        a: &[Operand],
        b: &[Operand],
    ) -> Option<Operand> {
        let top = a.len() - 1;
        let is_constant = |words: &[Operand]| words.iter().all(|word| word.as_const().is_some());
        let deciding_low = if comparison.needs_only_borrow() { 0 } else { u32::MAX };
        let (comparison, a, b) = if is_constant(a) {
            (comparison.mirrored(), b, a)
        } else if a[top] == b[top] {
            (comparison.unsigned(), &a[..top], &b[..top])
        } else if a[0] == b[0] || (!comparison.is_equality() && b[0] == Const(deciding_low)) {
            (comparison, &a[1..], &b[1..])
        } else if comparison.is_equality() && (top > 1 || b.iter().all(|&word| word == Const(0))) {
            let difference = a.iter().zip(b).fold(Const(0), |so_far, (&a, &b)| {
                let different = self.binary(Xor, a, b);
                self.binary(Or, so_far, different)
            });
            return Some(self.compare(comparison, difference, 0));
        } else {
            return None;
        };
        Some(self.emit(Op::Compare(comparison), &[a, b].concat())[0])
    }

    fn simplify_select(&mut self, condition: Operand, a: Operand, b: Operand) -> Option<Operand> {
        if let Some((Xor, negated, 1)) = self.as_binary(condition)
            && self.bits(negated).is_bool()
        {
            return Some(self.select(negated, b, a));
        }
        let is_bool = |operand| self.bits(operand).is_bool();
        Some(match (condition, a, b) {
            (Const(0), ..) => b,
            (Const(_), ..) => a,
            _ if a == b => a,
            _ if !is_bool(condition) => return None,
            (_, _, Const(0)) if is_bool(a) => self.binary(And, condition, a),
            (_, Const(1), _) if is_bool(b) => self.binary(Or, condition, b),
            (_, Const(0), _) | (_, _, Const(1)) if is_bool(a) && is_bool(b) => {
                let negated = self.binary(Xor, condition, 1);
                if a == Const(0) {
                    self.binary(And, negated, b)
                } else {
                    self.binary(Or, negated, a)
                }
            }
            _ => return None,
        })
    }

    fn simplify_carry_chain(&mut self, op: &Op, a: &[Operand], b: &[Operand]) -> Option<Operands> {
        let adds = *op == Op::AddWide;
        let constants = |words: &[Operand]| {
            words.iter().map(|word| word.as_const()).collect::<Option<Vec<_>>>()
        };
        if let (false, Some(subtrahend)) = (adds, constants(b)) {
            let negated = op.evaluate(&[vec![0; b.len()], subtrahend].concat())?;
            let args: Operands = a.iter().copied().chain(negated.into_iter().map(Const)).collect();
            return Some(self.emit(Op::AddWide, &args));
        }
        let (bits_a, bits_b) = (self.bits(a[0]), self.bits(b[0]));
        let never_carries = if adds {
            bits_a.max().checked_add(bits_b.max()).is_some()
        } else {
            bits_a.ones >= bits_b.max()
        };
        if !never_carries && a.len() > 1 {
            return None;
        }
        let mut results: Operands =
            smallvec![self.binary(if adds { Add } else { Sub }, a[0], b[0])];
        if a.len() > 1 {
            results.extend(self.emit(op.clone(), &[&a[1..], &b[1..]].concat()));
        }
        Some(results)
    }

    fn simplify_wide_product(&mut self, a: Operand, b: Operand) -> Option<Operands> {
        let largest = self.bits(a).max().checked_mul(self.bits(b).max());
        Some(match (a, b) {
            (Const(_), _) => self.emit(Op::MulWide, &[b, a]),
            _ if largest.is_some() => smallvec![self.binary(Mul, a, b), Const(0)],
            (_, Const(factor)) if factor.is_power_of_two() => {
                smallvec![
                    self.binary(Shl, a, factor.ilog2()),
                    self.binary(ShlOut, a, factor.ilog2())
                ]
            }
            _ => return None,
        })
    }

    fn simplify_division(&mut self, signed: bool, a: Operand, b: Operand) -> Option<Operands> {
        if signed && self.bits(a).is_non_negative() && self.bits(b).is_non_negative() {
            return Some(self.emit(Op::DivRem { signed: false }, &[a, b]));
        }
        let divisor = b.as_const().filter(|divisor| !signed && divisor.is_power_of_two())?;
        Some(smallvec![self.binary(Shr, a, divisor.ilog2()), self.binary(And, a, divisor - 1)])
    }

    pub(super) fn simplify_exit(&self, mut exit: Exit) -> Exit {
        let taken = match (exit.kind, &exit.args[..]) {
            (ExitKind::Branch, &[Const(condition)]) => usize::from(condition == 0),
            (ExitKind::Table, &[Const(index)]) if (index as usize) < exit.edges.len() => {
                index as usize
            }
            (ExitKind::Branch, _) if exit.edges[0] == exit.edges[1] => 0,
            (ExitKind::Branch, &[condition]) => {
                if let Some((Xor, negated, 1)) = self.as_binary(condition)
                    && self.bits(negated).is_bool()
                {
                    exit.args[0] = negated;
                    exit.edges.reverse();
                }
                return exit;
            }
            _ => return exit,
        };
        Exit::jump(exit.edges.swap_remove(taken), exit.source)
    }
}
