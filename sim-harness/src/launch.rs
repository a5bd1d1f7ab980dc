//! One launch: the interpreter's loop, and the instructions that act on the DPU as a whole.

use dpu_isa::{BitOp, Chip, DmaOp, Pc};

use crate::{
    Activity, Dpu, Fault, FaultKind, Memory, Observer, Outcome, Run, Schedule, TaskletId,
    TaskletState, Transfer,
    alu::Computed,
    counter::Progress,
    execute::Trap,
    operation::{Operation, System},
    schedule::Shuffle,
    scheduler::{Next, Scheduler},
    tasklet::Tasklet,
};

/// A launch that has started and not ended.
#[derive(Clone)]
pub(crate) struct LaunchState {
    scheduler: Scheduler,
    schedule: Schedule,
    cycle_limit: u64,
    /// The cycle up to which it has been asked to run.
    until: u64,
    instructions: u64,
    /// The tasklets that have started in this launch.
    started: u64,
    /// The tasklets that repeat one instruction, and will until an atomic or RUN bit changes.
    spinning: u64,
    /// For each tasklet that is stopped or spinning, where and why.
    waits: Vec<(Pc, Activity)>,
}

impl LaunchState {
    /// Boots tasklet 0, after stopping whatever an unfinished launch left running.
    pub fn new(dpu: &mut Dpu, cycle_limit: u64) -> Self {
        let first = TaskletId(0).mask();
        dpu.run_bits = dpu.run_bits & !dpu.tasklet_mask() | first;
        dpu.tasklets[0].pc = Pc(0);
        let shuffle = match dpu.schedule {
            Schedule::RoundRobin => None,
            Schedule::Seeded(seed) => Some(Shuffle::new(seed, dpu.scheduled_launches)),
        };
        dpu.scheduled_launches += 1;
        Self {
            scheduler: Scheduler::new(dpu.timing, shuffle),
            schedule: dpu.schedule,
            cycle_limit,
            until: 0,
            instructions: 0,
            started: first,
            spinning: 0,
            waits: vec![(Pc(0), Activity::Stopped); dpu.tasklets.len()],
        }
    }

    pub fn progress(&self) -> Progress {
        Progress { cycles: self.until, instructions: self.instructions }
    }

    /// Brings the cycle limit forward to the present.
    pub fn cut_short(&mut self) {
        self.cycle_limit = self.until;
    }
}

/// A launch while it runs.
pub(crate) struct Launch<'a, O> {
    dpu: &'a mut Dpu,
    observer: &'a mut O,
    state: LaunchState,
}

/// An issue slot.
#[derive(Clone, Copy)]
struct Issue {
    id: TaskletId,
    cycle: u64,
}

impl<'a, O: Observer> Launch<'a, O> {
    /// Goes on with the DPU's launch, and leaves it in the DPU again unless it ends.
    pub fn run_for(dpu: &'a mut Dpu, observer: &'a mut O, cycles: u64) -> Option<Run> {
        let mut state = *dpu.launch.take()?;
        state.until = state.until.saturating_add(cycles).min(state.cycle_limit);
        let mut launch = Self { dpu, observer, state };
        let outcome = launch.run_slice();
        let Self { dpu, state, .. } = launch;
        let Some(outcome) = outcome else {
            dpu.launch = Some(Box::new(state));
            return None;
        };
        let cycles = match outcome {
            Outcome::CycleLimit(_) => state.cycle_limit,
            _ => state.scheduler.elapsed(),
        };
        let LaunchState { instructions, schedule, .. } = state;
        dpu.counters.end_launch(Progress { cycles, instructions });
        Some(Run { outcome, instructions, cycles, findings: Vec::new(), schedule })
    }

