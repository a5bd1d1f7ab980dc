//! From the text of one instruction, alias or not, to its value.

use super::ParseError;
use super::expression::Names;
use super::mnemonics as names;
use super::operands::{Extension, Operands, Register};
use crate::{
    Access, AluOp, BitOp, Constant, Dest, EncodeError, Instruction, Jump, Load, Operand, Shape,
    Size, Source, Stored,
};

type Parsed = Result<Instruction, ParseError>;

pub fn instruction(text: &str, names: Names<'_>) -> Parsed {
    let text = text.trim();
    let (mnemonic, operands) = match text.split_once(char::is_whitespace) {
        Some((mnemonic, operands)) => (mnemonic, operands.split(',').map(str::trim).collect()),
        None if text.is_empty() => return Err(ParseError::Missing("a mnemonic")),
        None => (text, Vec::new()),
    };
    let unknown = || ParseError::UnknownMnemonic(mnemonic.to_owned());
    let lower = mnemonic.to_ascii_lowercase();
    let (name, extension) = match lower.split_once('.') {
        None => (lower.as_str(), None),
        Some(("", _)) => return Err(ParseError::Directive(mnemonic.to_owned())),
        Some((name, "s")) => (name, Some(Extension::Signed)),
        Some((name, "u")) => (name, Some(Extension::Unsigned)),
        Some(_) => return Err(unknown()),
    };
    let mut operands = Operands::new(&operands, extension, names);
    let instruction = named(name, &mut operands)?.ok_or_else(unknown)?;
    if operands.extension.is_some() {
        return Err(unknown());
    }
    operands.finish()?;
    encodable(instruction)
}

/// Where an operation has no form with a 32-bit immediate, its final `false` may be left out.
fn encodable(instruction: Instruction) -> Parsed {
    match (instruction.encode(), instruction) {
        (Ok(_), _) => Ok(instruction),
        (
            Err(EncodeError::NoSuchForm(_)),
            Instruction::Alu { op, dest, a, b: b @ Operand::Imm(_), shape: Shape::Plain },
        ) => encodable(Instruction::Alu { op, dest, a, b, shape: Shape::Short }),
        (Err(error), _) => Err(error.into()),
    }
}

/// The instruction, or `None` if there is no such mnemonic.
fn named(name: &str, o: &mut Operands<'_>) -> Result<Option<Instruction>, ParseError> {
    Ok(Some(match name {
        "adds" | "subs" => safe_arithmetic(name == "subs", o)?,
        "add" | "sub" if matches!(o.peek_register(0), Some(Register::Safe(_))) => {
            safe_arithmetic(name == "sub", o)?
        }
        "move" => copy(o)?,
        "neg" => with_constant(AluOp::Rsub, o.dest()?, 0, o)?,
        "not" if o.remaining() == 3 && o.peek_register(1).is_none() => {
            with_constant(AluOp::Xor, Dest::Zero, -1, o)?
        }
        "not" => with_constant(AluOp::Xor, o.dest()?, -1, o)?,
        "jump" => call(Dest::Zero, o)?,
        "call" => call(o.dest()?, o)?,
        "movd" | "swapd" => Instruction::MovePair {
            swap: name == "swapd",
            dest: o.pair()?,
            source: o.pair()?,
            jump: o.optional_jump()?,
        },
        "stop" => Instruction::Stop { jump: o.optional_jump()? },
        "time" => Instruction::Time { dest: o.dest()?, configuration: None, shape: o.shape()? },
        "time_cfg" => {
            let dest = if o.remaining() == 1 { Dest::Zero } else { o.dest()? };
            Instruction::Time { dest, configuration: Some(o.reg()?), shape: o.shape()? }
        }
        "fault" => Instruction::Fault { code: o.immediate()? },
        "bkp" => Instruction::Fault { code: 0 },
        "tell" => Instruction::Tell { a: o.reg()?, offset: o.immediate()? },
        "nop" => Instruction::Nop,
        _ if let Some(op) = names::alu_op(name) => alu(op, o)?,
        _ if let Some(op) = names::UNARY.value(name) => {
            Instruction::Unary { op, dest: o.dest()?, a: o.source()?, shape: o.shape()? }
        }
        _ if let Some(op) = names::SHIFT_ADD.value(name) => Instruction::ShiftAdd {
            op,
            dest: o.dest()?,
            base: o.reg()?,
            a: o.source()?,
            shift: o.shift_count()?,
            shape: o.shape()?,
        },
        _ if let Some(op) = names::STEP.value(name) => Instruction::Step {
            op,
            dest: o.pair()?,
            a: o.source()?,
            source: o.pair()?,
            shift: o.shift_count()?,
            jump: o.optional_jump()?,
        },
        _ if let Some(condition) = names::COMPARE_AND_JUMP.value(name) => {
            compare(o.source()?, o.reg_or_immediate()?, Jump { condition, target: o.target()? })
        }
        _ if let Some(condition) = names::TEST_AND_JUMP.value(name) => {
            compare(o.source()?, Operand::Imm(0), Jump { condition, target: o.target()? })
        }
        _ if let Some(op) = names::DMA.value(name) => Instruction::Dma {
            op,
            wram: o.source()?,
            mram: o.reg()?,
            length: o.bounded("length", 0, u8::MAX.into())? as u8,
        },
        _ if let Some(op) = names::BIT.value(name) => bit(op, o)?,
        _ => match (memory(name, false, o)?, name.strip_suffix('s')) {
            (None, Some(name)) => return memory(name, true, o),
            (instruction, _) => return Ok(instruction),
        },
    }))
}

