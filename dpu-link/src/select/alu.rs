//! Arithmetic and logic.

use dpu_isa::{AluOp, ShiftAddOp};

use super::Selector;
use super::operands::immediate;
use crate::ir::BinaryOp::{self, *};
use crate::ir::Operand::{self, Const};
use crate::ir::UnaryOp;
use crate::machine::{MachineOp, Src, VReg};

impl Selector<'_> {
    pub(super) fn alu(&mut self, op: AluOp, defs: &[VReg], a: Src, b: Src) {
        self.push(MachineOp::Alu { op, set: None }, defs, &[a, b]);
    }

    pub(super) fn binary(&mut self, op: BinaryOp, result: VReg, a: Operand, b: Operand) {
        // Only the first source can be a constant register, and only the second an immediate.
        let swap =
            op.is_commutative() && b.as_const().is_none() && self.constant_register(b).is_some();
        let (a, b) = if swap { (b, a) } else { (a, b) };
        if self
            .shift_and_add(op, result, a, b)
            .or_else(|| self.with_inversion(op, result, a, b))
            .is_some()
        {
            return;
        }
        let op = match op {
            Sub if a.as_const().is_some() && self.constant_register(a).is_none() => {
                let (subtrahend, minuend) = (self.any_register(b), self.second_source(a, 32));
                return self.alu(AluOp::Rsub, &[result], subtrahend, minuend);
            }
            Add => AluOp::Add,
            Sub => AluOp::Sub,
            And => AluOp::And,
            Or => AluOp::Or,
            Xor => AluOp::Xor,
            Shl => AluOp::Lsl,
            Shr => AluOp::Lsr,
            Sar => AluOp::Asr,
            Rol => AluOp::Rol,
            Ror => AluOp::Ror,
            ShlOut => AluOp::Lslx,
            ShrOut => AluOp::Lsrx,
            MulBytes(of_a, of_b) => AluOp::Mul(of_a, of_b),
            Mul => unreachable!("the optimiser expands products"),
        };
        let (a, b) = match (op, b) {
            // Unlike an `and` with these masks, an extension can carry a jump.
            (AluOp::And, Const(0xff)) => return self.extension(dpu_isa::UnaryOp::Extub, result, a),
            (AluOp::And, Const(0xffff)) => {
                return self.extension(dpu_isa::UnaryOp::Extuh, result, a);
            }
            (AluOp::And, Const(_)) if immediate(b, 24).is_none() => {
                (self.register(a), self.second_source(b, 32))
            }
            (AluOp::Mul(..) | AluOp::Sub, _) => (self.any_register(a), self.register(b)),
            _ => (self.any_register(a), self.second_source(b, 32)),
        };
        self.alu(op, &[result], a, b);
    }

    /// `base + (x << n)` and its kin.
    fn shift_and_add(&mut self, op: BinaryOp, result: VReg, a: Operand, b: Operand) -> Option<()> {
        let folded = |base: Operand, shifted: Operand| {
            let (shift_op, x, count) =
                self.as_binary(shifted).filter(|_| self.constant_register(shifted).is_none())?;
            let count = count.as_const()?;
            let (op, count) = match (op, shift_op) {
                (Add, Shl) => (ShiftAddOp::LslAdd, count),
                (Add, Shr) => (ShiftAddOp::LsrAdd, count),
                (Add, Rol) => (ShiftAddOp::RolAdd, count),
                (Add, Ror) => (ShiftAddOp::RolAdd, count.wrapping_neg()),
                (Sub, Shl) => (ShiftAddOp::LslSub, count),
                _ => return None,
            };
            // A constant base needs a register, which pays only where a loop keeps it.
            let worthwhile = base.as_const().is_none()
                || (self.as_sole_binary(shifted).is_some()
                    && self.loops.innermost(self.block).is_some());
            worthwhile.then_some((MachineOp::ShiftAdd { op, shift: (count % 32) as u8 }, base, x))
        };
        let mut candidates = [(folded(a, b), b), (folded(b, a).filter(|_| op == Add), a)];
        // Absorb the shift that dies with it.
        candidates.sort_by_key(|(_, shifted)| self.as_sole_binary(*shifted).is_none());
        let (op, base, x) = candidates.into_iter().find_map(|(candidate, _)| candidate)?;
        let uses = [self.register(base), self.any_register(x)];
        self.push(op, &[result], &uses);
        Some(())
    }

    /// Logic whose first source or whose result is inverted.
    fn with_inversion(&mut self, op: BinaryOp, result: VReg, a: Operand, b: Operand) -> Option<()> {
        let inverted = |operand| match self.as_binary(operand) {
            Some((Xor, x, Const(u32::MAX))) => Some(x),
            _ => None,
        };
        let (op, a, b) = match (op, b) {
            (Xor, Const(u32::MAX)) => match self.as_sole_binary(a)? {
                (And, a, b) => (AluOp::Nand, a, b),
                (Or, a, b) => (AluOp::Nor, a, b),
                (Xor, a, b) => (AluOp::Nxor, a, b),
                _ => return None,
            },
            (And | Or, _) => {
                let (x, other) = inverted(a).map(|x| (x, b)).or_else(|| Some((inverted(b)?, a)))?;
                (if op == And { AluOp::Andn } else { AluOp::Orn }, x, other)
            }
            _ => return None,
        };
        let (a, b) = (self.any_register(a), self.second_source(b, 24));
        self.alu(op, &[result], a, b);
        Some(())
    }

    fn extension(&mut self, op: dpu_isa::UnaryOp, result: VReg, a: Operand) {
        let a = self.any_register(a);
        self.push(MachineOp::Unary(op), &[result], &[a]);
    }

    pub(super) fn unary(&mut self, op: UnaryOp, result: VReg, a: Operand) {
        let (op, a) = match (op, self.as_binary(a)) {
            (UnaryOp::LeadingZeros, Some((Xor, x, Const(u32::MAX)))) => (dpu_isa::UnaryOp::Clo, x),
            (UnaryOp::LeadingZeros, _) => (dpu_isa::UnaryOp::Clz, a),
            (UnaryOp::CountOnes, _) => (dpu_isa::UnaryOp::Cao, a),
            (UnaryOp::SignExtend8, _) => (dpu_isa::UnaryOp::Extsb, a),
            (UnaryOp::SignExtend16, _) => (dpu_isa::UnaryOp::Extsh, a),
            (UnaryOp::Narrow(_), _) => unreachable!("hints are removed with the selects"),
        };
        self.extension(op, result, a);
    }

    pub(super) fn carry_chain(&mut self, subtract: bool, results: &[VReg], args: &[Operand]) {
        let (left, right) = args.split_at(results.len());
        // All sources are made first, as nothing may come between the links.
        let sources = |(&a, &b): (&Operand, &Operand)| {
            let (a, b) = if !subtract && a.as_const().is_some() { (b, a) } else { (a, b) };
            (self.any_register(a), self.second_source(b, if subtract { 24 } else { 32 }))
        };
        let sources: Vec<_> = left.iter().zip(right).map(sources).collect();
        let ops = if subtract { [AluOp::Sub, AluOp::Subc] } else { [AluOp::Add, AluOp::Addc] };
        for (index, (&result, (a, b))) in results.iter().zip(sources).enumerate() {
            self.alu(ops[index.min(1)], &[result], a, b);
        }
    }
}
