//! Panic reports. On the device a panic is one `fault`; the host builds its message from the
//! registers and from constants that were never loaded.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::abi::PANIC_DATA_BASE;

/// Which message a panic has, and so what its operands mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PanicKind {
    /// The two words of a `fmt::Arguments`: text and `2 * length + 1`, or a template and 0.
    Format,
    /// Index and length.
    Bounds,
    /// Start, end and length.
    SliceRange,
    /// Start and end, in a string.
    StrRange,
    /// The lengths of destination and source.
    LengthMismatch,
    /// The address and length of the text that `Result::expect` was given.
    Expect,
    /// The operator (`==`, `!=`, `matches`), then a message as for `Format`, or 0 for none.
    Assert,
}

/// Where a word is when the `fault` runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PanicOperand {
    /// It is this constant.
    Value(u32),
    /// It is in the general register with this number.
    Register(u8),
}

/// A `fault` instruction that stands for a panic.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PanicSite {
    /// Its instruction index.
    pub pc: u16,
    /// Which message it has.
    pub kind: PanicKind,
    /// What goes into the message.
    pub operands: Vec<PanicOperand>,
    /// The address of a `core::panic::Location`.
    pub location: PanicOperand,
}

/// What a panic report is made from.
#[derive(Clone, Copy, Debug)]
pub struct FaultState<'a> {
    /// The general registers of the tasklet at fault.
    pub registers: &'a [u32; 24],
    /// All of WRAM.
    pub wram: &'a [u8],
    /// The file's [`PANIC_DATA_SECTION`](super::abi::PANIC_DATA_SECTION); empty if it has none.
    pub panic_data: &'a [u8],
}

/// A panic, as the kernel's author reads it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Panic {
    /// The message. A value that the device did not keep shows as its placeholder.
    pub message: String,
    /// Where it happened, unless memory was too damaged to tell.
    pub location: Option<Location>,
}

/// A place in a source file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// The path, as the compiler knew it.
    pub file: String,
    /// From 1.
    pub line: u32,
    /// From 1, or 0 for the whole line.
    pub column: u32,
}

impl Location {
    /// The place at `line` and `column` of `file`.
    pub fn new(file: impl Into<String>, line: u32, column: u32) -> Self {
        Self { file: file.into(), line, column }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self { file, line, column: 0 } => write!(f, "{file}:{line}"),
            Self { file, line, column } => write!(f, "{file}:{line}:{column}"),
        }
    }
}

impl PanicSite {
    /// A site at instruction `pc`.
    pub fn new(
        pc: u16,
        kind: PanicKind,
        operands: Vec<PanicOperand>,
        location: PanicOperand,
    ) -> Self {
        Self { pc, kind, operands, location }
    }

    pub(super) fn describe(&self, state: &FaultState<'_>) -> Panic {
        Panic {
            message: self.message(state).unwrap_or_else(|| "(the message is unreadable)".into()),
            location: state.word(self.location).and_then(|address| state.location(address)),
        }
    }

    fn message(&self, state: &FaultState<'_>) -> Option<String> {
        let words: Vec<u32> =
            self.operands.iter().map(|&o| state.word(o)).collect::<Option<_>>()?;
        Some(match (self.kind, &words[..]) {
            (PanicKind::Format, &[template, tag]) => state.arguments(template, tag)?,
            (PanicKind::Bounds, [index, len]) => {
                format!("index out of bounds: the len is {len} but the index is {index}")
            }
            (PanicKind::SliceRange, [start, _, len]) if start > len => {
                format!("range start index {start} out of range for slice of length {len}")
            }
            (PanicKind::SliceRange, [start, end, len]) if start > end && end <= len => {
                format!("slice index starts at {start} but ends at {end}")
            }
            (PanicKind::SliceRange, [_, end, len]) => {
                format!("range end index {end} out of range for slice of length {len}")
            }
            (PanicKind::StrRange, [start, end]) => {
                format!("byte range {start}..{end} is out of bounds or not on a char boundary")
            }
            (PanicKind::LengthMismatch, [destination, source]) => format!(
                "copy_from_slice: source slice length ({source}) does not match \
                 destination slice length ({destination})"
            ),
            (PanicKind::Expect, &[text, len]) => format!("{}: {{error:?}}", state.text(text, len)?),
            (PanicKind::Assert, &[operator, template, tag]) => {
                let operator = ["==", "!=", "matches"].get(operator as usize)?;
                let failed = format!("assertion `left {operator} right` failed");
                match template {
                    0 => failed,
                    _ => format!("{failed}: {}", state.arguments(template, tag)?),
                }
            }
            _ => return None,
        })
    }
}

impl FaultState<'_> {
    fn word(&self, operand: PanicOperand) -> Option<u32> {
        match operand {
            PanicOperand::Value(value) => Some(value),
            PanicOperand::Register(number) => self.registers.get(usize::from(number)).copied(),
        }
    }

    fn bytes_from(&self, address: u32) -> Option<&[u8]> {
        match address.checked_sub(PANIC_DATA_BASE) {
            Some(offset) => self.panic_data.get(offset as usize..),
            None => self.wram.get(address as usize..),
        }
    }

    fn text(&self, address: u32, len: u32) -> Option<String> {
        let bytes = if len == 0 { &[] } else { self.bytes_from(address)?.get(..len as usize)? };
        Some(String::from_utf8_lossy(bytes).into_owned())
    }

    fn location(&self, address: u32) -> Option<Location> {
        let (words, _) = self.bytes_from(address)?.as_chunks();
        let [file, len, line, column] = words.first_chunk()?.map(u32::from_le_bytes);
        Some(Location { file: self.text(file, len)?, line, column })
    }

    fn arguments(&self, template: u32, tag: u32) -> Option<String> {
        if tag & 1 == 1 {
            self.text(template, tag >> 1)
        } else {
            template_text(self.bytes_from(template)?)
        }
    }
}

/// Spells out a template of `core::fmt`, with `{}` for each placeholder.
fn template_text(mut template: &[u8]) -> Option<String> {
    let mut text = String::new();
    loop {
        let len = match *template.split_off_first()? {
            0 => return Some(text),
            short @ 1..0x80 => usize::from(short),
            0x80 => usize::from(u16::from_le_bytes(*template.split_off(..2)?.first_chunk()?)),
            placeholder => {
                // Flags take four bytes; width, precision and argument index take two each.
                let fields =
                    4 * u32::from(placeholder & 1) + 2 * (placeholder & 0b1110).count_ones();
                template.split_off(..fields as usize)?;
                text.push_str("{}");
                continue;
            }
        };
        text.push_str(&String::from_utf8_lossy(template.split_off(..len)?));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn templates_keep_their_placeholders() {
        let template = b"\x02x=\xC0\x04, y=\xC3\x20\0\0\x60\x05\0\x80\x01\0!\0";
        assert_eq!(template_text(template).unwrap(), "x={}, y={}!");
        assert_eq!(template_text(b"\x09cut"), None);
    }

    #[test]
    fn a_wild_location_leaves_the_message() {
        let state = FaultState { registers: &[9; 24], wram: &[], panic_data: &[] };
        let operands = vec![PanicOperand::Register(2), PanicOperand::Value(4)];
        let site = PanicSite::new(0, PanicKind::Bounds, operands, PanicOperand::Value(u32::MAX));
        let panic = site.describe(&state);
        assert_eq!(panic.message, "index out of bounds: the len is 4 but the index is 9");
        assert_eq!(panic.location, None);
    }
}
