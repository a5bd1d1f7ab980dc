//! Seeded interleavings.
//!
//! As in probabilistic concurrency testing, tasklets have random priorities that change at random
//! points. Only the first few may issue, so one tasklet can run far ahead or be left far behind.
//! The number that may issue changes too, and is often all of them, so every spin loop ends.

use crate::{TaskletId, garbage::Garbage, tasklet::MAX_TASKLETS};

/// The order in which tasklets issue.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Schedule {
    /// That of the cycle model: ready tasklets take turns.
    #[default]
    RoundRobin,
    /// Tasklets and transfers are held up at random, the same way for the same seed and launches.
    /// Cycle counts include those delays, and so estimate nothing.
    Seeded(u64),
}

/// A phase lasts no longer than this plus the launch so far, so a short launch stays short.
const FIRST_PHASE_CYCLES: u64 = 1 << 15;

/// The random choices of one launch.
#[derive(Clone)]
pub(crate) struct Shuffle {
    random: Garbage,
    drawn: u64,
    /// The tasklets, highest priority first.
    ranking: [TaskletId; MAX_TASKLETS],
    admission: Admission,
    phase_end: u64,
    /// The logarithm of the longest phase.
    phase_scale: u64,
    /// One in this many transfers and bit operations costs its tasklet its priority.
    preemption_odds: u64,
    /// Whether a tasklet that is started mostly overtakes the others. Each tasklet boots the next,
    /// so by chance alone the last would hardly ever come first.
    newcomers_lead: bool,
    /// The tasklets that may issue whatever their priority, up to their next event.
    pinned: u64,
}

/// Which of the running tasklets may issue during a phase.
#[derive(Clone, Copy)]
enum Admission {
    First(u32),
    AllBut(u32),
}

impl Shuffle {
    pub fn new(seed: u64, launch: u64) -> Self {
        let mut shuffle = Self {
            random: Garbage::new(seed).fork(launch),
            drawn: 0,
            ranking: std::array::from_fn(|id| TaskletId(id as u8)),
            admission: Admission::AllBut(0),
            phase_end: 0,
            phase_scale: 0,
            preemption_odds: 0,
            newcomers_lead: false,
            pinned: 0,
        };
        shuffle.phase_scale = 7 + shuffle.below(14);
        shuffle.preemption_odds = 2 << shuffle.below(8);
        shuffle.newcomers_lead = shuffle.below(2) == 0;
        shuffle.rank_anew();
        shuffle
    }

    pub fn phase_end(&self) -> u64 {
        self.phase_end
    }

    pub fn start_phase(&mut self, now: u64, running: u64) {
        let scale = self.phase_scale - self.below(4);
        self.phase_end = now + 1 + self.below((1 << scale).min(FIRST_PHASE_CYCLES + now));
        if self.below(4) == 0 {
            self.rank_anew();
        } else if let Some(&first) = self.ranking.iter().find(|id| running & id.mask() != 0) {
            self.demote(first);
        }
        self.admission = match self.below(8) {
            0..3 => Admission::First(1),
            3 => Admission::First(2 + self.below(6) as u32),
            4..6 => Admission::AllBut(1),
            _ => Admission::AllBut(0),
        };
    }

    /// Those of the `running` tasklets that may issue. There is one, if any runs.
    pub fn admitted(&self, running: u64) -> u64 {
        let count = match self.admission {
            Admission::First(count) => count,
            Admission::AllBut(count) => running.count_ones().saturating_sub(count).max(1),
        };
        let masks = self.ranking.iter().map(|id| id.mask() & running).filter(|&mask| mask != 0);
        masks.take(count as usize).sum::<u64>() | self.pinned & running
    }

    /// `tasklet` has dealt with the others, or found that it must wait for them.
    pub fn after_event(&mut self, tasklet: TaskletId, waits: bool) {
        self.pinned &= !tasklet.mask();
        if waits || self.below(self.preemption_odds) == 0 {
            self.demote(tasklet);
        }
    }

    pub fn pin(&mut self, tasklet: TaskletId) {
        self.pinned |= tasklet.mask();
    }

    pub fn after_wake(&mut self, tasklet: TaskletId) {
        if self.newcomers_lead && self.below(16) != 0 {
            self.demote(tasklet);
            self.ranking.rotate_right(1);
        }
    }

    /// The cycles by which a transfer ends late.
    pub fn transfer_delay(&mut self) -> u64 {
        let scale = self.below(10);
        self.below(1 << scale)
    }

    fn demote(&mut self, tasklet: TaskletId) {
        if let Some(place) = self.ranking.iter().position(|&id| id == tasklet) {
            self.ranking[place..].rotate_left(1);
        }
    }

    fn rank_anew(&mut self) {
        for last in 1..MAX_TASKLETS {
            let other = self.below(last as u64 + 1);
            self.ranking.swap(last, other as usize);
        }
    }

    fn below(&mut self, bound: u64) -> u64 {
        self.drawn += 1;
        self.random.word(self.drawn) % bound
    }
}
