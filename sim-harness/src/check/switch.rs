//! What the checkers keep between launches, and while they are off.

use std::{ops::Range, sync::Arc};

use dpu_isa::Chip;

use super::{Checker, reports::Reports, shadow::Shadow, values::Values};
use crate::{Finding, Memory, layout::Layout};

/// With more writes than this before the checkers are on, all memory counts as initialised.
const MAX_NOTED_WRITES: usize = 4096;

#[derive(Clone, Default)]
pub(crate) struct Checks {
    /// Whether the next launch is checked.
    pub are_on: bool,
    state: State,
}

#[derive(Clone)]
enum State {
    /// Nothing has run, and the host has written this much.
    Unused(Vec<(Memory, Range<u32>)>),
    /// A launch has run unchecked, so any memory may be initialised.
    Unknown,
    Between(Box<(Values, Reports)>),
    Launched(Box<Checker>),
}

impl Default for State {
    fn default() -> Self {
        Self::Unused(Vec::new())
    }
}

impl Checks {
    pub fn host_write(&mut self, memory: Memory, address: u32, bytes: usize) {
        let range = address..address + bytes as u32;
        match &mut self.state {
            State::Unused(written) if written.len() < MAX_NOTED_WRITES => {
                written.push((memory, range));
            }
            State::Unused(_) | State::Unknown => self.state = State::Unknown,
            State::Between(kept) => kept.0.define(memory, range),
            State::Launched(checker) => {
                checker.values.define(memory, range.clone());
                if memory == Memory::Wram {
                    checker.races.host_write(range);
                }
            }
        }
    }

    /// A program cannot count on what the one before it left in WRAM.
    pub fn load(&mut self) {
        match &mut self.state {
            State::Unused(written) => written.retain(|(memory, _)| *memory != Memory::Wram),
            State::Between(kept) => {
                let mut mram = std::mem::take(&mut kept.0.mram);
                mram.forget_origins();
                **kept = (Values::new(Shadow::default(), mram), Reports::new());
            }
            State::Unknown | State::Launched(_) => {}
        }
    }

    pub fn start_launch(&mut self, chip: Chip, layout: &Arc<Layout>) {
        let state = std::mem::replace(&mut self.state, State::Unknown);
        if !self.are_on {
            return;
        }
        let fresh = |written: Vec<(Memory, Range<u32>)>| {
            let mut values = Values::new(Shadow::default(), Shadow::default());
            written.into_iter().for_each(|(memory, range)| values.define(memory, range));
            (values, Reports::new())
        };
        let (values, reports) = match state {
            State::Unused(written) => fresh(written),
            State::Unknown | State::Launched(_) => {
                fresh([Memory::Wram, Memory::Mram].map(|all| (all, 0..all.capacity(chip))).into())
            }
            State::Between(kept) => *kept,
        };
        let checker = Checker::start(chip, Arc::clone(layout), values, reports);
        self.state = State::Launched(Box::new(checker));
    }

    /// The checker of the launch that is under way, if that is checked.
    pub fn checker(&mut self) -> Option<&mut Checker> {
        if let State::Launched(checker) = &mut self.state { Some(checker) } else { None }
    }

    pub fn end_launch(&mut self, has_finished: bool) -> Vec<Finding> {
        let State::Launched(mut checker) = std::mem::replace(&mut self.state, State::Unknown)
        else {
            return Vec::new();
        };
        let findings = checker.take_findings(has_finished);
        self.state = State::Between(Box::new((checker.values, checker.reports)));
        findings
    }

    pub fn result(&self, memory: Memory, range: Range<u32>) -> Option<Finding> {
        let (values, reports) = match &self.state {
            _ if !self.are_on => return None,
            State::Unused(_) | State::Unknown => return None,
            State::Between(kept) => (&kept.0, &kept.1),
            State::Launched(checker) => (&checker.values, &checker.reports),
        };
        values.result(memory, range, &reports.calls)
    }
}
