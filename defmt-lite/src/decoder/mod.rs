//! The host's half: turns the bytes that a kernel logged into lines.
//!
//! After a launch, finished or not, read a [`State`] at [`STATE_SYMBOL`] and then
//! [`State::used`] bytes at [`BUFFER_SYMBOL`]. Give both and the ELF section [`TABLE_SECTION`] to
//! [`decode`]. A kernel that does not log has none of the three.

mod budget;
mod entry;
mod reader;
mod render;
mod scalar;
mod sort;

use std::{fmt, string::String, vec::Vec};

use crate::{
    Level,
    wire::{MAX_BUFFER_BYTES, VERSION, room_for_lines},
};
use budget::Budget;
use sort::Sorted;

/// The ELF section that holds the format strings.
pub const TABLE_SECTION: &str = ".dpu.log";
/// The WRAM symbol that holds a [`State`].
pub const STATE_SYMBOL: &str = "__dpu_log_state";
/// The MRAM symbol that holds the lines.
pub const BUFFER_SYMBOL: &str = "__dpu_log_buffer";
/// The most text that [`decode`] makes of each MiB of the buffer, counting file names and a little
/// for each value. Ordinary lines give a few MiB.
pub const MAX_TEXT_BYTES: usize = 64 << 20;

/// How much the last launch logged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct State {
    /// The bytes of the buffer that are in use; a multiple of 8.
    pub used: u32,
    /// The lines that began when the buffer was full.
    refused: u32,
    capacity: usize,
}

impl State {
    /// Its size on the DPU.
    pub const BYTES: usize = 8;

    /// From the contents of [`STATE_SYMBOL`] and the size of [`BUFFER_SYMBOL`].
    pub fn new(bytes: [u8; Self::BYTES], capacity: usize) -> Self {
        let words = u64::from_le_bytes(bytes);
        Self { used: words as u32, refused: (words >> 32) as u32, capacity }
    }
}

/// What a launch logged.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Log {
    /// The whole lines, in the order in which they were finished.
    pub lines: Vec<Line>,
    /// How many lines did not fit.
    pub dropped: u32,
}

impl Log {
    /// The message with which `tasklet` panicked, if it did so through a macro of this crate that
    /// had values to show.
    pub fn failure(&self, tasklet: u32) -> Option<&str> {
        let line = self.lines.iter().rfind(|line| line.tasklet == tasklet)?;
        line.is_failure.then_some(&line.text)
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
    is_failure: bool,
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
    /// The buffer holds something that no kernel logs.
    #[error("the log is damaged at byte {offset}")]
    DamagedBuffer {
        /// Where that is.
        offset: usize,
    },
    /// The lines come to more than [`MAX_TEXT_BYTES`] allows.
    #[error("the log comes to more than {} MiB of text for each MiB of its buffer", MAX_TEXT_BYTES >> 20)]
    TooLong,
}

/// Formats the lines in `buffer`. `table` is the section [`TABLE_SECTION`] of the kernel that
/// logged them. A line that a tasklet had not finished when the DPU halted is left out.
pub fn decode(table: &[u8], state: State, buffer: &[u8]) -> Result<Log, Error> {
    let capacity = state.capacity.min(MAX_BUFFER_BYTES);
    if buffer.len() > capacity {
        return Err(Error::DamagedBuffer { offset: capacity });
    }
    let mut budget = Budget::new(MAX_TEXT_BYTES * buffer.len().div_ceil(1 << 20));
    let Sorted { values, lines, unfinished } = sort::sort(table, buffer, &mut budget)?;
    let lines = lines.into_iter().map(|line| {
        let entry::Entry { level, file, line: number, .. } = *line.entry;
        budget.spend(file.len())?;
        let text = render::line(&values, line.value, &mut budget)?;
        let sort::Line { tasklet, is_failure, .. } = line;
        Ok(Line { tasklet, level, file: file.into(), line: number, text, is_failure })
    });
    let is_full = buffer.len() >= room_for_lines(capacity);
    let dropped = state.refused.saturating_add(if is_full { unfinished } else { 0 });
    Ok(Log { lines: lines.collect::<Result<_, _>>()?, dropped })
}
