//! The timed sections of a kernel.

use std::fmt;

use dpu_sys::data;

use crate::{DataType, DpuSet, Error, Plain, Symbol, Variable};

/// The kernel keeps this many entries on both chips.
const TASKLETS: usize = 24;

/// What a kernel's `Timer` has counted in all launches since the load. It displays as one line.
/// Writing the default value starts it anew.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Timer {
    cycles: [u64; TASKLETS],
    runs: [u32; TASKLETS],
}

#[expect(unsafe_code, reason = "the derive would describe it as a struct")]
// SAFETY: two arrays of integers, whose sizes are multiples of 8.
unsafe impl Plain for Timer {
    const TYPE: data::DataType = data::DataType::Timer;
}

impl Timer {
    /// The cycles that all tasklets together spent in the section. Tasklets overlap in time, so
    /// this can be more than the launch took.
    pub fn cycles(&self) -> u64 {
        self.cycles.iter().fold(0, |sum, &cycles| sum.saturating_add(cycles))
    }

    /// How often tasklets went through the section.
    pub fn runs(&self) -> u64 {
        self.runs.iter().copied().map(u64::from).sum()
    }

    /// The cycles of each tasklet, by its id.
    pub fn cycles_by_tasklet(&self) -> &[u64] {
        &self.cycles
    }

    /// The runs of each tasklet, by its id.
    pub fn runs_by_tasklet(&self) -> &[u32] {
        &self.runs
    }
}

impl fmt::Display for Timer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plural = if self.runs() == 1 { "" } else { "s" };
        write!(f, "{} cycles in {} run{plural}", self.cycles(), self.runs())
    }
}

impl DpuSet {
    /// Reads a timed section of one DPU.
    pub fn timer(&self, dpu: usize, timer: impl Variable<Timer>) -> Result<Timer, Error> {
        self.get(dpu, timer)
    }

    /// Reads all timed sections of one DPU, with their names. Those in an array are `NAME[index]`.
    pub fn timers(&self, dpu: usize) -> Result<Vec<(String, Timer)>, Error> {
        self.check_idle(dpu)?;
        let mut timers = Vec::new();
        for Symbol { name, size, .. } in self.program().symbols() {
            match self.program().data_type(name) {
                Some(DataType::Timer) => timers.push((name.into(), self.get(dpu, name)?)),
                Some(DataType::Array { element, .. }) if **element == DataType::Timer => {
                    let mut all = vec![Timer::default(); size / size_of::<Timer>()];
                    self.copy_from(dpu, name, &mut all)?;
                    timers.extend((0..).map(|index: usize| format!("{name}[{index}]")).zip(all));
                }
                _ => {}
            }
        }
        Ok(timers)
    }
}
