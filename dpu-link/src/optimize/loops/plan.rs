//! Decides which loops to unroll and how far, within the room that IRAM has left.

use cranelift_entity::SecondaryMap;

use super::shape::{Loop, Survey};
use crate::call_graph::CallGraph;
use crate::cfg::Block;
use crate::compile::assemble_own;
use crate::ir::{
    Access, Body, Definition, Frequencies, FuncId, Inst, KnownBits, Op, Program, Sharing,
};

/// Unrolling stops when counting and testing are less than this share of a loop's time.
const TOLERABLE_OVERHEAD: f64 = 0.03;
/// The most instructions in an unrolled loop.
const LARGEST: u32 = 96;
/// Where rounds may be left over, they run at the old speed, so there should be few.
const MOST_COPIES_WITH_REST: u32 = 8;
const MOST_COPIES: u32 = 16;
/// What a routine such as a multiplication takes, roughly.
const ROUTINE_INSTRUCTIONS: u32 = 24;
/// A loop that runs fewer rounds per launch is on the way to a panic.
const COLD: f64 = 1e-3;

pub struct Unrolling {
    pub function: FuncId,
    pub header: Block,
    pub copies: u32,
    /// The instructions that it adds.
    growth: u32,
    /// The instructions that it saves per launch, by estimate.
    gain: f64,
}

/// The unrollings that gain most for their size, as far as they fit in `capacity` instructions.
pub fn plan(program: &mut Program, graph: &CallGraph, capacity: u32) -> Vec<Unrolling> {
    let mut is_routine = SecondaryMap::<FuncId, bool>::new();
    let mut size = 0;
    for &id in &graph.functions {
        size += match &program.functions[id].definition {
            Definition::Ssa(body) => {
                body.insts().map(length).sum::<usize>() + body.cfg().order.len()
            }
            Definition::Assembly { text, .. } => {
                is_routine[id] = true;
                assemble_own(text, 0, &|_| Some(0)).len()
            }
            Definition::Missing => 0,
        };
    }

    let (mut calls, mut wishes) = (SecondaryMap::<FuncId, f64>::new(), Vec::new());
    for &function in graph.components.iter().rev().flatten() {
        let Some(body) = program.functions[function].body_mut() else { continue };
        // The entry point, and what is called through pointers, count as called once.
        let called = if calls[function] == 0.0 { 1.0 } else { calls[function] };
        let survey = Survey::new(body);
        let frequencies = Frequencies::estimate(body, &survey.cfg, &survey.loops);
        for &block in &survey.cfg.order {
            for inst in &body.blocks[block].insts {
                if let Op::Call(callee) = inst.op {
                    calls[callee] += called * frequencies.of(block);
                }
            }
        }
        let known = KnownBits::analyze(body, &survey.cfg);
        for header in survey.loops.headers(&survey.cfg) {
            let rounds = called * frequencies.of(header);
            let is_innermost = |of: &Loop<'_>| {
                of.blocks.iter().all(|&block| survey.loops.innermost(block) == Some(header))
            };
            let of =
                Loop::new(body, &survey, header).filter(|of| rounds > COLD && is_innermost(of));
            let wish = of.and_then(|of| wish(function, body, &of, &known, &is_routine));
            wishes.extend(wish.map(|wish| Unrolling { gain: wish.gain * rounds, ..wish }));
        }
    }

    // Copies, spills and the boot code are yet to come.
    let mut room = (capacity - capacity / 8).saturating_sub(size as u32);
    let worth = |wish: &Unrolling| wish.gain / f64::from(wish.growth);
    wishes.sort_by(|a, b| worth(b).total_cmp(&worth(a)));
    wishes.retain(|wish| room.checked_sub(wish.growth).inspect(|&left| room = left).is_some());
    wishes
}

fn length(inst: &Inst) -> usize {
    if let Op::Asm(asm) = &inst.op { asm.len } else { 1 }
}

/// The best unrolling of a loop, with its gain per round.
fn wish(
    function: FuncId,
    body: &Body,
    of: &Loop<'_>,
    known: &KnownBits,
    is_routine: &SecondaryMap<FuncId, bool>,
) -> Option<Unrolling> {
    let (last, others) = of.tests(body)?;
    let (mut size, mut elsewhere) = (0, 0);
    for inst in of.blocks.iter().flat_map(|&block| &body.blocks[block].insts) {
        size += instructions(inst, of, is_routine)?;
        elsewhere += if matches!(inst.op, Op::Call(_)) { ROUTINE_INSTRUCTIONS } else { 0 };
    }
    let tests = 1 + others.len() as u32;
    let size = size.saturating_sub(tests).max(1);
    let overhead = f64::from(of.counters.len() as u32 + tests);

    let span = last.span();
    let most_rounds = match span.terms[..] {
        [] => span.constant,
        [(term, factor)] => {
            let largest = known.of(term).max().checked_mul(factor);
            largest.and_then(|largest| largest.checked_add(span.constant)).unwrap_or(u32::MAX)
        }
        _ => u32::MAX,
    } / last.stride;
    let is_counted = others.is_empty() && of.pointer_to_align(body, known).is_none();
    let leaves_none = |&copies: &u32| is_counted && last.ends_after_multiple(copies, known);
    let is_allowed = |copies: u32| {
        let rounds_needed = if leaves_none(&copies) {
            Some(copies).filter(|&copies| copies <= MOST_COPIES)
        } else {
            Some(2 * copies).filter(|_| copies <= MOST_COPIES_WITH_REST)
        };
        rounds_needed.is_some_and(|needed| needed <= most_rounds) && copies * size <= LARGEST
    };
    let mut copies = 1;
    while overhead > TOLERABLE_OVERHEAD * f64::from(copies * (size + elsewhere))
        && is_allowed(2 * copies)
    {
        copies *= 2;
    }
    // A constant number of rounds may have another even factor, which leaves none over.
    if copies > 1 && !leaves_none(&copies) {
        let mut factors = (copies..=MOST_COPIES).step_by(2).filter(leaves_none);
        copies = factors.find(|&copies| is_allowed(copies)).unwrap_or(copies);
    }
    let gain = overhead * (1.0 - 1.0 / f64::from(copies));
    let versions = if of.pointers_to_check(body, known, copies).is_empty() { 1 } else { 2 };
    let growth = versions * ((copies + 1) * size + 4 * tests + of.counters.len() as u32);
    (copies > 1).then_some(Unrolling { function, header: of.header, copies, growth, gain })
}

/// What each copy of the instruction takes. `None` for one that is so slow, or so tied to other
/// tasklets, that unrolling gains nothing.
fn instructions(
    inst: &Inst,
    of: &Loop<'_>,
    is_routine: &SecondaryMap<FuncId, bool>,
) -> Option<u32> {
    Some(match inst.op {
        Op::Binary(_) if of.series(inst.results[0].into()).is_some() => 0,
        // This is how a loop reads a `#[host]` variable.
        Op::Load { access: Access { sharing: Sharing::Volatile, .. }, .. }
            if !of.defines(inst.args[0]) =>
        {
            1
        }
        Op::Load { access, .. } | Op::Store(_, access) => access.is_plain().then_some(1)?,
        Op::Call(callee) => is_routine[callee].then_some(1 + inst.args.len() as u32)?,
        Op::Asm(ref asm) if asm.is_pure => asm.len as u32,
        Op::CallIndirect | Op::Asm(_) | Op::Dma { .. } => return None,
        Op::Compare(_) | Op::AddWide | Op::SubWide => inst.args.len() as u32 / 2,
        _ => 1,
    })
}
