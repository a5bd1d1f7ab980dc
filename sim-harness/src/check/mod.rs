//! The checkers. [`Checker`] hands each event of a launch to those that it concerns.

mod calls;
mod copies;
mod doubts;
mod facts;
mod history;
mod order;
mod origins;
mod races;
mod registers;
mod reports;
mod shadow;
mod switch;
mod trials;
mod values;

use std::{ops::Range, sync::Arc};

use dpu_isa::{BitOp, Chip, DmaOp, Pc, Reg, executable::Address};

use self::{
    calls::Place,
    facts::Carry,
    races::{Cell, Races},
    reports::{Reports, Topic},
    values::Values,
};
pub(crate) use self::{facts::Facts, switch::Checks};
use crate::{
    AccessKind, Dpu, Finding, FindingKind, Memory, TaskletId, Transfer, Usage,
    code::Code,
    layout::Layout,
    memory::Wram,
    operation::{Opcode, Operation, System},
    tasklet::{MAX_TASKLETS, Slot, Tasklet},
};

const STACK_POINTER: Slot = Slot(Reg::STACK.number());

/// The events of a launch, each before it takes effect. The interpreter is compiled once with the
/// checkers and once with `()`.
#[allow(unused_variables, reason = "the names document the parameters")]
pub(crate) trait Check {
    /// Leaves `wram` as it was.
    #[inline(always)]
    fn instruction(&mut self, id: TaskletId, tasklet: &Tasklet, code: &Code, wram: &mut Wram) {}

    fn transfer(&mut self, transfer: Transfer, dpu: &Dpu) {}

    fn bit(&mut self, op: BitOp, index: u8, was_set: bool) {}
}

impl Check for () {}

/// The checkers during one launch.
#[derive(Clone)]
pub(crate) struct Checker {
    chip: Chip,
    layout: Arc<Layout>,
    /// These two last from launch to launch.
    values: Values,
    reports: Reports,
    races: Races,
    /// The instruction that is being run.
    at: Place,
    carries: [Carry; MAX_TASKLETS],
    /// For each tasklet, the end of what it has written on its stack since its last call.
    stack_tops: [u32; MAX_TASKLETS],
}

impl Check for Checker {
    #[inline]
    fn instruction(&mut self, id: TaskletId, tasklet: &Tasklet, code: &Code, wram: &mut Wram) {
        let index = usize::from(tasklet.pc.0);
        let (Some(op), Some(&facts)) = (code.operations().get(index), code.facts().get(index))
        else {
            return;
        };
        let at = self.reports.calls.place(id, tasklet.pc);
        self.at = at;
        self.values.follow_detour(id);
        self.check_doubts(op, facts, code);
        if let Some(bytes) = op.access_bytes() {
            let address = tasklet.get(op.a).wrapping_add(op.constant);
            return self.access(op, facts, Cell { address, bytes });
        }
        match op.opcode {
            Opcode::Call => self.call(tasklet, op, facts),
            Opcode::System(system) => self.system(tasklet, (op, facts), system, code),
            _ => {
                let code = (code.operations(), facts);
                self.values.compute((at, tasklet), code, wram, &mut self.reports);
            }
        }
    }

    fn transfer(&mut self, transfer: Transfer, dpu: &Dpu) {
        let Ok(local) = dpu.wram.get(transfer.local, transfer.bytes as usize) else { return };
        if transfer.mram > self.chip.mram_bytes() - transfer.bytes {
            return;
        }
        let Self { values, races, reports, at, .. } = self;
        match transfer.op {
            DmaOp::Ldma => {
                values.read_mram(*at, transfer);
                races.read_mram(*at, transfer, reports);
                self.note_write(transfer.local_range());
            }
            DmaOp::Sdma if self.layout.log.contains(&transfer.mram) => {
                values.write_log(*at, transfer, reports);
            }
            DmaOp::Sdma => {
                let mut old = [0; 8];
                let is_word = local.len() == 8 && dpu.mram.read(transfer.mram, &mut old).is_ok();
                // The vendor's code merges in registers. `dpu-rt` stores only the bytes it means.
                let may_be_merged = is_word && !self.layout.is_rust;
                let same = (0..8).filter(|&byte| may_be_merged && local[byte] == old[byte]);
                let unchanged = same.map(|byte| 1 << byte).sum();
                values.write_mram(*at, transfer, |word| {
                    races.written_back(transfer, word, unchanged)
                });
                races.write_mram(*at, (transfer, unchanged), reports);
            }
            DmaOp::Ldmai => {}
        }
    }

