//! Printing, with the aliases that the vendor's disassembler chooses.

use std::fmt::{self, Display, Write};

use super::mnemonics as names;
use crate::executable::abi::{INSTRUCTION_BYTES, IRAM_BASE};
use crate::{
    Access, AluOp, BitOp, Condition, Constant, Dest, Instruction, Jump, Load, Operand, Pc, Shape,
    Size, Source, Stored,
};

/// The text of a disassembly, in which targets are ELF addresses.
impl Display for Instruction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&line(*self).text)
    }
}

impl Display for Operand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Reg(reg) => reg.fmt(f),
            Self::Imm(value) => value.fmt(f),
        }
    }
}

fn line(instruction: Instruction) -> Line {
    match instruction {
        Instruction::Alu { op, dest, a, b, shape } => {
            alu_alias(op, dest, a, b, shape).unwrap_or_else(|| alu(op, dest, a, b, shape))
        }
        Instruction::Unary { op, dest, a, shape } => {
            Line::writing(names::UNARY.name_of_any(op), dest).with(a).shape(shape)
        }
        Instruction::ShiftAdd { op, dest, base, a, shift, shape } => {
            let line = Line::writing(names::SHIFT_ADD.name_of_any(op), dest);
            line.with(base).with(a).with(shift).shape(shape)
        }
        Instruction::Step { op, dest, a, source, shift, jump } => {
            let line = Line::new(names::STEP.name_of_any(op));
            line.with(dest).with(a).with(source).with(shift).optional_jump(jump)
        }
        Instruction::MovePair { swap, dest, source, jump } => {
            Line::new(if swap { "swapd" } else { "movd" })
                .with(dest)
                .with(source)
                .optional_jump(jump)
        }
        Instruction::SafeArithmetic { subtract, dest, a, b } => {
            Line::new(if subtract { "subs" } else { "adds" }).with(dest).with(a).with(b)
        }
        Instruction::Call { link, a, b } => call(link, a, b),
        Instruction::Load { load: what, access } => load(what, access),
        Instruction::Store { size, access, value } => store(size, access, value),
        Instruction::Dma { op, wram, mram, length } => {
            Line::new(names::DMA.name_of_any(op)).with(wram).with(mram).with(length)
        }
        Instruction::Bit { op, a, offset, jump } => {
            let line = Line::new(names::BIT.name_of_any(op)).with(a).with(offset);
            match op {
                BitOp::Boot | BitOp::Resume => line.optional_jump(jump),
                _ => line.jump(jump),
            }
        }
        Instruction::Stop { jump } => Line::new("stop").optional_jump(jump),
        Instruction::Time { dest, configuration: None, shape } => {
            Line::writing("time", dest).shape(shape)
        }
        Instruction::Time { dest: Dest::Zero, configuration: Some(reg), shape: Shape::Plain } => {
            Line::new("time_cfg").with(reg)
        }
        Instruction::Time { dest, configuration: Some(reg), shape } => {
            Line::writing("time_cfg", dest).with(reg).shape(shape)
        }
        Instruction::Fault { code: 0 } => Line::new("bkp"),
        Instruction::Fault { code } => Line::new("fault").with(code),
        Instruction::Tell { a, offset } => Line::new("tell").with(a).with(offset),
        Instruction::Nop => Line::new("nop"),
    }
}

fn alu(op: AluOp, dest: Dest, a: Source, b: Operand, shape: Shape) -> Line {
    let line = match (op, b) {
        (AluOp::Rsub, Operand::Imm(_)) => Line::writing("sub", dest).with(b).with(a),
        (AluOp::Rsubc, Operand::Imm(_)) => Line::writing("subc", dest).with(b).with(a),
        _ => Line::writing(&names::alu_name(op), dest).with(a).with(b),
    };
    match (op, shape) {
        (AluOp::Add | AluOp::Addc, Shape::Jump(Jump { condition: Condition::Geu, target })) => {
            line.with("c").target(target)
        }
        (AluOp::Add | AluOp::Addc, Shape::Jump(Jump { condition: Condition::Ltu, target })) => {
            line.with("nc").target(target)
        }
        _ => line.shape(shape),
    }
}

