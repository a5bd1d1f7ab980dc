//! Launches that did not finish, and how they read.

use std::fmt;

use crate::{Activity, Frame, Pc, Report, TaskletId};

/// A launch that some DPUs did not finish.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LaunchError {
    /// What it cost all the same.
    pub report: Report,
    /// One for each such DPU, in order; never empty.
    pub failures: Vec<Failure>,
}

/// Why one DPU did not finish.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Failure {
    /// Its index in the set.
    pub dpu: usize,
    /// The kind of cause.
    pub kind: FailureKind,
    /// The cause in words. That of a panic has its message and location.
    pub cause: String,
    /// The tasklet at fault, or else all that had not finished.
    pub tasklets: Vec<TaskletTrace>,
}

/// The ways in which a DPU does not finish.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FailureKind {
    /// A tasklet panicked, or did what the hardware does not allow.
    Fault,
    /// The tasklets that have not finished wait for each other.
    Deadlock,
    /// The cycle limit or the timeout was reached.
    Timeout,
    /// The host cancelled the launch.
    Cancelled,
}

/// Where a tasklet was when its launch ended.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TaskletTrace {
    /// The tasklet.
    pub tasklet: TaskletId,
    /// Its instruction.
    pub pc: Pc,
    /// What it was doing.
    pub activity: Activity,
    /// The functions that it was in, innermost first. A vendor-compiled program shows no callers,
    /// and a deep recursion only its two ends.
    pub backtrace: Vec<Frame>,
    pub(crate) gap: Option<Gap>,
}

/// The calls that a backtrace leaves out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Gap {
    /// How many frames come before them.
    pub index: usize,
    pub calls: usize,
}

impl std::error::Error for LaunchError {}

impl fmt::Display for LaunchError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 3;
        for (index, failure) in self.failures.iter().take(SHOWN).enumerate() {
            write!(f, "{}{failure}", if index == 0 { "" } else { "\n" })?;
        }
        match self.failures.len() {
            ..=SHOWN => Ok(()),
            all => write!(f, "\nin all, {all} of {} DPUs did not finish", self.report.dpus().len()),
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { dpu, cause, .. } = self;
        if let (FailureKind::Fault, [trace]) = (self.kind, &self.tasklets[..]) {
            write!(f, "DPU {dpu}, tasklet {}: {cause}", trace.tasklet)?;
            return trace.write_backtrace(f);
        }
        write!(f, "DPU {dpu}: {cause}")?;
        for (index, trace) in self.tasklets.iter().enumerate() {
            if !self.tasklets[..index].iter().any(|earlier| earlier.is_like(trace)) {
                let alike = self.tasklets.iter().filter(|other| other.is_like(trace));
                let ids: Vec<String> = alike.map(|other| other.tasklet.to_string()).collect();
                let plural = if ids.len() == 1 { "" } else { "s" };
                write!(f, "\n  tasklet{plural} {}: {}", ids.join(", "), trace.activity)?;
                trace.write_backtrace(f)?;
            }
        }
        Ok(())
    }
}

impl TaskletTrace {
    fn is_like(&self, other: &Self) -> bool {
        (self.pc, self.activity, &self.backtrace, self.gap)
            == (other.pc, other.activity, &other.backtrace, other.gap)
    }

    fn write_backtrace(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n    at instruction {:#010x}", self.pc.elf_address())?;
        let Some(Gap { index, calls }) = self.gap else { return write_frames(f, &self.backtrace) };
        let (inner, outer) = self.backtrace.split_at(index.min(self.backtrace.len()));
        write_frames(f, inner)?;
        write!(f, "\n    ... {calls} more calls")?;
        write_frames(f, outer)
    }
}

fn write_frames(f: &mut fmt::Formatter<'_>, frames: &[Frame]) -> fmt::Result {
    for repeats in frames.chunk_by(|inner, outer| inner == outer) {
        write!(f, "\n    in {}", repeats[0])?;
        if repeats.len() > 1 {
            write!(f, " ({} times)", repeats.len())?;
        }
    }
    Ok(())
}
