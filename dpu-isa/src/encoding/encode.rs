//! From an instruction to its word, group by group.

use super::EncodeError::{self, NoSuchForm};
use super::conditions::{Class, SAFE_POINTER, Shapes};
use super::fields::*;
use super::opcodes as opcode;
use crate::{
    Access, AluOp, BitOp, Constant, Dest, Factor, Instruction, Jump, Load, Operand, Pair, Reg,
    Shape, Size, Source, StepOp, Stored, UnaryOp,
};

type Word = Result<u64, EncodeError>;

pub fn instruction(instruction: Instruction) -> Word {
    Ok(match instruction {
        Instruction::Alu { op, dest, a, b, shape } => alu(op, dest, a, b, shape)?,
        Instruction::Unary { op, dest, a, shape } => unary(op, dest, a, shape)?,
        Instruction::ShiftAdd { op, dest, base, a, shift, shape } => {
            group_l(dest)
                | F_TOP.put(opcode::l::SHIFT_ADD.code_of_any(op))
                | put_a(a)
                | put_b(base)
                | shift_count(shift.into())?
                | register_shape(shape, Shapes::without_set(Class::SHIFT_ADD), K)?
        }
        Instruction::Step { op: StepOp::Mul, a: Source::ZERO, .. } => {
            return Err(NoSuchForm("`mul_step` cannot multiply by the register `zero`"));
        }
        Instruction::Step { op, dest, a, source, shift, jump } => {
            pair_operation(opcode::l::STEP.code_of_any(op), dest, a, source)
                | shift_count(shift.into())?
                | put_jump(jump, opcode::step_class(op), K)?
        }
        Instruction::MovePair { swap, dest, source, jump } => {
            let code = if swap { opcode::l::SWAPD_F_TOP } else { opcode::l::MOVD_F_TOP };
            pair_operation(code, dest, Source::ZERO, source) | put_jump(jump, Class::MOVE_PAIR, K)?
        }
        Instruction::SafeArithmetic { subtract, dest, a, b } => safe(subtract, dest, a, b)?,
        Instruction::Call { link, a, b } => call(link, a, b)?,
        Instruction::Time { dest, configuration, shape } => time(dest, configuration, shape)?,
        Instruction::Load { load: what, access } => load(what, access)?,
        Instruction::Store { size, access, value } => store(size, access, value)?,
        Instruction::Dma { op, wram, mram, length } => {
            T.put(m::GROUP)
                | P.put(opcode::m::DMA.code_of_any(op))
                | put_a(wram)
                | put_b(mram)
                | m::DMA_LENGTH.put(length)
        }
        Instruction::Bit { op, a, offset, jump } => bit(op, a, offset.into(), jump)?,
        Instruction::Stop { jump } => {
            control(opcode::m::STOP, Constant::Id.into()) | put_jump(jump, Class::RUN, K)?
        }
        Instruction::Fault { code } => {
            control(opcode::m::FAULT, Source::ZERO) | IMM24.put_signed("fault code", code)?
        }
        Instruction::Tell { a, offset } => {
            control(opcode::m::TELL, a.into()) | IMM24.put_signed("offset", offset)?
        }
        Instruction::Nop => control(opcode::m::TELL, Source::ZERO),
    })
}

fn alu(op: AluOp, dest: Dest, a: Source, b: Operand, shape: Shape) -> Word {
    if let Some(code) = opcode::l::SHIFT.code(op) {
        return Ok(group_l(dest) | put_a(a) | shift(code, b, shape)?);
    }
    match b {
        Operand::Reg(b) => Ok(put_a(a) | put_b(b) | alu_with_register(op, dest, shape)?),
        Operand::Imm(value) if shape == Shape::Plain => wide_immediate(op, dest, a, value),
        Operand::Imm(value) => Ok(put_a(a) | put_no_b() | short_immediate(op, dest, value, shape)?),
    }
}

