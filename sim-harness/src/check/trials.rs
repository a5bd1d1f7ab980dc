//! Finds what depends on uninitialised bits by running instructions with other values in them.
//!
//! The interpreter is then the only definition of what an instruction does, and a bit is called
//! uninitialised only if two values really give it different results. So masks, merges and
//! comparisons that the initialised bits decide raise no alarm.

use dpu_isa::Pc;

use super::{
    facts::{CARRY_FLAG, Facts, REGISTERS, ZERO_FLAG, members},
    registers::{self, Registers},
};
use crate::{
    memory::Wram,
    operation::{Effect, Opcode, Operation},
    tasklet::Tasklet,
};

/// How far apart the two ways of a jump are followed: enough for a routine that divides.
const MAX_DETOUR: usize = 400;

/// For each register and flag, some of its bits.
pub type Differences = [u32; REGISTERS];

/// The result bits of a computation that depend on uninitialised ones, and whether its jump does.
pub fn compute(
    tasklet: &Tasklet,
    (code, facts): (&[Operation], Facts),
    registers: &Registers,
    wram: &mut Wram,
) -> (Differences, bool) {
    let op = &code[usize::from(tasklet.pc.0)];
    let mut differences = Differences::default();
    if spreads_everywhere(op, registers) {
        members(facts.writes).for_each(|number| differences[usize::from(number)] = u32::MAX);
        return (differences, false);
    }
    let mut real = tasklet.clone();
    _ = real.step(code, wram, &mut ());
    let (mut trial, mut jump_varies) = (tasklet.clone(), false);
    for (index, (for_a, for_others)) in (0..).zip(fillings(tasklet.sources(op))) {
        for number in members(facts.reads) {
            let filling = match number {
                CARRY_FLAG => index,
                ZERO_FLAG => index >> 1,
                _ if number == op.a.0 => for_a,
                _ => for_others,
            };
            let (value, bits) = (registers::get(tasklet, number), registers.bits(number));
            registers::put(&mut trial, number, value & !bits | filling & bits);
        }
        trial.pc = tasklet.pc;
        _ = trial.step(code, wram, &mut ());
        jump_varies |= trial.pc != real.pc;
        for number in members(facts.writes) {
            differences[usize::from(number)] |=
                registers::get(&trial, number) ^ registers::get(&real, number);
        }
    }
    (differences, jump_varies)
}

/// The common case that needs no trials: a sum with a wholly uninitialised term.
fn spreads_everywhere(op: &Operation, registers: &Registers) -> bool {
    let is_unknown = |set| members(set).any(|number| registers.bits(number) == u32::MAX);
    matches!(op.opcode, Opcode::Add | Opcode::Sub | Opcode::Rsub | Opcode::Xor)
        && op.effect == Effect::Write
        && is_unknown(registers::set_of(op.a) ^ registers::set_of(op.b))
}

/// Values for the two sources: the extremes, those that make them equal or opposite, and a few more.
fn fillings((a, b): (u32, u32)) -> [(u32, u32); 12] {
    const SIGN: u32 = 1 << 31;
    [
        (0, 0),
        (!0, !0),
        (0, !0),
        (!0, 0),
        (SIGN, !SIGN),
        (!SIGN, SIGN),
        (b, b),
        (a, a),
        (b.wrapping_neg(), b),
        (a, a.wrapping_neg()),
        (!a, !b),
        (0x5555_5555, 0x3333_3333),
    ]
}

/// A jump on uninitialised bits whose two ways meet again with no effect outside the registers.
///
/// The DPU has no conditional move, so this is what `min`, a multiplication or a test that the
/// compiler has hoisted look like. It computes an uninitialised value, and is not yet a use of one.
#[derive(Clone)]
pub struct Detour {
    /// The instructions after the jump that the tasklet runs before the ways meet.
    pub steps: usize,
    /// The set of registers in which the ways then differ.
    pub differing: u32,
}

impl Detour {
    pub fn find(tasklet: &Tasklet, code: &[Operation], wram: &mut Wram) -> Option<Self> {
        let (target, next) = (code[usize::from(tasklet.pc.0)].target, tasklet.next_pc());
        let mut start = [tasklet.clone(), tasklet.clone()];
        start.iter_mut().try_for_each(|way| way.step(code, wram, &mut ()).ok())?;
        start[1].pc = if start[0].pc == target { next } else { target };

        let steps = meeting(start.clone(), code, wram)?;
        for (way, steps) in start.iter_mut().zip(steps) {
            (0..steps).try_for_each(|_| step_quietly(way, code, wram))?;
        }
        let differs =
            |&number: &u8| registers::get(&start[0], number) != registers::get(&start[1], number);
        let differing = (0..REGISTERS as u8).filter(differs).map(|number| 1 << number).sum();
        Some(Self { steps: steps[0], differing })
    }
}

/// The steps that each way takes to the first instruction that both reach.
fn meeting(mut ways: [Tasklet; 2], code: &[Operation], wram: &mut Wram) -> Option<[usize; 2]> {
    let mut trails: [Vec<Pc>; 2] = Default::default();
    let mut goes_on = [true; 2];
    for steps in 0..MAX_DETOUR {
        for (this, way) in ways.iter_mut().enumerate() {
            if !goes_on[this] {
                continue;
            }
            if let Some(others) = trails[1 - this].iter().position(|&pc| pc == way.pc) {
                return Some(if this == 0 { [steps, others] } else { [others, steps] });
            }
            trails[this].push(way.pc);
            goes_on[this] = step_quietly(way, code, wram).is_some();
        }
    }
    None
}

/// Runs an instruction, unless it has an effect outside the registers.
fn step_quietly(tasklet: &mut Tasklet, code: &[Operation], wram: &mut Wram) -> Option<()> {
    code.get(usize::from(tasklet.pc.0)).filter(|op| !op.is_store())?;
    tasklet.step(code, wram, &mut ()).ok()
}
