//! Happens-before, by vector clocks.

use std::collections::BTreeMap;

use crate::{TaskletId, tasklet::MAX_TASKLETS};

/// For each tasklet, the last of its epochs that is known to be over or under way.
pub type Clock = [u32; MAX_TASKLETS];

/// Something through which one tasklet orders another.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Channel {
    Bit(u8),
    Atomic(u32),
    Host,
}

#[derive(Clone)]
pub struct Order {
    clocks: [Clock; MAX_TASKLETS],
    released: BTreeMap<Channel, Clock>,
}

impl Order {
    pub fn new() -> Self {
        let own_epoch = |id| std::array::from_fn(|other| u32::from(other == id));
        Self { clocks: std::array::from_fn(own_epoch), released: BTreeMap::new() }
    }

    #[inline]
    pub fn clock(&self, tasklet: TaskletId) -> &Clock {
        &self.clocks[tasklet.index()]
    }

    pub fn acquire(&mut self, tasklet: TaskletId, channel: Channel) {
        if let Some(released) = self.released.get(&channel) {
            join(&mut self.clocks[tasklet.index()], released);
        }
    }

    pub fn release(&mut self, tasklet: TaskletId, channel: Channel) {
        let ended = self.end_epoch(tasklet);
        join(self.released.entry(channel).or_default(), &ended);
    }

    /// What `earlier` has done so far happens before what `later` does from now on.
    pub fn hand_over(&mut self, earlier: TaskletId, later: TaskletId) {
        let ended = self.end_epoch(earlier);
        join(&mut self.clocks[later.index()], &ended);
    }

    fn end_epoch(&mut self, tasklet: TaskletId) -> Clock {
        let clock = &mut self.clocks[tasklet.index()];
        let ended = *clock;
        clock[tasklet.index()] = clock[tasklet.index()].saturating_add(1);
        ended
    }
}

fn join(clock: &mut Clock, other: &Clock) {
    for (epoch, other) in clock.iter_mut().zip(other) {
        *epoch = (*epoch).max(*other);
    }
}
