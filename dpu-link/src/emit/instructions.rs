//! Makes and changes single instructions. The encoder says what exists.

use dpu_isa::{
    Access, AluOp, Condition, Dest, Instruction, Jump, Load, Operand, Pc, Reg, Shape, Size, Source,
    Stored,
};

/// The plain form, in whichever of its two encodings these operands have.
pub fn alu(op: AluOp, dest: Dest, a: Source, b: Operand) -> Instruction {
    let long = Instruction::Alu { op, dest, a, b, shape: Shape::Plain };
    if long.encode().is_ok() {
        long
    } else {
        Instruction::Alu { op, dest, a, b, shape: Shape::Short }
    }
}

pub fn move_register(to: Reg, from: Source) -> Instruction {
    Instruction::Alu {
        op: AluOp::Or,
        dest: to.into(),
        a: from,
        b: Operand::Imm(0),
        shape: Shape::Short,
    }
}

pub fn move_immediate(to: Reg, value: i32) -> Instruction {
    alu(AluOp::Or, to.into(), Source::ZERO, Operand::Imm(value))
}

pub fn load_word(to: Reg, base: impl Into<Source>, offset: i32) -> Instruction {
    Instruction::Load { load: Load::Lw(to.into()), access: Access::new(base, offset) }
}

pub fn store_in_frame(offset: i32, from: Reg) -> Instruction {
    Instruction::Store {
        size: Size::Word,
        access: Access::new(Reg::STACK, offset),
        value: Stored::Reg(from),
    }
}

pub fn jump(base: impl Into<Source>) -> Instruction {
    Instruction::Call { link: Dest::Zero, a: base.into(), b: Operand::Imm(0) }
}

/// A jump whose target is still open.
pub fn jump_if(condition: Condition) -> Jump {
    Jump { condition, target: Pc(0) }
}

pub fn takes_carry(instruction: Instruction) -> bool {
    matches!(instruction, Instruction::Alu { op, .. } if crate::machine::takes_carry(op))
}

/// The instruction with a jump added, if it has none and there is such a form.
pub fn with_jump(mut instruction: Instruction, condition: Condition) -> Option<Instruction> {
    use Instruction::*;
    match &mut instruction {
        Alu { shape, .. } | Unary { shape, .. } | ShiftAdd { shape, .. }
            if matches!(shape, Shape::Plain | Shape::Short) =>
        {
            *shape = Shape::Jump(jump_if(condition));
        }
        Step { jump, .. } | MovePair { jump, .. } if *jump == Jump::NEVER => {
            *jump = jump_if(condition)
        }
        _ => return None,
    }
    instruction.encode().ok().map(|_| instruction)
}

pub fn jump_of(instruction: &mut Instruction) -> Option<&mut Jump> {
    use Instruction::*;
    match instruction {
        Alu { shape: Shape::Jump(jump), .. }
        | Unary { shape: Shape::Jump(jump), .. }
        | ShiftAdd { shape: Shape::Jump(jump), .. } => Some(jump),
        Step { jump, .. } | MovePair { jump, .. } | Bit { jump, .. } => Some(jump),
        _ => None,
    }
}

/// Fills in the jump's target, or else the immediate.
pub fn with_target(mut instruction: Instruction, target: Pc) -> Instruction {
    if let Some(jump) = jump_of(&mut instruction) {
        jump.target = target;
    } else if let Instruction::Alu { b, .. } | Instruction::Call { b, .. } = &mut instruction {
        *b = Operand::Imm(target.0.into());
    }
    instruction
}
