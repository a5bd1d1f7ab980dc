//! Instructions as 48-bit words.
//!
//! The encoder alone says which instructions exist. The decoder reads the fields that a word's
//! group would have, and accepts the result only if it encodes to that same word. So the two cannot
//! disagree, and a stray bit in an unused field is an error.

mod conditions;
mod decode;
mod encode;
mod fields;
mod opcodes;

use crate::{Condition, Instruction};

impl Instruction {
    /// The instruction's word. This never allocates, so it also serves as a test of legality.
    pub fn encode(&self) -> Result<u64, EncodeError> {
        encode::instruction(*self)
    }

    /// The instruction that has exactly this word.
    pub fn decode(word: u64) -> Result<Self, DecodeError> {
        decode::candidate(word)
            .filter(|candidate| candidate.encode() == Ok(word))
            .ok_or(DecodeError { word })
    }
}

/// Why the hardware has no such instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum EncodeError {
    /// A number does not fit its field.
    #[error("the {operand} {value} is outside {min}..={max}")]
    OutOfRange {
        /// What the number is, such as `offset`.
        operand: &'static str,
        /// The number.
        value: i32,
        /// The least that fits.
        min: i32,
        /// The most that fits.
        max: i32,
    },
    /// The operation cannot test this condition, at least in this shape.
    #[error("the condition `{0}` is not available in this form of the instruction")]
    Condition(Condition),
    /// The operation has no form with operands of these kinds.
    #[error("{0}")]
    NoSuchForm(&'static str),
}

/// A word that is no instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{word:#014x} is not a DPU instruction")]
#[non_exhaustive]
pub struct DecodeError {
    /// The word.
    pub word: u64,
}
