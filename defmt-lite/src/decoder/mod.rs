//! The host's half: turns the bytes that a kernel logged into lines.
//!
//! After a launch, finished or not, read a [`State`] at [`STATE_SYMBOL`] and then
//! [`State::used`] bytes at [`BUFFER_SYMBOL`]. Give those and the ELF section [`TABLE_SECTION`] to
//! [`decode`]. A kernel that does not log has none of the three.

mod entry;
mod reader;
mod render;
mod value;

use std::{fmt, string::String, vec::Vec};

use crate::{
    Level,
    wire::{Piece, VERSION},
};
use entry::Entry;
use reader::Reader;
use value::Value;

/// The ELF section that holds the format strings.
pub const TABLE_SECTION: &str = ".dpu.log";
/// The WRAM symbol that holds a [`State`].
pub const STATE_SYMBOL: &str = "__dpu_log_state";
/// The MRAM symbol that holds the lines.
pub const BUFFER_SYMBOL: &str = "__dpu_log_buffer";
/// The most text that [`decode`] makes, counting file names. A full buffer gives a few MiB.
pub const MAX_TEXT_BYTES: usize = 256 << 20;

/// How much the last launch logged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct State {
    /// The bytes of the buffer that hold whole lines; a multiple of 8.
    pub used: u32,
    /// The lines that did not fit.
    pub dropped: u32,
}

impl State {
    /// Its size on the DPU.
    pub const BYTES: usize = 8;

    /// Reads the contents of [`STATE_SYMBOL`].
    pub fn from_bytes(bytes: [u8; Self::BYTES]) -> Self {
        let words = u64::from_le_bytes(bytes);
        Self { used: words as u32, dropped: (words >> 32) as u32 }
    }
}

/// What one call of a log macro said. It displays as `[3] INFO sum 5`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Line {
    /// The tasklet that logged it.
    pub tasklet: u32,
    /// Its level; `println!` has none.
    pub level: Option<Level>,
    /// The source file of the call, as rustc knew it.
    pub file: String,
    /// The source line of the call, from 1.
    pub line: u32,
    /// The formatted message.
    pub text: String,
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.level {
            Some(level) => write!(f, "[{}] {level} {}", self.tasklet, self.text),
            None => write!(f, "[{}] {}", self.tasklet, self.text),
        }
    }
}

/// Why a log cannot be decoded.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The kernel comes from another release.
    #[error(
        "the kernel's log has format version {found}, but this decoder reads version {VERSION}: \
         build the kernel and the host program with the same release"
    )]
    Version {
        /// The kernel's version.
        found: u8,
    },
    /// A line names no valid entry of the table.
    #[error("the section {TABLE_SECTION} has no valid entry at offset {offset}")]
    DamagedTable {
        /// Where the entry should start.
        offset: u32,
    },
    /// A line is cut short, or holds something that is not a value.
    #[error("the log is damaged in the line at byte {offset}")]
    DamagedLine {
        /// Where the line starts.
        offset: usize,
    },
    /// The lines come to more than [`MAX_TEXT_BYTES`].
    #[error("the log comes to more than {} MiB of text", MAX_TEXT_BYTES >> 20)]
    TooLong,
}

/// Formats the lines in `buffer`, in the order in which they were logged. `table` is the section
/// [`TABLE_SECTION`] of the kernel that logged them.
pub fn decode(table: &[u8], buffer: &[u8]) -> Result<Vec<Line>, Error> {
    let mut reader = Reader::new(buffer);
    let mut lines = Vec::new();
    let mut room = MAX_TEXT_BYTES;
    while reader.remaining() > 0 {
        let damaged = Error::DamagedLine { offset: buffer.len() - reader.remaining() };
        let (offset, tasklet) = reader.cell().ok_or(damaged.clone())?;
        let entry = Entry::read(table, offset)?;
        let values = (0..entry.arguments()).map(|_| Value::read(&mut reader));
        let values: Vec<Value<'_>> = values.collect::<Option<_>>().ok_or(damaged)?;

        let mut text = String::new();
        room = room.checked_sub(entry.file.len()).ok_or(Error::TooLong)?;
        for piece in &entry.pieces {
            let before = text.len();
            match *piece {
                Piece::Text(literal) => text.push_str(literal),
                Piece::Argument(index, style) => {
                    render::value(&mut text, &values[usize::from(index)], style);
                }
            }
            // An empty piece counts too, so that the limit also bounds the time taken.
            room = room.checked_sub((text.len() - before).max(1)).ok_or(Error::TooLong)?;
        }
        let Entry { level, file, line, .. } = entry;
        lines.push(Line { tasklet, level, file: file.into(), line, text });
    }
    Ok(lines)
}
