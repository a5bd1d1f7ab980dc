//! Instructions as text, in the vendor's syntax.

mod assemble;
mod expression;
mod mnemonics;
mod operands;
mod parse;
mod print;

use std::str::FromStr;

pub use assemble::{AssembleError, assemble};

use crate::{EncodeError, Instruction};

/// Reads one instruction that names no label or symbol. What it returns can be encoded.
///
/// A target is an instruction index or, as in a disassembly, an ELF address.
impl FromStr for Instruction {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        parse::instruction(text, &|_| None)
    }
}

/// What is wrong with a piece of assembly text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ParseError {
    /// No instruction has this name.
    #[error("`{0}` is not a DPU mnemonic")]
    UnknownMnemonic(String),
    /// Directives are not accepted.
    #[error("`{0}` is a directive; only instructions and labels are accepted")]
    Directive(String),
    /// The text ends where this was expected.
    #[error("expected {0}, but the instruction ends")]
    Missing(&'static str),
    /// An operand is of the wrong kind.
    #[error("expected {expected}, found `{found}`")]
    Unexpected {
        /// What may stand there.
        expected: &'static str,
        /// What does.
        found: String,
    },
    /// An expression names something that has no value.
    #[error("the label or symbol `{0}` is not defined")]
    Undefined(String),
    /// A named label is defined twice.
    #[error("the label `{0}` is already defined")]
    DuplicateLabel(String),
    /// The code runs past the last index that a jump can name.
    #[error("the code runs past instruction {}", u16::MAX)]
    TooLong,
    /// The text is well formed, but the hardware has no such instruction.
    #[error(transparent)]
    Encode(#[from] EncodeError),
}

impl ParseError {
    fn unexpected(expected: &'static str, found: &str) -> Self {
        Self::Unexpected { expected, found: found.to_owned() }
    }
}