fn alu_with_register(op: AluOp, dest: Dest, shape: Shape) -> Word {
    let arithmetic_shape =
        || register_shape(shape, opcode::arithmetic_shapes(op), a::SUB_CONDITION);
    let logic_shape = || register_shape(shape, Shapes::with_set(Class::LOGIC), K);
    Ok(if let Some(code) = opcode::a::ARITHMETIC.code(op) {
        group_a(dest) | F_TOP.put(code) | X.put(opcode::a::ARITHMETIC_X) | arithmetic_shape()?
    } else if let Some(code) = opcode::l::LOGIC.code(op) {
        group_l(dest) | F.put(opcode::l::LOGIC_F) | X.put(code) | logic_shape()?
    } else if let AluOp::Mul(first, _) = op {
        let code = opcode::a::MULTIPLY.code(op).ok_or(NoSuchForm(
            "in a multiplication of a signed and an unsigned byte, the signed one comes first",
        ))?;
        check_extension(dest, matches!(first, Factor::Sl | Factor::Sh))?;
        group_a(dest) | X.put(code) | arithmetic_shape()?
    } else {
        group_l(dest) | F.put(opcode::l::CMPB4_F) | logic_shape()?
    })
}

/// Groups W and V.
fn wide_immediate(op: AluOp, dest: Dest, a: Source, value: i32) -> Word {
    const NO_FORM: EncodeError = NoSuchForm("this form cannot take a 32-bit immediate");
    const NO_CONSTANT: EncodeError =
        NoSuchForm("with a 32-bit immediate, the source of this form must be one of r0 to r23");

    let value = value.cast_unsigned();
    let code = opcode::WIDE.code(op).ok_or(NO_FORM)?;
    let group_w = T.put(code) | C.put(dest_code(dest)) | put_a(a) | put_no_b() | IMM32.put(value);
    // In group W, `and` with a constant register means a pair as the destination.
    let extends = op == AluOp::And && a.reg().is_none();
    let group_v = match dest {
        Dest::Reg(_) => return if extends { Err(NO_CONSTANT) } else { Ok(group_w) },
        Dest::Signed(_) | Dest::Unsigned(_) if extends => return Ok(group_w),
        Dest::Signed(_) | Dest::Unsigned(_) => {
            let kind = opcode::WIDE_INTO_PAIR.code(op).ok_or(NO_FORM)?;
            v::KIND.put(kind) | C.put(dest_code(dest)) | v::PAIR_IMM.put(value)
        }
        Dest::Zero => {
            v::KIND.put(v::ZERO_KIND) | v::ZERO_OPERATION.put(code) | v::ZERO_IMM.put(value)
        }
    };
    Ok(group_v | A_TOP.put(ABSENT) | put_b(a.reg().ok_or(NO_CONSTANT)?))
}

fn short_immediate(op: AluOp, dest: Dest, value: i32, shape: Shape) -> Word {
    let (word, immediate) = if let Some(code) = opcode::a::ARITHMETIC.code(op) {
        let shapes = opcode::arithmetic_shapes(op);
        let word = group_a(dest) | F_TOP.put(code) | put_shape(shape, shapes, a::SUB_CONDITION)?;
        (word, a::immediate(dest, shape))
    } else if let Some(code) = opcode::l::LOGIC.code(op) {
        let shapes = Shapes::with_set(Class::LOGIC);
        (group_l(dest) | F.put(code) | put_shape(shape, shapes, K)?, l::immediate(dest, shape))
    } else {
        return Err(NoSuchForm("this operation cannot take an immediate"));
    };
    Ok(word | immediate.put_signed("immediate", value)?)
}

fn shift(code: u32, count: Operand, shape: Shape) -> Word {
    let (operation, class) = match count {
        Operand::Reg(count) => {
            (F.put(opcode::l::SHIFT_F) | X.put(code) | put_b(count), Class::SHIFT)
        }
        Operand::Imm(count) => {
            let word = F.put(opcode::l::CONSTANT_SHIFT_F)
                | l::CONSTANT_SHIFT_OPERATION.put(code)
                | put_no_b()
                | shift_count(count)?;
            (word, Class::CONSTANT_SHIFT)
        }
    };
    Ok(operation | register_shape(shape, Shapes::with_set(class), l::SHIFT_CONDITION)?)
}