fn alu_alias(op: AluOp, dest: Dest, a: Source, b: Operand, shape: Shape) -> Option<Line> {
    use {AluOp::*, Operand::Imm};
    const LNEG: Source = Source::Constant(Constant::Lneg);

    let moving = || Line::writing("move", dest);
    Some(match (op, dest, a, b, shape) {
        (Sub, Dest::Zero, _, _, Shape::Jump(Jump { condition, target })) => {
            match names::TEST_AND_JUMP.name(condition).filter(|_| b == Imm(0)) {
                Some(name) => Line::new(name).with(a),
                None => Line::new(names::COMPARE_AND_JUMP.name(condition)?).with(a).with(b),
            }
            .target(target)
        }
        (Xor, Dest::Zero, _, Imm(-1), Shape::Jump(jump)) => Line::new("not").with(a).jump(jump),
        (_, Dest::Zero, ..) => return None,

        (And, Dest::Signed(_) | Dest::Unsigned(_), LNEG, Imm(_), Shape::Plain)
        | (Or, Dest::Reg(_), Source::ZERO, Imm(_), Shape::Plain) => moving().with(b),
        (Or, _, _, Imm(0), Shape::Short) => moving().with(a),
        // `zero | 0` fits both of the next aliases, and only `move.u` prefers the immediate.
        (Or, _, Source::ZERO, Imm(value), Shape::Jump(jump))
            if value != 0 || matches!(dest, Dest::Unsigned(_)) =>
        {
            moving().with(b).jump(jump)
        }
        (Or, _, _, Imm(0), Shape::Jump(jump)) => moving().with(a).jump(jump),

        (Rsub, Dest::Reg(_), _, Imm(0), Shape::Plain | Shape::Jump(_)) => {
            Line::writing("neg", dest).with(a).shape(shape)
        }
        (Xor, Dest::Reg(_), _, Imm(-1), Shape::Plain | Shape::Jump(_)) => {
            Line::writing("not", dest).with(a).shape(shape)
        }
        (Andn | Nand | Nor | Nxor | Orn | Hash, Dest::Reg(_), _, Imm(_), Shape::Short) => {
            alu(op, dest, a, b, Shape::Plain)
        }
        _ => return None,
    })
}

fn call(link: Dest, a: Source, b: Operand) -> Line {
    let Operand::Imm(offset) = b else { return Line::writing("call", link).with(a).with(b) };
    let line = if link == Dest::Zero { Line::new("jump") } else { Line::writing("call", link) };
    match (a, offset) {
        (Source::ZERO, 0) if link != Dest::Zero => line.with(a),
        (Source::ZERO, index) => {
            let address = i64::from(IRAM_BASE) + i64::from(INSTRUCTION_BYTES) * i64::from(index);
            line.with(format_args!("{address:#x}"))
        }
        (_, 0) => line.with(a),
        _ => line.with(a).with(format_args!("{offset:#x}")),
    }
}

fn load(load: Load, access: Access) -> Line {
    let (name, dest) = match load {
        Load::Lbu(dest) => ("lbu", dest),
        Load::Lbs(dest) => ("lbs", dest),
        Load::Lhu(dest) => ("lhu", dest),
        Load::Lhs(dest) => ("lhs", dest),
        Load::Lw(dest) => ("lw", dest),
        Load::Ld(pair) => return Line::accessing("ld", "", access).with(pair).location(access),
    };
    Line::accessing(name, extension(dest), access).with(dest).location(access)
}

fn store(size: Size, access: Access, value: Stored) -> Line {
    let suffix = if matches!(value, Stored::Id(_)) { "_id" } else { "" };
    let line = Line::accessing(names::STORE.name_of_any(size), suffix, access).location(access);
    match value {
        Stored::Reg(reg) => line.with(reg),
        Stored::Pair(pair) => line.with(pair),
        Stored::Id(0) if !access.big_endian => line,
        Stored::Imm(value) | Stored::Id(value) => line.with(value),
    }
}

fn extension(dest: Dest) -> &'static str {
    match dest {
        Dest::Signed(_) => ".s",
        Dest::Unsigned(_) => ".u",
        Dest::Zero | Dest::Reg(_) => "",
    }
}

/// A mnemonic and the operands so far.
struct Line {
    text: String,
    separator: &'static str,
}

impl Line {
    fn new(mnemonic: impl Into<String>) -> Self {
        Self { text: mnemonic.into(), separator: " " }
    }

    fn writing(name: &str, dest: Dest) -> Self {
        Self::new([name, extension(dest)].concat()).with(dest)
    }

    /// A safe pointer shows in the mnemonic of a little-endian access, and otherwise in the base.
    fn accessing(name: &str, suffix: &str, access: Access) -> Self {
        let safe = if access.safe && !access.big_endian { "s" } else { "" };
        let line = Self::new([name, safe, suffix].concat());
        if access.big_endian { line.with("!big") } else { line }
    }

    fn location(self, access: Access) -> Self {
        match access.base {
            Source::Reg(base) if access.safe && access.big_endian => {
                self.with(format_args!("s{}", base.number()))
            }
            base => self.with(base),
        }
        .with(access.offset)
    }

    fn with(mut self, operand: impl Display) -> Self {
        write!(self.text, "{}{operand}", self.separator).expect("a string takes any text");
        Self { separator: ", ", ..self }
    }

    fn shape(self, shape: Shape) -> Self {
        match shape {
            Shape::Plain => self,
            Shape::Short => self.with(Condition::False),
            Shape::Set(condition) => self.with(condition),
            Shape::Jump(jump) => self.jump(jump),
        }
    }

    fn optional_jump(self, jump: Jump) -> Self {
        if jump == Jump::NEVER { self } else { self.jump(jump) }
    }

    fn jump(self, jump: Jump) -> Self {
        self.with(jump.condition).target(jump.target)
    }

    fn target(self, target: Pc) -> Self {
        self.with(format_args!("{:#x}", target.elf_address()))
    }
}
