//! The UPMEM DPU instruction set, and the executable format that linker and loader share.
//!
//! ```
//! use dpu_isa::{Instruction, Pc};
//!
//! let code = dpu_isa::assemble("again: add r0, r0, -1, nz, again", Pc(2), &|_| None)?;
//! let word = code[0].encode()?;
//! assert_eq!(Instruction::decode(word)?.to_string(), "add r0, r0, -1, nz, 0x80000010");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod chip;
mod condition;
mod dataflow;
mod encoding;
pub mod executable;
mod instruction;
mod register;
mod text;

pub use chip::{Chip, UnknownChip};
pub use condition::Condition;
pub use encoding::{DecodeError, EncodeError};
pub use instruction::*;
pub use register::{Constant, Dest, Pair, Reg, Source};
pub use text::{AssembleError, ParseError, assemble};
