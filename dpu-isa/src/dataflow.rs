//! What an instruction reads and writes, and where it may jump.

use crate::{Dest, Instruction, Jump, Load, Operand, Pair, Pc, Reg, Shape, Source, Stored};

impl Instruction {
    /// The general registers that the instruction may write, in ascending order.
    pub fn registers_written(&self) -> impl Iterator<Item = Reg> + use<> {
        registers(match *self {
            Self::Alu { dest, .. }
            | Self::Unary { dest, .. }
            | Self::ShiftAdd { dest, .. }
            | Self::Time { dest, .. }
            | Self::Call { link: dest, .. } => dest.mask(),
            Self::Step { dest, .. } | Self::MovePair { dest, .. } => dest.mask(),
            Self::SafeArithmetic { dest, .. } => dest.mask(),
            Self::Load { load, .. } => load.mask(),
            Self::Store { .. }
            | Self::Dma { .. }
            | Self::Bit { .. }
            | Self::Stop { .. }
            | Self::Fault { .. }
            | Self::Tell { .. }
            | Self::Nop => 0,
        })
    }

    /// The general registers on whose old values the outcome may depend, in ascending order.
    pub fn registers_read(&self) -> impl Iterator<Item = Reg> + use<> {
        registers(match *self {
            Self::Alu { a, b, .. }
            | Self::SafeArithmetic { a, b, .. }
            | Self::Call { a, b, .. } => a.mask() | b.mask(),
            Self::Unary { a, .. } | Self::Bit { a, .. } => a.mask(),
            Self::ShiftAdd { base, a, .. } => base.mask() | a.mask(),
            // A step that adds or subtracts nothing leaves the low half as it was.
            Self::Step { dest, a, source, .. } => dest.low().mask() | a.mask() | source.mask(),
            Self::MovePair { source, .. } => source.mask(),
            Self::Load { access, .. } => access.base.mask(),
            Self::Store { access, value, .. } => access.base.mask() | value.mask(),
            Self::Dma { wram, mram, .. } => wram.mask() | mram.mask(),
            Self::Time { configuration, .. } => configuration.map_or(0, Reg::mask),
            Self::Tell { a, .. } => a.mask(),
            Self::Stop { .. } | Self::Fault { .. } | Self::Nop => 0,
        })
    }

    /// Where the instruction may jump or call, if the word itself says so.
    pub fn target(&self) -> Option<Pc> {
        match *self {
            Self::Call { a: Source::ZERO, b: Operand::Imm(index), .. } => {
                u16::try_from(index).ok().map(Pc)
            }
            Self::Alu { shape: Shape::Jump(jump), .. }
            | Self::Unary { shape: Shape::Jump(jump), .. }
            | Self::ShiftAdd { shape: Shape::Jump(jump), .. }
            | Self::Time { shape: Shape::Jump(jump), .. }
            | Self::Step { jump, .. }
            | Self::MovePair { jump, .. }
            | Self::Bit { jump, .. }
            | Self::Stop { jump } => {
                (jump.condition != Jump::NEVER.condition).then_some(jump.target)
            }
            _ => None,
        }
    }
}

fn registers(mask: u32) -> impl Iterator<Item = Reg> {
    (0..Reg::COUNT).filter(move |number| mask & (1 << number) != 0).filter_map(Reg::new)
}

/// An operand, as a bit for each general register that it names.
trait Mask {
    fn mask(self) -> u32;
}

impl Mask for Reg {
    fn mask(self) -> u32 {
        1 << self.number()
    }
}

impl Mask for Pair {
    fn mask(self) -> u32 {
        self.high().mask() | self.low().mask()
    }
}

impl Mask for Source {
    fn mask(self) -> u32 {
        self.reg().map_or(0, Reg::mask)
    }
}

impl Mask for Dest {
    fn mask(self) -> u32 {
        match self {
            Self::Zero => 0,
            Self::Reg(reg) => reg.mask(),
            Self::Signed(pair) | Self::Unsigned(pair) => pair.mask(),
        }
    }
}

impl Mask for Operand {
    fn mask(self) -> u32 {
        match self {
            Self::Reg(reg) => reg.mask(),
            Self::Imm(_) => 0,
        }
    }
}

impl Mask for Load {
    fn mask(self) -> u32 {
        match self {
            Self::Lbu(dest)
            | Self::Lbs(dest)
            | Self::Lhu(dest)
            | Self::Lhs(dest)
            | Self::Lw(dest) => dest.mask(),
            Self::Ld(pair) => pair.mask(),
        }
    }
}

impl Mask for Stored {
    fn mask(self) -> u32 {
        match self {
            Self::Reg(reg) => reg.mask(),
            Self::Pair(pair) => pair.mask(),
            Self::Imm(_) | Self::Id(_) => 0,
        }
    }
}
