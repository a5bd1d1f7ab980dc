//! Drops the zeroing of a local buffer that a transfer then fills.

use std::ops::Range;

use dpu_isa::DmaOp;
use itertools::Itertools;

use crate::cfg::Block;
use crate::ir::{Body, ExitKind, Inst, Op, Operand, Program, Sharing};

/// How many blocks of bounds checks may lie between the two.
const MOST_BLOCKS: usize = 8;

pub fn remove(body: &mut Body, program: &Program) {
    let uses = body.use_counts();
    for block in body.cfg().order {
        for index in (0..body.blocks[block].insts.len()).rev() {
            let inst = &body.blocks[block].insts[index];
            if let Some(bytes) = filled(inst, program)
                && inst.results.iter().all(|&result| uses[result] == 0)
                && is_overwritten(body, program, (block, index), &bytes)
            {
                body.blocks[block].insts.remove(index);
            }
        }
    }
}

/// The bytes of the locals that a call of `memset` fills.
fn filled(inst: &Inst, program: &Program) -> Option<Range<u32>> {
    match (&inst.op, &inst.args[..]) {
        (&Op::Call(callee), &[Operand::Local(start), _, Operand::Const(len)])
            if program.functions[callee].symbol == "memset" =>
        {
            Some(start..start.checked_add(len)?)
        }
        _ => None,
    }
}

/// The bytes of the locals that an instruction touches, if that is known.
fn touched(inst: &Inst, program: &Program) -> Option<Range<u32>> {
    let len = match inst.op {
        _ if inst.op.is_pure() => return Some(0..0),
        Op::Load { size, access, .. } | Op::Store(size, access) => match access.sharing {
            Sharing::Atomic { .. } => return None,
            Sharing::Plain | Sharing::Volatile => size.bytes(),
        },
        Op::Dma { length, .. } => 8 * (u32::from(length) + 1),
        _ => return filled(inst, program),
    };
    match inst.args[0] {
        Operand::Local(start) if start < 1 << 16 => Some(start..start + len),
        Operand::Data { .. } => Some(0..0),
        _ => None,
    }
}

fn is_overwritten(
    body: &Body,
    program: &Program,
    (block, index): (Block, usize),
    bytes: &Range<u32>,
) -> bool {
    // A panic may show what is in memory only if it is given an address.
    let is_plain_panic = |block: Block| {
        let data = &body.blocks[block];
        let is_pure = data.insts.iter().all(|inst| inst.op.is_pure());
        let shows_locals = data.operands().any(|operand| matches!(operand, Operand::Local(_)));
        matches!(data.exit.kind, ExitKind::Panic(_)) && is_pure && !shows_locals
    };
    let only_successor = |&block: &Block| {
        let targets = body.blocks[block].exit.edges.iter().map(|edge| edge.target);
        targets.filter(|&target| !is_plain_panic(target)).exactly_one().ok()
    };
    let blocks = std::iter::successors(Some(block), only_successor).take(MOST_BLOCKS);
    for inst in blocks.flat_map(|block| &body.blocks[block].insts).skip(index + 1) {
        match touched(inst, program) {
            Some(other) if other.end <= bytes.start || bytes.end <= other.start => {}
            Some(other) => {
                let is_read_in = matches!(inst.op, Op::Dma { op: DmaOp::Ldma, .. });
                return is_read_in
                    && other.start % 8 == 0
                    && other.start <= bytes.start
                    && bytes.end <= other.end;
            }
            None => return false,
        }
    }
    false
}
