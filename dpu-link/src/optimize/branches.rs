//! Turns choices into branches. The machine has no conditional move, and a branch, taken or not,
//! costs no more than the comparison that it holds.

use cranelift_entity::{EntityRef, SecondaryMap};

use super::dead;
use crate::cfg::{Block, Loops};
use crate::ir::{
    BinaryOp, BlockData, Body, Comparison, Edge, Exit, ExitKind, Inst, KnownBits, Op, Operand,
    UnaryOp, Value,
};

pub fn expand(body: &mut Body) {
    split_wide_equalities(body);
    let conditions = Conditions::new(body);
    remove_width_hints(body);
    // New blocks go to the end, and get their turn.
    let mut index = 0;
    while index < body.blocks.len() {
        let block = Block::new(index);
        expand_first_selects(body, block);
        conditions.split(body, block, |_| true);
        index += 1;
    }
    dead::remove(body);
    thread_flags(body);
    split_edges(body);
}

/// Gives each reason to leave a loop its own branch, so that those on counters can be recognised.
pub fn split_loop_exits(body: &mut Body) {
    let (cfg, conditions) = (body.cfg(), Conditions::new(body));
    let loops = Loops::new(&cfg);
    for &block in &cfg.order {
        let targets = body.blocks[block].exit.edges.iter().map(|edge| edge.target);
        let outside: Vec<_> = targets.filter(|&target| loops.is_exit(block, target)).collect();
        let mut pending = vec![block];
        while let Some(test) = pending.pop() {
            pending.extend(conditions.split(body, test, |edge| outside.contains(&edge.target)));
        }
    }
}

/// Two words are mostly told apart by the first, so a branch tests them one after the other.
fn split_wide_equalities(body: &mut Body) {
    let uses = body.use_counts();
    for block in body.blocks.keys() {
        let data = &body.blocks[block];
        let decides = |inst: &&Inst| {
            inst.results.len() == 1
                && uses[inst.results[0]] == 1
                && data.exit.args[..] == [inst.results[0].into()]
        };
        let test =
            data.insts.iter().find(decides).filter(|_| data.exit.kind == ExitKind::Branch).cloned();
        if let Some(Inst { op: op @ Op::Compare(comparison), args, source, .. }) = test
            && let (&[low_a, high_a, low_b, high_b], true) = (&args[..], comparison.is_equality())
        {
            let words = [[low_a, low_b], [high_a, high_b]]
                .map(|args| body.push(block, op.clone(), &args, source));
            let both = if comparison == Comparison::Eq { BinaryOp::And } else { BinaryOp::Or };
            body.blocks[block].exit.args[0] = body.push(block, Op::Binary(both), &words, source);
        }
    }
}

/// Where a block only branches on a flag that it receives, each way into it branches for itself, so
/// that the flag need not be made.
fn thread_flags(body: &mut Body) {
    let (cfg, uses) = (body.cfg(), body.use_counts());
    for &block in &cfg.order[1..] {
        let BlockData { params, insts, exit } = body.blocks[block].clone();
        let is_flag = |param: Value| uses[param] == 1 && exit.args[..] == [param.into()];
        let is_header = cfg.predecessors[block].iter().any(|&from| cfg.is_backward(from, block));
        let is_bare = insts.is_empty()
            && exit.kind == ExitKind::Branch
            && exit.edges.iter().all(|edge| edge.args.is_empty());
        if is_header || !is_bare || !matches!(params[..], [param] if is_flag(param)) {
            continue;
        }
        for from in body.blocks.keys() {
            for index in 0..body.blocks[from].exit.edges.len() {
                let edge = body.blocks[from].exit.edges[index].clone();
                let onward = match edge.args[..] {
                    _ if edge.target != block => continue,
                    [Operand::Const(flag)] => exit.edges[usize::from(flag == 0)].target,
                    _ => {
                        let exit = Exit { args: edge.args[..].into(), ..exit.clone() };
                        body.blocks.push(BlockData { exit, ..BlockData::default() })
                    }
                };
                body.blocks[from].exit.edges[index] =
                    Edge { unlikely: edge.unlikely, ..Edge::to(onward) };
            }
        }
        body.blocks[block] = BlockData::default();
    }
}

fn remove_width_hints(body: &mut Body) {
    body.substitute(&width_hints(body));
}

