//! What the checkers found, in terms of the program's source.

use std::fmt;

use dpu_isa::executable::Address;
use sim_harness::{self as sim, AccessKind, Site, Usage};

use crate::{Frame, Pc, Program, TaskletId, naming, source};

/// A mistake that hardware would not report. It displays as a few lines.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// Which checker found it.
    pub kind: FindingKind,
    /// What is wrong, in one line.
    pub summary: String,
    /// The variable that it concerns, if there is one.
    pub variable: Option<String>,
    /// What the tasklets did: both accesses of a race, or a use and the read that fed it.
    pub events: Vec<Event>,
    /// How often it happened at these source lines.
    pub count: u64,
}

/// The checkers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FindingKind {
    /// Two tasklets accessed a byte, at least one wrote it, and nothing orders them.
    Race,
    /// A value that nothing initialised had an effect.
    Uninitialised,
    /// The hardware would round the address of a transfer down.
    MisalignedDma,
    /// A tasklet went past the end of its stack.
    StackOverflow,
    /// What hardware does with an instruction is not known for sure.
    Unconfirmed,
}

/// One tasklet's part in a [`Finding`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Event {
    /// The tasklet.
    pub tasklet: TaskletId,
    /// What it did, such as `writes it`.
    pub action: String,
    /// Its instruction.
    pub pc: Pc,
    /// The functions that it was in, innermost first.
    pub backtrace: Vec<Frame>,
}

/// Those of the same kind, variable and source lines become one.
pub(crate) fn explain(program: &Program, found: &[sim::Finding]) -> Vec<Finding> {
    let mut findings: Vec<Finding> = Vec::new();
    for finding in found.iter().filter_map(|found| Finding::new(program, found)) {
        match findings.iter_mut().find(|earlier| earlier.is_like(&finding)) {
            Some(earlier) => earlier.count += finding.count,
            None => findings.push(finding),
        }
    }
    findings
}

impl Finding {
    fn new(program: &Program, found: &sim::Finding) -> Option<Self> {
        let event = |site: &Site, action: &str| Event::new(program, site, action);
        let here = |action| vec![event(&found.site, action)];
        let name = |address| naming::of_address(program, address);
        let (kind, summary, variable, events) = match &found.kind {
            sim::FindingKind::Race { address, access, other, other_access, .. } => {
                let place = name(*address);
                let events =
                    vec![event(other, verb(*other_access)), event(&found.site, verb(*access))];
                let summary = format!("data race on {} in {}", place.text, address.memory());
                let summary = summary.replace(" heap in MRAM", " heap");
                (FindingKind::Race, summary, place.variable, events)
            }
            sim::FindingKind::Uninitialised { usage, origin, .. } => {
                let source = origin.as_ref().map(|(address, _)| (address.memory(), name(*address)));
                let value = match &source {
                    Some((memory, place)) => {
                        format!("uninitialised {memory}, from {},", place.text)
                    }
                    None => "an uninitialised register".into(),
                };
                let mut events = Vec::from_iter(origin.iter().map(|(_, at)| event(at, "reads it")));
                let effect = if let Usage::Result(address) = usage {
                    format!("is left for the host in {}", name(*address).text)
                } else {
                    events.extend(here("uses it"));
                    effect(*usage).into()
                };
                let variable = source.and_then(|(_, place)| place.variable);
                (FindingKind::Uninitialised, format!("{value} {effect}"), variable, events)
            }
            sim::FindingKind::MisalignedDma(address) => {
                let (place, summary) = (name(*address), misalignment(*address));
                let summary = format!("misaligned DMA at {}: {summary}", place.text);
                (FindingKind::MisalignedDma, summary, place.variable, here("transfers"))
            }
            sim::FindingKind::StackOverflow { size, needed, .. } => {
                let summary =
                    format!("stack overflow: {needed} bytes are needed of a stack of {size}");
                (FindingKind::StackOverflow, summary, None, here("goes past the end"))
            }
            sim::FindingKind::Unconfirmed { instruction, doubt, .. } => {
                let summary = format!("unconfirmed behaviour of `{instruction}`: {doubt}");
                (FindingKind::Unconfirmed, summary, None, here("runs it"))
            }
            _ => return None,
        };
        Some(Self { kind, summary, variable, events, count: found.count })
    }

    fn is_like(&self, other: &Self) -> bool {
        let has_lines_of = |one: &Self, two: &Self| {
            one.events.iter().all(|event| two.events.iter().any(|other| event.is_on_line_of(other)))
        };
        (self.kind, &self.variable) == (other.kind, &other.variable)
            && has_lines_of(self, other)
            && has_lines_of(other, self)
    }
}

fn verb(access: AccessKind) -> &'static str {
    match access {
        AccessKind::Read => "reads it",
        AccessKind::WriteBack => "writes its old value back, with the rest of a transfer,",
        _ => "writes it",
    }
}

fn effect(usage: Usage) -> &'static str {
    match usage {
        Usage::Branch => "decides a branch",
        Usage::Address => "is used as an address",
        Usage::Dma => "is an address or the length of a DMA",
        Usage::Log => "goes into the log",
        _ => "chooses a lock, a tasklet or a counter",
    }
}

fn misalignment(address: Address) -> String {
    let (memory, offset) = (address.memory(), address.offset());
    format!("the hardware rounds the {memory} address {offset:#x} down to {:#x}", offset & !7)
}

impl Event {
    fn new(program: &Program, site: &Site, action: &str) -> Self {
        let calls = [site.pc].into_iter().chain(site.callers.iter().copied());
        let mut backtrace: Vec<Frame> = calls.flat_map(|pc| program.frames(pc)).collect();
        // `#[entry]` wraps the user's function in one of this name, which the boot code calls.
        let wrapper = backtrace.iter().rposition(|frame| frame.function.as_deref() == Some("main"));
        if let (Some(wrapper @ 1..), Some(_)) = (wrapper, program.metadata()) {
            backtrace.truncate(wrapper);
        }
        Self { tasklet: site.tasklet, action: action.into(), pc: site.pc, backtrace }
    }

    fn is_on_line_of(&self, other: &Self) -> bool {
        let lines = [self, other].map(|event| {
            let (_, own) = source::split_at_user(&event.backtrace);
            own.first()?.location.as_ref().map(|place| (&place.file, place.line))
        });
        lines[0] == lines[1] && (lines[0].is_some() || self.pc == other.pc)
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.summary)?;
        if self.count > 1 {
            write!(f, " (and {} more like it)", self.count - 1)?;
        }
        self.events.iter().try_for_each(|event| write!(f, "\n  {event}"))
    }
}

/// The user's frames, and the one library function that they called.
impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const CALLERS: usize = 4;
        let (library, own) = source::split_at_user(&self.backtrace);
        write!(f, "tasklet {} {}", self.tasklet, self.action)?;
        if let Some(frame) = own.first() {
            write!(f, " in {frame}")?;
        }
        if own.first().is_none_or(|frame| frame.location.is_none()) {
            write!(f, " at instruction {:#010x}", self.pc.elf_address())?;
        }
        if let Some(function) = library.last().and_then(|frame| frame.function.as_ref()) {
            write!(f, "\n    through {function}")?;
        }
        let callers = own.iter().skip(1).filter(|frame| frame.is_users());
        callers.take(CALLERS).try_for_each(|frame| write!(f, "\n    called from {frame}"))
    }
}