    fn run_slice(&mut self) -> Option<Outcome> {
        loop {
            let running = self.dpu.run_bits & self.dpu.tasklet_mask();
            let horizon = match self.state.scheduler.advance(self.state.until, running) {
                Next::IssueUntil(horizon) => horizon,
                Next::Later if self.state.until < self.state.cycle_limit => return None,
                Next::Later => return Some(Outcome::CycleLimit(self.unfinished())),
                Next::Idle => {
                    let stuck = self.unfinished();
                    return Some(if stuck.is_empty() {
                        Outcome::Finished
                    } else {
                        Outcome::Deadlock(stuck)
                    });
                }
            };
            let Some((issue, trap)) = self.interpret(horizon) else { continue };
            if let Err(kind) = trap.into_system().and_then(|system| self.system(issue, system)) {
                let pc = self.tasklet(issue.id).pc;
                return Some(Outcome::Fault(Fault { tasklet: issue.id, pc, kind }));
            }
            if self.state.spinning != 0
                && self.state.spinning == self.dpu.run_bits & self.dpu.tasklet_mask()
            {
                return Some(Outcome::Deadlock(self.unfinished()));
            }
        }
    }

    /// The inner loop. Issues instructions until `horizon`, or until one needs more than its tasklet
    /// and WRAM; that tasklet is then out of the queue.
    fn interpret(&mut self, horizon: u64) -> Option<(Issue, Trap)> {
        let Dpu { code, wram, tasklets, .. } = &mut *self.dpu;
        let (code, tasklets) = (code.operations(), &mut tasklets[..]);
        while let Some((id, cycle)) = self.state.scheduler.issue(horizon) {
            let tasklet = &mut tasklets[usize::from(id.0)];
            self.state.instructions = self.state.instructions.wrapping_add(1);
            self.observer.issue(cycle, id, tasklet.pc);
            if let Err(trap) = tasklet.step(code, wram, self.observer) {
                return Some((Issue { id, cycle }, trap));
            }
            self.state.scheduler.enqueue(id, cycle);
        }
        None
    }

    fn system(&mut self, issue: Issue, system: System) -> Result<(), FaultKind> {
        let pc = self.tasklet(issue.id).pc;
        let op = self.dpu.code.operations()[usize::from(pc.0)];
        let (a, b) = self.tasklet(issue.id).sources(&op);
        match system {
            System::Dma(direction) => {
                let words = ((a >> 24) + op.constant) % 256 + 1;
                let (local, mram) = (a & 0x00FF_FFF8, b & !7);
                let transfer = Transfer { op: direction, local, mram, bytes: 8 * words };
                self.copy(transfer)?;
                let done = self.state.scheduler.start_transfer(issue.id, transfer, issue.cycle);
                self.state.scheduler.after_event(issue.id, false);
                self.observer.dma(transfer, done);
                let tasklet = self.tasklet(issue.id);
                tasklet.pc = tasklet.next_pc();
            }
            System::Bit(bit_op) => self.bit(issue, &op, bit_op, a)?,
            System::Stop => {
                self.tasklet(issue.id).branch(&op, Computed::new(a, 0, 1));
                self.halt(issue.id, pc);
                self.observer.stop();
            }
            System::Time | System::TimeCfg => {
                let now = Progress { cycles: issue.cycle, instructions: self.state.instructions };
                let count = match system {
                    System::TimeCfg => self.dpu.counters.configure(self.dpu.chip, b, now),
                    _ => self.dpu.counters.read(now),
                };
                self.tasklet(issue.id).deliver(&op, Computed::new(a, b, count));
                self.state.scheduler.enqueue(issue.id, issue.cycle);
            }
            System::Fault => return Err(FaultKind::Raised(op.constant.cast_signed())),
            System::Invalid => return Err(self.dpu.code.why_invalid(pc)),
        }
        Ok(())
    }

    /// The bytes move at once. Only a program with a data race can tell.
    fn copy(&mut self, Transfer { op, local, mram, bytes }: Transfer) -> Result<(), FaultKind> {
        let dpu = &mut *self.dpu;
        let length = bytes as usize;
        match op {
            DmaOp::Ldma => dpu.wram.get_mut(local, length).and_then(|to| dpu.mram.read(mram, to)),
            DmaOp::Sdma => dpu.wram.get(local, length).and_then(|from| dpu.mram.write(mram, from)),
            DmaOp::Ldmai => {
                let mut words = vec![0; length];
                // The instruction on which a tasklet spins may be gone.
                self.state.spinning = 0;
                dpu.mram
                    .read(mram, &mut words)
                    .and_then(|()| dpu.write(Memory::Iram, local, &words))
            }
        }
        .map_err(FaultKind::Dma)
    }

