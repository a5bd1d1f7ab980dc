//! Merges neighbouring instructions that together write a register pair.

use dpu_isa::{AluOp, Dest, Instruction, Jump, Operand, Reg, Shape, Source};

use super::instructions::{alu, move_immediate};
use super::{Item, Line};

pub(super) fn merge(lines: &mut Vec<Line>) {
    lines.dedup_by(|second, first| {
        let merged = first.plain().zip(second.plain()).and_then(|(a, b)| merged(a, b));
        merged.inspect(|&instruction| first.item = Item::Plain(instruction)).is_some()
    });
}

fn merged(first: Instruction, second: Instruction) -> Option<Instruction> {
    if let (Some((to_a, from_a)), Some((to_b, from_b))) = (as_move(first), as_move(second)) {
        let (dest, source) = (to_a.pair(), from_a.pair());
        let whole = to_a != to_b
            && from_a != from_b
            && (to_b.pair(), from_b.pair()) == (dest, source)
            && dest != source;
        let swap = (to_a == dest.low()) != (from_a == source.low());
        return whole.then_some(Instruction::MovePair { swap, dest, source, jump: Jump::NEVER });
    }
    let zeroes_high_half =
        |instruction, low: Reg| instruction == move_immediate(low.pair().high(), 0);
    if let Some(low) = low_half_written(first) {
        if zeroes_high_half(second, low) {
            return with_dest(first, Dest::Unsigned(low.pair()));
        }
        if second == alu(AluOp::Asr, low.pair().high().into(), low.into(), Operand::Imm(31)) {
            return with_dest(first, Dest::Signed(low.pair()));
        }
    }
    let low = low_half_written(second).filter(|&low| zeroes_high_half(first, low))?;
    let reads_high_half = second.registers_read().into_iter().any(|reg| reg == low.pair().high());
    with_dest(second, Dest::Unsigned(low.pair())).filter(|_| !reads_high_half)
}

fn as_move(instruction: Instruction) -> Option<(Reg, Reg)> {
    match instruction {
        Instruction::Alu {
            op: AluOp::Or,
            dest: Dest::Reg(to),
            a: Source::Reg(from),
            b: Operand::Imm(0),
            shape: Shape::Short,
        } => Some((to, from)),
        _ => None,
    }
}

fn dest_of(instruction: &mut Instruction) -> Option<&mut Dest> {
    use {Instruction::*, dpu_isa::Load::*};
    match instruction {
        Alu { dest, .. } | Unary { dest, .. } | ShiftAdd { dest, .. } => Some(dest),
        Instruction::Load {
            load: Lbu(dest) | Lbs(dest) | Lhu(dest) | Lhs(dest) | Lw(dest),
            ..
        } => Some(dest),
        _ => None,
    }
}

fn low_half_written(mut instruction: Instruction) -> Option<Reg> {
    match dest_of(&mut instruction)? {
        Dest::Reg(reg) if *reg == reg.pair().low() => Some(*reg),
        _ => None,
    }
}

fn with_dest(mut instruction: Instruction, dest: Dest) -> Option<Instruction> {
    *dest_of(&mut instruction)? = dest;
    if let Instruction::Alu { op, dest, a, b, shape: Shape::Plain } = instruction {
        instruction = alu(op, dest, a, b);
    }
    instruction.encode().ok().map(|_| instruction)
}
