//! The UPMEM DPU instruction set, and the executable format that linker and loader share.

mod chip;
mod condition;
mod dataflow;
mod encoding;
pub mod executable;
mod instruction;
mod register;

pub use chip::{Chip, UnknownChip};
pub use condition::Condition;
pub use encoding::{DecodeError, EncodeError};
pub use instruction::*;
pub use register::{Constant, Dest, Pair, Reg, Source};
