//! What the checkers need to know of each instruction, worked out once for a program.

use dpu_isa::{Condition, Instruction, Pc, Reg};

use super::doubts;
use crate::operation::{Opcode, Operation, System};

/// Sets of registers have a bit for each general register, and then these for the flags.
pub const CARRY_FLAG: u8 = Reg::COUNT;
pub const ZERO_FLAG: u8 = Reg::COUNT + 1;
pub const REGISTERS: usize = Reg::COUNT as usize + 2;

/// The numbers of the bits that are set.
pub fn members(mut set: u32) -> impl Iterator<Item = u8> {
    std::iter::from_fn(move || {
        let first = (set != 0).then(|| set.trailing_zeros() as u8)?;
        set &= set - 1;
        Some(first)
    })
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Facts {
    pub reads: u32,
    pub writes: u32,
    /// What the instruction leaves in the carry flag, unless hardware is known to keep it.
    pub leaves_carry: Option<Carry>,
    pub needs_carry: Option<Carry>,
    pub is_doubtful: bool,
}

/// Where the carry flag comes from.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Carry {
    Addition,
    Subtraction,
    #[default]
    Unknown,
}

impl Facts {
    pub fn new(pc: Pc, instruction: Option<Instruction>, op: &Operation) -> Self {
        use {Condition::*, Opcode::*};
        let Some(instruction) = instruction else { return Self::default() };
        let sum = match op.opcode {
            Add | Addc => Some(Carry::Addition),
            Sub | Subc | Rsub | Rsubc => Some(Carry::Subtraction),
            _ => None,
        };
        let needs_carry = sum.filter(|_| matches!(op.opcode, Addc | Subc | Rsubc));
        let keeps_carry = op.access_bytes().is_some()
            || matches!(op.opcode, And | Andn | Nand | Or | Orn | Nor | Xor | Nxor | Cmpb4)
            || matches!(op.opcode, System(self::System::Stop));
        let reads_zero = matches!(op.condition, Xz | Xnz | Xleu | Xgtu | Xles | Xgts);
        let writes_zero = match op.opcode {
            System(system) => matches!(system, self::System::Bit(_)),
            DivStep | Movd | Swapd | Call | Nop => false,
            _ => op.access_bytes().is_none(),
        };
        let flags = |carry, zero| u32::from(carry) << CARRY_FLAG | u32::from(zero) << ZERO_FLAG;
        Self {
            reads: set(instruction.registers_read()) | flags(needs_carry.is_some(), reads_zero),
            writes: set(instruction.registers_written()) | flags(sum.is_some(), writes_zero),
            leaves_carry: (!keeps_carry).then_some(sum.unwrap_or_default()),
            needs_carry,
            is_doubtful: doubts::about(pc, instruction, op.condition).is_some(),
        }
    }
}

fn set(registers: impl Iterator<Item = Reg>) -> u32 {
    registers.map(|reg| 1 << reg.number()).sum()
}