fn alu(op: AluOp, o: &mut Operands<'_>) -> Parsed {
    let dest = o.dest()?;
    let reversed = match op {
        AluOp::Sub => Some(AluOp::Rsub),
        AluOp::Subc => Some(AluOp::Rsubc),
        _ => None,
    };
    Ok(match reversed.filter(|_| o.peek_register(0).is_none()) {
        Some(op) => {
            let b = Operand::Imm(o.immediate()?);
            Instruction::Alu { op, dest, a: o.source()?, b, shape: o.shape()? }
        }
        None => Instruction::Alu {
            op,
            dest,
            a: o.source()?,
            b: o.reg_or_immediate()?,
            shape: o.shape()?,
        },
    })
}

fn with_constant(op: AluOp, dest: Dest, constant: i32, o: &mut Operands<'_>) -> Parsed {
    Ok(Instruction::Alu { op, dest, a: o.source()?, b: Operand::Imm(constant), shape: o.shape()? })
}

fn copy(o: &mut Operands<'_>) -> Parsed {
    let dest = o.dest()?;
    let (op, a, value, shape) = match (o.peek_register(0), o.remaining()) {
        (Some(_), 1) => (AluOp::Or, o.source()?, 0, Shape::Short),
        (Some(_), _) => (AluOp::Or, o.source()?, 0, o.shape()?),
        (None, 1) if dest.pair().is_some() => {
            (AluOp::And, Constant::Lneg.into(), o.immediate()?, Shape::Plain)
        }
        (None, _) => (AluOp::Or, Source::ZERO, o.immediate()?, o.shape()?),
    };
    Ok(Instruction::Alu { op, dest, a, b: Operand::Imm(value), shape })
}

fn compare(a: Source, b: Operand, jump: Jump) -> Instruction {
    Instruction::Alu { op: AluOp::Sub, dest: Dest::Zero, a, b, shape: Shape::Jump(jump) }
}

fn safe_arithmetic(subtract: bool, o: &mut Operands<'_>) -> Parsed {
    let (dest, (a, _)) = (o.pointer_reg()?, o.pointer()?);
    let b = match o.peek_register(0) {
        Some(_) => Operand::Reg(o.pointer_reg()?),
        None => Operand::Imm(o.immediate()?),
    };
    Ok(Instruction::SafeArithmetic { subtract, dest, a, b })
}

fn call(link: Dest, o: &mut Operands<'_>) -> Parsed {
    if o.peek_register(0).is_none() {
        return Ok(Instruction::Call { link, a: Source::ZERO, b: Operand::Imm(o.index()?) });
    }
    let a = o.source()?;
    let b = match o.peek_register(0) {
        Some(_) => Operand::Reg(o.reg()?),
        None if o.remaining() == 0 => Operand::Imm(0),
        None => Operand::Imm(o.index()?),
    };
    Ok(Instruction::Call { link, a, b })
}

fn bit(op: BitOp, o: &mut Operands<'_>) -> Parsed {
    let a = o.source()?;
    let (offset, jump) = match op {
        BitOp::Acquire | BitOp::Release => {
            (o.bounded("offset", i16::MIN.into(), i16::MAX.into())?, o.jump()?)
        }
        _ => (o.bounded("offset", i8::MIN.into(), i8::MAX.into())?, o.optional_jump()?),
    };
    Ok(Instruction::Bit { op, a, offset: offset as i16, jump })
}

/// A load or a store, or `None` if `name` is neither.
fn memory(name: &str, safe: bool, o: &mut Operands<'_>) -> Result<Option<Instruction>, ParseError> {
    let read_load: fn(&mut Operands<'_>) -> Result<Load, ParseError> = match name {
        "lbu" => |o| o.dest().map(Load::Lbu),
        "lbs" => |o| o.dest().map(Load::Lbs),
        "lhu" => |o| o.dest().map(Load::Lhu),
        "lhs" => |o| o.dest().map(Load::Lhs),
        "lw" => |o| o.dest().map(Load::Lw),
        "ld" => |o| o.pair().map(Load::Ld),
        _ => {
            let stem = name.strip_suffix("_id");
            let size = names::STORE.value(stem.unwrap_or(name));
            return size.map(|size| store(size, stem.is_some(), safe, o)).transpose();
        }
    };
    let big_endian = o.big_endian()?;
    Ok(Some(Instruction::Load { load: read_load(o)?, access: access(big_endian, safe, o)? }))
}

fn store(size: Size, with_id: bool, safe: bool, o: &mut Operands<'_>) -> Parsed {
    let access = access(o.big_endian()?, safe, o)?;
    let value = match o.peek_register(0) {
        _ if with_id && o.remaining() == 0 => Stored::Id(0),
        _ if with_id => Stored::Id(stored_immediate(size, o)?),
        Some(_) if size == Size::Double => Stored::Pair(o.pair()?),
        Some(_) => Stored::Reg(o.reg()?),
        None => Stored::Imm(stored_immediate(size, o)?),
    };
    Ok(Instruction::Store { size, access, value })
}

/// An immediate that fills the whole access may be written as signed or as unsigned.
fn stored_immediate(size: Size, o: &mut Operands<'_>) -> Result<i16, ParseError> {
    Ok(match size {
        Size::Byte => (o.bounded("immediate", i8::MIN.into(), u8::MAX.into())? as i8).into(),
        Size::Half => o.bounded("immediate", i16::MIN.into(), u16::MAX.into())? as i16,
        Size::Word | Size::Double => {
            o.bounded("immediate", i16::MIN.into(), i16::MAX.into())? as i16
        }
    })
}

fn access(big_endian: bool, safe: bool, o: &mut Operands<'_>) -> Result<Access, ParseError> {
    let (base, safe_base) = o.pointer()?;
    Ok(Access { base, offset: o.immediate()?, big_endian, safe: safe || safe_base })
}
