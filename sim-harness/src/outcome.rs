//! How a launch ends.

use std::fmt;

use dpu_isa::{Instruction, Pc, executable::Address};

use crate::{Finding, OutOfRange, Schedule, TaskletId};

/// The result of a launch.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Run {
    /// How it ended.
    pub outcome: Outcome,
    /// The instructions that all tasklets issued, turns of spin loops included.
    pub instructions: u64,
    /// The cycles that it took.
    pub cycles: u64,
    /// What the checkers found, if they are on, in the order of first occurrence.
    pub findings: Vec<Finding>,
    /// The schedule that it followed.
    pub schedule: Schedule,
}

impl Run {
    /// A launch that ran elsewhere, without checkers.
    pub fn new(outcome: Outcome, instructions: u64, cycles: u64) -> Self {
        Self { outcome, instructions, cycles, findings: Vec::new(), schedule: Schedule::default() }
    }
}

/// How a launch ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// Every tasklet that started has reached the program's end.
    Finished,
    /// One tasklet halted the DPU.
    Fault(Fault),
    /// These tasklets have not finished, and none of them can ever go on.
    Deadlock(Vec<TaskletState>),
    /// These tasklets had not finished at the cycle limit.
    CycleLimit(Vec<TaskletState>),
}

/// An instruction that halted the DPU. It had no effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    /// The tasklet that issued it.
    pub tasklet: TaskletId,
    /// The instruction itself. (Hardware leaves the PC one further.)
    pub pc: Pc,
    /// What was wrong.
    pub kind: FaultKind,
}

impl Fault {
    /// A fault of `tasklet` at `pc`.
    pub fn new(tasklet: TaskletId, pc: Pc, kind: FaultKind) -> Self {
        Self { tasklet, pc, kind }
    }
}

/// Why an instruction halted the DPU. The first three are the hardware's faults; what hardware does
/// in the other cases is not known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FaultKind {
    /// A `fault` instruction with this code.
    #[error("fault {0}")]
    Raised(i32),
    /// A load or store that is misaligned or outside WRAM.
    #[error(
        "memory fault: the {bytes}-byte {} at {address:#x} is {}",
        if *.store { "store" } else { "load" },
        if .address.is_multiple_of(*.bytes) { "outside WRAM" } else { "misaligned" }
    )]
    Memory {
        /// The WRAM address.
        address: u32,
        /// The size of the access.
        bytes: u32,
        /// Whether it was a store.
        store: bool,
    },
    /// A transfer that leaves one of its memories.
    #[error("DMA fault: {0}")]
    Dma(OutOfRange),
    /// Control reached an index at which no instruction was loaded.
    #[error("control went to instruction {}, where no code is loaded", .0.0)]
    NoCode(Pc),
    /// A word that encodes no instruction.
    #[error("the word {0:#018x} is not an instruction")]
    InvalidWord(u64),
    /// An instruction whose effect is not known well enough to simulate.
    #[error("the simulator does not support `{0}`, whose effect is not published")]
    Unsupported(Instruction),
    /// An atomic bit that this chip lacks.
    #[error("this chip has no atomic bit {0}")]
    NoSuchAtomicBit(u32),
}

/// Where an unfinished tasklet is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TaskletState {
    /// The tasklet.
    pub tasklet: TaskletId,
    /// The instruction at which it waits, or else its next one.
    pub pc: Pc,
    /// What it is doing.
    pub activity: Activity,
    /// If it spins on an atomic bit, the tasklet that took the bit, and at which instruction.
    pub holder: Option<(TaskletId, Pc)>,
}

impl TaskletState {
    /// The state of `tasklet`.
    pub fn new(tasklet: TaskletId, pc: Pc, activity: Activity) -> Self {
        Self { tasklet, pc, activity, holder: None }
    }
}

/// What an unfinished tasklet is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Activity {
    /// It issues instructions, or waits for its DMA.
    Running,
    /// It waits for a `resume`.
    Stopped,
    /// It loops until this atomic bit changes.
    SpinningOnAtomicBit(u8),
    /// It loops until this tasklet stops or starts.
    SpinningOnTasklet(TaskletId),
    /// It loops until the memory here changes.
    Polling(Address),
}

impl fmt::Display for Activity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Running => f.write_str("running"),
            Self::Stopped => f.write_str("stopped"),
            Self::SpinningOnAtomicBit(bit) => write!(f, "spinning on atomic bit {bit}"),
            Self::SpinningOnTasklet(other) => write!(f, "spinning on the state of tasklet {other}"),
            Self::Polling(at) => write!(f, "polling {} address {:#x}", at.memory(), at.offset()),
        }
    }
}
