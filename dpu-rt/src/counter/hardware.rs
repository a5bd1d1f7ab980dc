//! Sharing the DPU's counter among measurements.

use dpu_sys::{time, time_cfg};

use crate::Mutex;

/// What to count. The values are bits of a [`Setting`].
#[derive(Clone, Copy, PartialEq)]
pub enum Event {
    Cycle = 1,
    Instruction = 2,
}

/// Operands of `time_cfg`. None resets the count, which others may be using.
mod operand {
    pub const COUNT_CYCLES: u32 = 2;
    pub const COUNT_INSTRUCTIONS: u32 = 4;
    pub const HALT_AND_SHOW_CYCLES: u32 = 10;
    pub const HALT_AND_SHOW_INSTRUCTIONS: u32 = 12;
    pub const COUNT_BOTH: u32 = 14;
}

const HAS_TWO_COUNTERS: bool = cfg!(target_env = "v1b");

/// A bit for each [`Event`] that is counted, and above them the number of switches on v1A.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Setting(u32);

impl Setting {
    const BOTH: Self = Self(Event::Cycle as u32 | Event::Instruction as u32);
}

/// A load leaves the counter as the last program had it, so this starts with nothing counted. The
/// lock is also held for a reading, which must not fall into another tasklet's change.
static SETTING: Mutex<Setting> = Mutex::new(Setting(0));

/// Bits 35 to 4 of a count.
#[derive(Clone, Copy, Debug)]
pub struct Ticks(u32);

impl Ticks {
    /// The events since `earlier`. The subtraction wraps where the counter does.
    #[inline(always)]
    pub fn since(self, earlier: Self) -> u64 {
        u64::from(self.0.wrapping_sub(earlier.0)) << 4
    }
}

/// A count, and the setting under which it was read.
#[derive(Clone, Copy, Debug)]
pub struct Reading {
    pub ticks: Ticks,
    setting: Setting,
}

impl Reading {
    /// Has the counter count `event`, and reads it.
    #[inline(always)]
    pub fn first(event: Event) -> Self {
        let mut setting = SETTING.lock();
        setting.include(event);
        Self { ticks: setting.read(event), setting: *setting }
    }

    /// Reads the same count again.
    #[inline(always)]
    #[track_caller]
    pub fn next(self, event: Event) -> Self {
        let setting = SETTING.lock();
        let next = Self { ticks: setting.read(event), setting: *setting };
        drop(setting);
        assert!(
            HAS_TWO_COUNTERS || next.setting == self.setting,
            "v1A counts cycles or instructions, and a later measurement switched to the other"
        );
        next
    }
}

/// Has v1B count both events, and reads cycles and instructions at one moment.
#[cfg(not(target_env = "v1a"))]
#[inline(always)]
pub fn both() -> [Ticks; 2] {
    let mut setting = SETTING.lock();
    setting.include(Event::Instruction);
    read_both()
}

impl Setting {
    #[inline(always)]
    fn include(&mut self, event: Event) {
        if self.0 & event as u32 != 0 {
            return;
        }
        core::hint::cold_path();
        let switched = Self((self.0 | Self::BOTH.0).wrapping_add(1) | event as u32);
        let (operand, setting) = match event {
            Event::Cycle => (operand::COUNT_CYCLES, switched),
            Event::Instruction if HAS_TWO_COUNTERS => (operand::COUNT_BOTH, Self::BOTH),
            Event::Instruction => (operand::COUNT_INSTRUCTIONS, switched),
        };
        time_cfg(operand);
        *self = setting;
    }

    #[inline(always)]
    fn read(self, event: Event) -> Ticks {
        match event {
            Event::Cycle if HAS_TWO_COUNTERS && self == Self::BOTH => read_both()[0],
            Event::Instruction if HAS_TWO_COUNTERS => read_both()[1],
            _ => Ticks(time()),
        }
    }
}

/// What `time` shows while both run is not published, so this halts them as the vendor does.
#[inline]
fn read_both() -> [Ticks; 2] {
    time_cfg(operand::HALT_AND_SHOW_INSTRUCTIONS);
    time_cfg(operand::HALT_AND_SHOW_CYCLES);
    let cycles = time();
    time_cfg(operand::HALT_AND_SHOW_INSTRUCTIONS);
    let instructions = time();
    time_cfg(operand::COUNT_BOTH);
    [Ticks(cycles), Ticks(instructions)]
}