    fn bit(&mut self, op: BitOp, index: u8, was_set: bool) {
        let (tasklet, other) = (self.at.tasklet, TaskletId(index));
        match op {
            BitOp::Acquire if was_set => {}
            BitOp::Acquire | BitOp::Release => {
                self.races.atomic_bit(tasklet, op, index, &self.layout)
            }
            _ if was_set || u32::from(index) >= self.chip.tasklets() => {}
            _ => {
                self.races.found_stopped(tasklet, other, matches!(op, BitOp::Boot | BitOp::Resume));
                if op == BitOp::Boot {
                    self.reports.calls.boot(other);
                }
            }
        }
    }
}

impl Checker {
    fn start(chip: Chip, layout: Arc<Layout>, mut values: Values, mut reports: Reports) -> Self {
        // LLVM's `undef` is any register at all, and safe Rust cannot read one that was never set.
        values.reset_registers(layout.is_rust);
        for tasklet in (0..MAX_TASKLETS as u8).map(TaskletId) {
            values.wram.forget(layout.stack(tasklet));
            reports.calls.boot(tasklet);
        }
        Self {
            chip,
            layout,
            values,
            reports,
            races: Races::new(chip),
            at: Place::default(),
            carries: Default::default(),
            stack_tops: Default::default(),
        }
    }

    /// The findings, with the host variables that a finished launch left uninitialised. A C array
    /// may be a buffer that nobody reads whole, so it is checked only when the host reads it.
    fn take_findings(&mut self, has_finished: bool) -> Vec<Finding> {
        let mut findings = self.reports.take();
        let variables = self.layout.host_variables.iter();
        let results = variables.filter(|range| self.layout.is_rust || range.len() <= 8);
        findings.extend(results.filter(|_| has_finished).filter_map(|range| {
            self.values.result(Memory::Wram, range.clone(), &self.reports.calls)
        }));
        findings
    }

    #[inline]
    fn access(&mut self, op: &Operation, facts: Facts, cell: Cell) {
        let at = self.at;
        self.values.require(at, registers::set_of(op.a), Usage::Address, &mut self.reports);
        if cell.address & (cell.bytes - 1) != 0 || cell.address >= self.chip.wram_bytes() {
            return;
        }
        let kind = if op.is_store() {
            self.values.store(at, op, cell);
            if !self.layout.is_rust {
                self.note_write(cell.address..cell.address + cell.bytes);
                if op.a.0 == STACK_POINTER.0 {
                    self.check_stack(cell.address + cell.bytes);
                }
            }
            AccessKind::Write
        } else {
            self.values.load(at, (op, facts), cell, |byte| self.races.source(byte));
            AccessKind::Read
        };
        if self.layout.wait_queue.as_ref().is_none_or(|links| !links.contains(&cell.address)) {
            self.races.access(at, (cell, kind), self.layout.atomic(at.pc), &mut self.reports);
        }
    }

    fn call(&mut self, tasklet: &Tasklet, op: &Operation, facts: Facts) {
        let (at, (a, b)) = (self.at, tasklet.sources(op));
        let target = Pc(a.wrapping_add(b) as u16);
        // A division jumps into its steps by the size of its operands.
        if !self.values.is_on_detour(at.tasklet) {
            self.values.require(at, facts.reads, Usage::Address, &mut self.reports);
        }
        self.values.define_registers(at.tasklet, facts.writes);
        if facts.writes == 0 {
            if facts.reads != 0 {
                self.reports.calls.jump(at.tasklet, target);
            }
            return;
        }
        if !self.layout.is_rust {
            // The vendor's frames start at the stack pointer, so all above it is dead.
            let pointer = tasklet.get(STACK_POINTER);
            if self.layout.stack(at.tasklet).contains(&pointer) {
                let top = std::mem::take(&mut self.stack_tops[at.tasklet.index()]);
                self.values.wram.forget(pointer..top);
                self.stack_tops[at.tasklet.index()] = top.min(pointer);
            }
            self.check_stack(pointer.saturating_add(self.layout.frame(target)));
        }
        self.reports.calls.call(at);
    }