    fn bit(&mut self, issue: Issue, op: &Operation, kind: BitOp, a: u32) -> Result<(), FaultKind> {
        let [low, high, ..] = a.wrapping_add(op.constant).to_le_bytes();
        let atomic = matches!(kind, BitOp::Acquire | BitOp::Release);
        let index = if atomic { low ^ high } else { (low ^ high) % 64 };
        if self.dpu.chip == Chip::V1B && index >= 64 {
            return Err(FaultKind::NoSuchAtomicBit(index.into()));
        }
        let (was_set, wait) = if atomic {
            (self.dpu.atomic_bits[usize::from(index)], Activity::SpinningOnAtomicBit(index))
        } else {
            (self.dpu.run_bits >> index & 1 != 0, Activity::SpinningOnTasklet(TaskletId(index)))
        };
        self.observer.bit(kind, index, was_set);

        let tasklet = self.tasklet(issue.id);
        let before = (tasklet.pc, tasklet.zero_flag);
        tasklet.branch(op, Computed::new(a, op.constant, was_set.into()));
        tasklet.zero_flag = !was_set;
        let repeats = before == (tasklet.pc, tasklet.zero_flag);
        self.state.scheduler.enqueue(issue.id, issue.cycle);

        let set = match kind {
            BitOp::Acquire | BitOp::Boot | BitOp::Resume => true,
            BitOp::Release | BitOp::ClrRun => false,
            BitOp::ReadRun => was_set,
        };
        self.state.scheduler.after_event(issue.id, set == was_set);
        if set != was_set {
            self.state.spinning = 0;
            if atomic {
                self.dpu.atomic_bits[usize::from(index)] = set;
            } else {
                self.flip_run_bit(kind, TaskletId(index), issue.cycle);
            }
        } else if repeats {
            self.state.spinning |= issue.id.mask();
            self.state.waits[usize::from(issue.id.0)] = (before.0, wait);
        }
        Ok(())
    }

    fn flip_run_bit(&mut self, kind: BitOp, target: TaskletId, cycle: u64) {
        if target.mask() & self.dpu.tasklet_mask() == 0 {
            // A notification bit, with no tasklet behind it.
            self.dpu.run_bits ^= target.mask();
        } else if kind == BitOp::ClrRun {
            self.state.scheduler.remove(target);
            let pc = self.tasklet(target).pc;
            self.halt(target, pc);
        } else {
            if kind == BitOp::Boot {
                self.tasklet(target).pc = Pc(0);
            }
            self.dpu.run_bits |= target.mask();
            self.state.started |= target.mask();
            self.state.scheduler.wake(target, cycle);
        }
    }

    /// Stops a tasklet that is out of the queue.
    fn halt(&mut self, id: TaskletId, at: Pc) {
        self.dpu.run_bits &= !id.mask();
        self.state.spinning = 0;
        self.state.waits[usize::from(id.0)] = (at, Activity::Stopped);
    }

    fn unfinished(&self) -> Vec<TaskletState> {
        let states = self.dpu.tasklets.iter().zip(&self.state.waits).zip((0..).map(TaskletId));
        states
            .filter(|(_, id)| self.state.started & id.mask() != 0)
            .filter_map(|((tasklet, &wait), id)| {
                let (pc, activity) = if self.dpu.run_bits & id.mask() == 0 {
                    let finished =
                        self.dpu.end.is_none_or(|end| end == wait.0 || end == tasklet.pc);
                    (!finished).then_some(wait)?
                } else if self.state.spinning & id.mask() != 0 {
                    wait
                } else {
                    (tasklet.pc, Activity::Running)
                };
                Some(TaskletState { tasklet: id, pc, activity })
            })
            .collect()
    }

    fn tasklet(&mut self, id: TaskletId) -> &mut Tasklet {
        &mut self.dpu.tasklets[usize::from(id.0)]
    }
}