fn width_hints(body: &Body) -> SecondaryMap<Value, Option<Operand>> {
    let mut replacements = SecondaryMap::new();
    for inst in body.insts().filter(|inst| matches!(inst.op, Op::Unary(UnaryOp::Narrow(_)))) {
        replacements[inst.results[0]] = Some(inst.args[0]);
    }
    replacements
}

/// Ends the block at its first select; those right after it on the same condition share the branch.
fn expand_first_selects(body: &mut Body, block: Block) {
    let data = &mut body.blocks[block];
    let Some(start) = data.insts.iter().position(|inst| inst.op == Op::Select) else { return };
    let mut rest = data.insts.split_off(start);
    let (condition, source) = (rest[0].args[0], rest[0].source);
    let count =
        rest.iter().take_while(|inst| inst.op == Op::Select && inst.args[0] == condition).count();

    let (mut params, mut arms) = (Vec::<Value>::new(), [Vec::new(), Vec::new()]);
    for select in rest.drain(..count) {
        for (args, &chosen) in arms.iter_mut().zip(&select.args[1..]) {
            let earlier = params.iter().position(|&param| chosen == param.into());
            args.push(earlier.map_or(chosen, |index| args[index]));
        }
        params.push(select.results[0]);
    }
    let exit = std::mem::take(&mut data.exit);
    let join = body.blocks.push(BlockData { params, insts: rest, exit });
    body.blocks[block].exit =
        Exit::branch(condition, arms.map(|args| Edge { args, ..Edge::to(join) }), source);
}

/// The conditions that are `a & b` or `a | b` of two flags, and that only one place reads.
struct Conditions(SecondaryMap<Value, Option<(BinaryOp, Operand, Operand)>>);

impl Conditions {
    fn new(body: &Body) -> Self {
        let (known, uses, hints) =
            (KnownBits::analyze(body, &body.cfg()), body.use_counts(), width_hints(body));
        let mut parts = SecondaryMap::new();
        for data in body.blocks.values() {
            // One that is computed in another block may have been taken out of a loop.
            let is_read_here =
                |value: Value| data.operands().any(|operand| operand == value.into());
            for inst in &data.insts {
                if let (&Op::Binary(op @ (BinaryOp::And | BinaryOp::Or)), &[a, b]) =
                    (&inst.op, &inst.args[..])
                    && known.of(a).is_bool()
                    && known.of(b).is_bool()
                    && uses[inst.results[0]] == 1
                    && is_read_here(inst.results[0])
                {
                    parts[inst.results[0]] =
                        Some((op, crate::ir::resolve(&hints, a), crate::ir::resolve(&hints, b)));
                }
            }
        }
        Self(parts)
    }

    /// Tests the two flags one after the other, if `may_share` allows both tests to have the edge that
    /// either decides alone. Returns the new blocks.
    fn split(
        &self,
        body: &mut Body,
        block: Block,
        may_share: impl Fn(&Edge) -> bool,
    ) -> Vec<Block> {
        let mut tests = Vec::new();
        while let exit @ Exit { kind: ExitKind::Branch, .. } = &body.blocks[block].exit
            && let Some((op, first, second)) =
                exit.args[0].as_value().and_then(|condition| self.0[condition])
            && may_share(&exit.edges[usize::from(op == BinaryOp::And)])
        {
            let mut exit = exit.clone();
            exit.args[0] = second;
            let second_test = body.blocks.push(BlockData { exit, ..BlockData::default() });
            let exit = &mut body.blocks[block].exit;
            exit.args[0] = first;
            exit.edges[usize::from(op == BinaryOp::Or)] = Edge::to(second_test);
            tests.push(second_test);
        }
        tests
    }
}

/// Gives each edge that passes arguments a block of its own, where its copies can go.
fn split_edges(body: &mut Body) {
    for block in body.blocks.keys() {
        let mut exit = std::mem::take(&mut body.blocks[block].exit);
        if exit.kind != ExitKind::Jump {
            let mut made: Vec<(Edge, Block)> = Vec::new();
            for edge in exit.edges.iter_mut().filter(|edge| !edge.args.is_empty()) {
                let existing =
                    made.iter().find(|(other, _)| other == edge).map(|&(_, target)| target);
                let target = existing.unwrap_or_else(|| {
                    let target = body.blocks.push(BlockData {
                        exit: Exit::jump(edge.clone(), exit.source),
                        ..BlockData::default()
                    });
                    made.push((edge.clone(), target));
                    target
                });
                *edge = Edge { unlikely: edge.unlikely, ..Edge::to(target) };
            }
        }
        body.blocks[block].exit = exit;
    }
}