    #[inline]
    fn note_write(&mut self, wram: Range<u32>) {
        let (stack, top) =
            (self.layout.stack(self.at.tasklet), &mut self.stack_tops[self.at.tasklet.index()]);
        if stack.contains(&wram.start) {
            *top = wram.end.clamp(*top, stack.end);
        }
    }

    /// For the vendor's programs. This SDK's linker sizes the stacks, and checks recursion itself.
    #[inline]
    fn check_stack(&mut self, end: u32) {
        let stack = self.layout.stack(self.at.tasklet);
        if end > stack.end && !stack.is_empty() {
            let (size, needed) = (stack.end - stack.start, end - stack.start);
            self.reports
                .add(self.at, Topic::Stack, |_| FindingKind::StackOverflow { size, needed });
        }
    }

    fn system(
        &mut self,
        tasklet: &Tasklet,
        (op, facts): (&Operation, Facts),
        system: System,
        code: &Code,
    ) {
        let (at, (a, b)) = (self.at, tasklet.sources(op));
        let usage = if matches!(system, System::Dma(_)) { Usage::Dma } else { Usage::Control };
        self.values.require(at, facts.reads, usage, &mut self.reports);
        self.values.define_registers(at.tasklet, facts.writes);
        match system {
            System::Dma(direction) => {
                let local = a & 0x00FF_FFFF;
                let address = if !local.is_multiple_of(8) && direction != DmaOp::Ldmai {
                    Address::Wram(local)
                } else if !b.is_multiple_of(8) && !self.layout.rounds_on_purpose(at.pc, local) {
                    Address::Mram(b)
                } else {
                    return;
                };
                self.reports.add(at, Topic::Alignment, |_| FindingKind::MisalignedDma(address));
            }
            System::Bit(kind) => {
                let (index, bits) = (a.wrapping_add(op.constant), self.chip.usable_atomic_bits());
                match kind {
                    // The vendor's boot code releases one bit too many.
                    BitOp::Release if index <= bits.end => {}
                    // Its barriers and semaphores load their bit's number as a signed byte.
                    BitOp::Acquire | BitOp::Release
                        if !self.layout.is_rust && i8::try_from(index.cast_signed()).is_ok() => {}
                    // The vendor's older runtimes use all bits.
                    BitOp::Acquire if index < bits.start && self.layout.is_rust => {
                        self.doubt(doubts::DEFECTIVE_BIT, code);
                    }
                    BitOp::Acquire if index < bits.end => {}
                    _ if index < u64::BITS => {}
                    _ => self.doubt(doubts::FOLDED_INDEX, code),
                }
            }
            _ => {}
        }
    }

    #[inline]
    fn check_doubts(&mut self, op: &Operation, facts: Facts, code: &Code) {
        let carry = &mut self.carries[self.at.tasklet.index()];
        let is_mixed = facts.needs_carry.is_some_and(|needed| needed != *carry);
        *carry = facts.leaves_carry.unwrap_or(*carry);
        if is_mixed || facts.is_doubtful {
            let instruction = code.instruction(self.at.pc);
            let doubt = instruction.and_then(|it| doubts::about(self.at.pc, it, op.condition));
            self.doubt(doubt.unwrap_or(doubts::MIXED_CARRY), code);
        }
    }

    #[cold]
    fn doubt(&mut self, doubt: &'static str, code: &Code) {
        if let Some(instruction) = code.instruction(self.at.pc) {
            let kind = FindingKind::Unconfirmed { instruction, doubt };
            self.reports.add(self.at, Topic::Doubt, |_| kind);
        }
    }
}