fn unary(op: UnaryOp, dest: Dest, a: Source, shape: Shape) -> Word {
    match op {
        UnaryOp::Extub | UnaryOp::Extuh => check_extension(dest, false)?,
        UnaryOp::Extsb | UnaryOp::Extsh => check_extension(dest, true)?,
        _ => {}
    }
    let operation = match opcode::l::UNARY.code(op) {
        Some(code) => F.put(opcode::l::UNARY_F) | X.put(code),
        None => F.put(opcode::l::SATS_F),
    };
    let shape = register_shape(shape, opcode::unary_shapes(op), K)?;
    Ok(group_l(dest) | operation | put_a(a) | put_no_b() | shape)
}

fn pair_operation(code: u32, dest: Pair, a: Source, source: Pair) -> u64 {
    group_l(dest.high().into()) | F_TOP.put(code) | put_a(a) | put_b_pair(source)
}

fn safe(subtract: bool, dest: Reg, a: Source, b: Operand) -> Word {
    let (difference, operands) = match b {
        Operand::Imm(value) => {
            let immediate = IMM24.put_within("immediate", value, -0x1_0000, 0xffff)?;
            (AluOp::Sub, put_a(a) | put_no_b() | immediate)
        }
        Operand::Reg(b) => {
            let a = a.reg().ok_or(NoSuchForm("both safe pointers must be general registers"))?;
            (AluOp::Rsub, put_b(a) | put_a(b) | X.put(opcode::a::ARITHMETIC_X))
        }
    };
    let code = opcode::a::ARITHMETIC.code_of_any(if subtract { difference } else { AluOp::Add });
    Ok(group_a(dest.into()) | F_TOP.put(code) | a::CONDITION.put(SAFE_POINTER) | operands)
}

fn call(link: Dest, a: Source, b: Operand) -> Word {
    if link.pair().is_some() {
        return Err(NoSuchForm("a call cannot write a pair"));
    }
    let second = match b {
        Operand::Reg(b) => F.put(opcode::l::LOGIC_F) | X.put(opcode::l::CALL) | put_b(b),
        Operand::Imm(offset) => {
            let offset = l::immediate(link, Shape::Short).put_unsigned("target", offset)?;
            F.put(opcode::l::CALL) | put_no_b() | offset
        }
    };
    Ok(group_l(link) | put_a(a) | second)
}

fn time(dest: Dest, configuration: Option<Reg>, shape: Shape) -> Word {
    let sources = match configuration {
        None => A.put(opcode::a::TIME_A),
        Some(reg) => A.put(opcode::a::TIME_CFG_A) | put_b(reg),
    };
    let operation = F_TOP.put(opcode::a::TIME_F_TOP) | X.put(opcode::a::TIME_X);
    let shape = register_shape(shape, Shapes::without_set(Class::TIME), K)?;
    Ok(group_a(dest) | operation | sources | shape)
}

fn load(load: Load, access: Access) -> Word {
    let (size, signed, dest) = match load {
        Load::Lbu(dest) => (Size::Byte, false, dest),
        Load::Lbs(dest) => (Size::Byte, true, dest),
        Load::Lhu(dest) => (Size::Half, false, dest),
        Load::Lhs(dest) => (Size::Half, true, dest),
        Load::Lw(dest) => (Size::Word, false, dest),
        Load::Ld(pair) => (Size::Double, false, pair.high().into()),
    };
    if dest == Dest::Zero {
        return Err(NoSuchForm("a load cannot have the destination `zero`"));
    }
    if size < Size::Word {
        check_extension(dest, signed)?;
    }
    Ok(memory_access(size, access, dest.pair().is_some())?
        | C.put(dest_code(dest))
        | put_no_b()
        | m::SIGNED_LOAD.put(signed)
        | IMM24.put_signed("offset", access.offset)?)
}

