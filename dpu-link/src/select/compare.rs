//! Comparisons, as values and as branches.

use dpu_isa::{AluOp, Condition};

use super::Selector;
use super::operands::immediate;
use crate::ir::Operand::{self, Const};
use crate::ir::{BinaryOp, Comparison, Op};
use crate::machine::{MachineOp, Src, VReg};

/// The widths of the immediate of a subtraction that sets a register, and of one that jumps.
const SET_BITS: u32 = 24;
const JUMP_BITS: u32 = 11;

/// The last instruction of a comparison.
struct Test {
    op: AluOp,
    condition: Condition,
    sources: [Src; 2],
}

fn condition(comparison: Comparison, two_words: bool) -> Condition {
    use Condition::*;
    let (one, two) = match comparison {
        Comparison::Eq => (Z, Xz),
        Comparison::Ne => (Nz, Xnz),
        Comparison::Ltu => (Ltu, Ltu),
        Comparison::Geu => (Geu, Geu),
        Comparison::Lts => (Lts, Lts),
        Comparison::Ges => (Ges, Ges),
        Comparison::Leu => (Leu, Xleu),
        Comparison::Gtu => (Gtu, Xgtu),
        Comparison::Les => (Les, Xles),
        Comparison::Gts => (Gts, Xgts),
    };
    if two_words { two } else { one }
}

impl Selector<'_> {
    pub(super) fn set(&mut self, comparison: Comparison, result: VReg, args: &[Operand]) {
        let test = self.test(comparison, args, SET_BITS);
        self.push(
            MachineOp::Alu { op: test.op, set: Some(test.condition) },
            &[result],
            &test.sources,
        );
    }

    pub(super) fn branch(&mut self, flag: Operand) {
        let definition = flag.as_value().and_then(|value| self.definitions[value]);
        let is_local =
            |inst| self.body.blocks[self.block].insts.iter().any(|local| std::ptr::eq(local, inst));
        // A comparison of several words is not worth repeating.
        let test = match definition.filter(|&inst| inst.args.len() == 2 || is_local(inst)) {
            Some(inst) if let Op::Compare(comparison) = inst.op => {
                self.test(comparison, &inst.args, JUMP_BITS)
            }
            _ => self.test(Comparison::Ne, &[flag, Operand::ZERO], JUMP_BITS),
        };
        self.push(MachineOp::Branch { op: test.op, condition: test.condition }, &[], &test.sources);
    }

    /// Emits all of a comparison but its last instruction, whose immediate has `bits`.
    fn test(&mut self, comparison: Comparison, args: &[Operand], bits: u32) -> Test {
        if let &[a, Const(constant)] = args
            && let Some(test) = self.bit_test(comparison, a, constant, bits)
        {
            return test;
        }
        let (left, right) = args.split_at(args.len() / 2);
        let swap =
            matches!(*right, [b] if b.as_const().is_none() && self.constant_register(b).is_some());
        let (comparison, left, right) =
            if swap { (comparison.mirrored(), right, left) } else { (comparison, left, right) };

        let width = |index: usize| if index + 1 == left.len() { bits } else { SET_BITS };
        let mut sources: Vec<_> = (0..left.len())
            .map(|i| [self.any_register(left[i]), self.second_source(right[i], width(i))])
            .collect();
        let last = sources.pop().expect("a comparison has operands");
        let op = |index: usize| if index == 0 { AluOp::Sub } else { AluOp::Subc };
        sources.iter().enumerate().for_each(|(index, &[a, b])| self.alu(op(index), &[], a, b));
        Test {
            op: op(sources.len()),
            condition: condition(comparison, left.len() == 2),
            sources: last,
        }
    }

    /// Tests that need no subtraction: of some bits for zero, and against large powers of two.
    fn bit_test(
        &mut self,
        comparison: Comparison,
        a: Operand,
        constant: u32,
        bits: u32,
    ) -> Option<Test> {
        let is_large = immediate(Const(constant), bits).is_none();
        let (x, mask, all_zero) = match (comparison, constant) {
            (Comparison::Eq | Comparison::Ne, 0) => match self.as_sole_binary(a)? {
                (BinaryOp::And, x, mask) => (x, mask, comparison == Comparison::Eq),
                _ => return None,
            },
            (Comparison::Ltu | Comparison::Geu, _) if is_large && constant.is_power_of_two() => {
                (a, Const(constant.wrapping_neg()), comparison == Comparison::Ltu)
            }
            (Comparison::Leu | Comparison::Gtu, _)
                if is_large && constant.wrapping_add(1).is_power_of_two() =>
            {
                (a, Const(!constant), comparison == Comparison::Leu)
            }
            _ => return None,
        };
        let zero = if all_zero { Condition::Z } else { Condition::Nz };
        let (op, b, condition) = match mask {
            Const(mask) if mask.leading_ones() + mask.trailing_zeros() == 32 => {
                (AluOp::Lsr, Const(mask.trailing_zeros()), zero)
            }
            Const(mask) if mask.leading_zeros() + mask.trailing_ones() == 32 => {
                (AluOp::Lsl, Const(mask.leading_zeros()), zero)
            }
            Const(mask) if mask.is_power_of_two() && bits == JUMP_BITS => (
                AluOp::Lsl,
                Const(mask.leading_zeros()),
                if all_zero { Condition::Pl } else { Condition::Mi },
            ),
            Const(_) if immediate(mask, bits).is_none() => return None,
            _ => (AluOp::And, mask, zero),
        };
        Some(Test { op, condition, sources: [self.any_register(x), self.second_source(b, bits)] })
    }
}
