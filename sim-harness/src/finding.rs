//! What the checkers report.

use dpu_isa::{Instruction, Pc, executable::Address};

use crate::TaskletId;

/// A mistake that hardware would not report.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// What is wrong.
    pub kind: FindingKind,
    /// Where it first happened.
    pub site: Site,
    /// How often it happened at the same instructions, in any tasklets and at any addresses.
    pub count: u64,
}

/// An instruction that a tasklet ran.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Site {
    /// The tasklet.
    pub tasklet: TaskletId,
    /// The instruction.
    pub pc: Pc,
    /// The calls that led there, innermost first.
    pub callers: Vec<Pc>,
}

/// The kinds of [`Finding`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FindingKind {
    /// Two tasklets accessed a byte, at least one wrote it, and nothing orders them.
    #[non_exhaustive]
    Race {
        /// The byte.
        address: Address,
        /// What the finding's site did.
        access: AccessKind,
        /// The other access.
        other: Site,
        /// What that did.
        other_access: AccessKind,
    },
    /// A value that nothing initialised had an effect.
    #[non_exhaustive]
    Uninitialised {
        /// The effect.
        usage: Usage,
        /// The read that brought the value in. There is none for a register that was never set.
        origin: Option<(Address, Site)>,
    },
    /// A transfer was given an address whose low three bits the hardware drops.
    MisalignedDma(Address),
    /// A tasklet went past the end of its stack.
    #[non_exhaustive]
    StackOverflow {
        /// The size of the stack.
        size: u32,
        /// The bytes that it needed at that point.
        needed: u32,
    },
    /// What hardware does with this instruction is not known for sure.
    #[non_exhaustive]
    Unconfirmed {
        /// The instruction.
        instruction: Instruction,
        /// What is in doubt.
        doubt: &'static str,
    },
}

/// What one side of a race did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AccessKind {
    /// It read the byte.
    Read,
    /// It wrote the byte.
    Write,
    /// It wrote back the byte as it had read it earlier, as part of a larger transfer.
    WriteBack,
}

/// How an uninitialised value had an effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Usage {
    /// It decided a jump.
    Branch,
    /// It was the address of a load, a store or a call.
    Address,
    /// It was an address or the length of a transfer.
    Dma,
    /// It chose a lock, a tasklet or a counter mode.
    Control,
    /// It went into the log.
    Log,
    /// It was left here for the host. The finding's site is that of its origin.
    Result(Address),
}
