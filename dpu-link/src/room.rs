//! Reports on programs that do not fit: by how much, and what takes the room.

use std::fmt::Write;

use dpu_isa::executable::metadata::Frame;

use crate::Error;
use crate::ir::{DataId, Program};

const LISTED: usize = 8;

pub struct Shortage {
    memory: &'static str,
    report: String,
}

impl Shortage {
    /// `None` if there is room.
    pub fn new(memory: &'static str, unit: &str, needed: u64, capacity: u32) -> Option<Self> {
        let over = needed.checked_sub(capacity.into()).filter(|&over| over > 0)?;
        Some(Self {
            memory,
            report: format!(
                "it needs {needed} {unit} and there are {capacity}, so it is {over} over"
            ),
        })
    }

    pub fn of_bytes(memory: &'static str, needed: u64, capacity: u32) -> Option<Self> {
        Self::new(memory, "bytes", needed, capacity)
    }

    pub fn with_largest<'a>(
        mut self,
        heading: &str,
        items: impl IntoIterator<Item = (&'a str, u32)>,
    ) -> Self {
        let mut items: Vec<_> = items.into_iter().collect();
        items.sort_by_key(|&(_, size)| std::cmp::Reverse(size));
        self.list(heading, items.into_iter().take(LISTED));
        self
    }

    pub fn with_statics(
        self,
        program: &Program,
        statics: impl IntoIterator<Item = DataId>,
    ) -> Self {
        let item = |id| match &program.data[id] {
            data if data.name.is_empty() => ("(a constant)", data.size),
            data => (&*data.name, data.size),
        };
        self.with_largest("the largest statics", statics.into_iter().map(item))
    }

    pub fn with_stacks(mut self, bytes: u64, tasklets: u32, chain: &[Frame]) -> Self {
        let total = bytes * u64::from(tasklets);
        let _ = write!(
            self.report,
            "\nstacks take {total} bytes: {bytes} for each of {tasklets} tasklets"
        );
        self.list(
            "the deepest call chain, with its frames",
            chain.iter().map(|frame| (&*frame.function, frame.bytes)),
        );
        self
    }

    pub fn with_note(mut self, note: &str) -> Self {
        let _ = write!(self.report, "\n{note}");
        self
    }

    fn list<'a>(&mut self, heading: &str, items: impl Iterator<Item = (&'a str, u32)>) {
        let lines: String = items.map(|(name, size)| format!("\n{size:>10}  {name}")).collect();
        if !lines.is_empty() {
            let _ = write!(self.report, "\n{heading}:{lines}");
        }
    }
}

impl From<Shortage> for Error {
    fn from(Shortage { memory, report }: Shortage) -> Self {
        Self::OutOfRoom { memory, report }
    }
}