fn store(size: Size, access: Access, value: Stored) -> Word {
    let (source, offset) = match value {
        Stored::Reg(reg) if size != Size::Double => (put_b(reg), m::STORE_OFFSET24),
        Stored::Pair(pair) if size == Size::Double => (put_b_pair(pair), m::STORE_OFFSET24),
        Stored::Reg(_) => return Err(NoSuchForm("`sd` stores a pair, not a single register")),
        Stored::Pair(_) => return Err(NoSuchForm("only `sd` stores a pair")),
        Stored::Imm(value) | Stored::Id(value) => {
            (put_no_b() | m::stored(size).put_signed("immediate", value.into())?, m::STORE_OFFSET12)
        }
    };
    Ok(memory_access(size, access, matches!(value, Stored::Id(_)))?
        | C_TOP.put(ABSENT)
        | source
        | offset.put_signed("offset", access.offset)?)
}

/// What loads and stores share.
fn memory_access(size: Size, access: Access, extended: bool) -> Word {
    let kind = match (extended, access.safe) {
        (false, _) => opcode::m::ACCESS_F_TOP,
        (true, false) => opcode::m::EXTENDED_ACCESS_F_TOP,
        (true, true) => return Err(NoSuchForm("this form cannot take a safe pointer")),
    };
    Ok(T.put(m::GROUP)
        | F_TOP.put(kind)
        | m::SAFE.put(access.safe)
        | m::BIG_ENDIAN.put(access.big_endian)
        | m::SIZE.put(opcode::m::SIZE.code_of_any(size))
        | put_a(access.base))
}

fn bit(op: BitOp, a: Source, offset: i32, jump: Jump) -> Word {
    if let Some(code) = opcode::m::RUN.code(op) {
        let offset = IMM8.put_signed("offset", offset)?;
        return Ok(control(code, a) | offset | put_jump(jump, Class::RUN, K)?);
    }
    let class = if op == BitOp::Acquire { Class::ACQUIRE } else { Class::RELEASE };
    Ok(T.put(m::GROUP)
        | C_TOP.put(ABSENT)
        | m::LOCK_MARK.put(true)
        | put_a(a)
        | put_no_b()
        | m::LOCK_OFFSET.put_signed("offset", offset)?
        | put_jump(jump, class, m::LOCK_CONDITION)?)
}

fn control(code: u32, a: Source) -> u64 {
    T.put(m::GROUP) | m::CONTROL.put(code) | put_a(a) | put_no_b()
}

fn group_a(dest: Dest) -> u64 {
    C_TOP.put(ABSENT) | a::DEST.put(dest_code(dest)) | a::DEST_IS_PAIR.put(dest.pair().is_some())
}

fn group_l(dest: Dest) -> u64 {
    l::MARK.put(true) | C.put(dest_code(dest)) | l::DEST_IS_PAIR.put(dest.pair().is_some())
}

/// A result that is signed or unsigned by nature extends into a pair in that way only.
fn check_extension(dest: Dest, signed: bool) -> Result<(), EncodeError> {
    match dest {
        Dest::Signed(_) if !signed => Err(NoSuchForm("an unsigned result has no `.s` form")),
        Dest::Unsigned(_) if signed => Err(NoSuchForm("a signed result has no `.u` form")),
        _ => Ok(()),
    }
}

fn shift_count(count: i32) -> Word {
    SHIFT.put_unsigned("shift count", count)
}

/// The shape of a form that has no immediate, or only a shift count.
fn register_shape(shape: Shape, shapes: Shapes, condition: Field) -> Word {
    if shape == Shape::Short {
        return Err(NoSuchForm("this form cannot end in `false`"));
    }
    put_shape(shape, shapes, condition)
}

fn put_shape(shape: Shape, shapes: Shapes, condition: Field) -> Word {
    match shape {
        Shape::Plain | Shape::Short => Ok(0),
        Shape::Set(tested) => Ok(condition.put(shapes.set_code(tested)?)),
        Shape::Jump(jump) => put_jump(jump, shapes.jump, condition),
    }
}

fn put_jump(jump: Jump, class: Class, condition: Field) -> Word {
    Ok(condition.put(class.code(jump.condition)?) | P.put(jump.target.0))
}
