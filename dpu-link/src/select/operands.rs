//! Operands in the forms that instructions take.

use dpu_isa::{Constant, Reg, Source};

use super::Selector;
use crate::cfg::Block;
use crate::ir::{BinaryOp, Op, Operand, Value};
use crate::machine::{MachineInst, MachineOp, Src, VReg};

/// The constant as a signed immediate of so many bits.
pub fn immediate(operand: Operand, bits: u32) -> Option<i32> {
    let value = operand.as_const()? as i32;
    fits(value, bits).then_some(value)
}

pub fn fits(value: i32, bits: u32) -> bool {
    value << (32 - bits) >> (32 - bits) == value
}

impl Selector<'_> {
    pub(super) fn register_of(&mut self, value: Value) -> VReg {
        *self.registers[value].get_or_insert_with(|| self.function.new_reg())
    }

    /// The operand as `a op b`.
    pub(super) fn as_binary(&self, operand: Operand) -> Option<(BinaryOp, Operand, Operand)> {
        let inst = self.definitions[operand.as_value()?]?;
        if let Op::Binary(op) = inst.op { Some((op, inst.args[0], inst.args[1])) } else { None }
    }

    /// The same, if nothing else needs the operand.
    pub(super) fn as_sole_binary(&self, operand: Operand) -> Option<(BinaryOp, Operand, Operand)> {
        self.as_binary(operand)
            .filter(|_| operand.as_value().is_some_and(|value| self.use_counts[value] == 1))
    }

    /// The read-only register that holds the operand.
    pub(super) fn constant_register(&self, operand: Operand) -> Option<Src> {
        let constant = match (operand, self.as_binary(operand)) {
            (Operand::Const(0), _) => Constant::Zero,
            (Operand::Const(1), _) => Constant::One,
            (Operand::Const(u32::MAX), _) => Constant::Lneg,
            (Operand::Const(0x8000_0000), _) => Constant::Mneg,
            (Operand::Tasklet, _) => Constant::Id,
            (_, Some((BinaryOp::Shl, Operand::Tasklet, Operand::Const(shift @ 1..=3)))) => {
                [Constant::Id2, Constant::Id4, Constant::Id8][shift as usize - 1]
            }
            _ => return None,
        };
        Some(Src::Fixed(Source::Constant(constant)))
    }

    /// The operand as the source of a copy.
    pub(super) fn anywhere(&mut self, operand: Operand) -> Src {
        match operand {
            Operand::Const(value) => Src::Imm(value as i32),
            Operand::Local(offset) => {
                Src::Frame(self.around.locals_offset.wrapping_add(offset as i32))
            }
            Operand::Func(function) => Src::Func(function),
            _ if let Some(constant) = self.constant_register(operand) => constant,
            Operand::Value(value) => Src::Reg(self.register_of(value)),
            Operand::Tasklet | Operand::Data { .. } => unreachable!("statics are placed by now"),
        }
    }

    /// The operand in any of the 32 registers, as a first source may be.
    pub(super) fn any_register(&mut self, operand: Operand) -> Src {
        self.constant_register(operand).unwrap_or_else(|| self.register(operand))
    }

    /// The operand as an immediate of so many bits, or else in a general register.
    pub(super) fn second_source(&mut self, operand: Operand, bits: u32) -> Src {
        immediate(operand, bits).map_or_else(|| self.register(operand), Src::Imm)
    }

    /// The operand in a general register. A constant is made before the loops around its use; the
    /// allocator undoes that where registers are short.
    pub(super) fn register(&mut self, operand: Operand) -> Src {
        let value = self.anywhere(operand);
        match value {
            Src::Reg(_) => return value,
            Src::Frame(0) => return Src::Fixed(Reg::STACK.into()),
            _ => {}
        }
        let home = self.home_for_constants();
        if let Some(&reg) = self.constants.get(&(home, value)) {
            return Src::Reg(reg);
        }
        let reg = self.function.new_reg();
        self.constants.insert((home, value), reg);
        let insts = &mut self.function.blocks[home].insts;
        let end = if home == self.block {
            insts.len()
        } else {
            insts.iter().rposition(|inst| !inst.takes_carry()).unwrap_or(0)
        };
        let source = insts.get(end).map_or(self.source, |last| last.source);
        insts.insert(end, MachineInst::new(MachineOp::Copy, &[reg], &[value], source));
        Src::Reg(reg)
    }

    fn home_for_constants(&self) -> Block {
        let before_loops =
            self.loops.around(self.block).filter_map(|header| self.cfg.immediate_dominator(header));
        before_loops.fold(self.block, |best, block| {
            if self.frequencies.of(block) < self.frequencies.of(best) { block } else { best }
        })
    }

    /// Two new registers that the allocator will make a pair, and join with these where it can.
    pub(super) fn pair_of(&mut self, low: Operand, high: Operand) -> [VReg; 2] {
        [low, high].map(|half| {
            let (reg, value) = (self.function.new_temporary(), self.anywhere(half));
            self.copy(reg, value);
            reg
        })
    }
}
