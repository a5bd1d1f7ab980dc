//! Decides which tasklet issues in which cycle.
//!
//! A tasklet may issue a fixed interval after its last instruction, its wake-up or the end of its
//! DMA. As that interval is always the same, a first-in first-out queue stays sorted by time.

use std::collections::VecDeque;

use crate::{TaskletId, Timing, Transfer};

/// A power of two above any chip's number of tasklets.
const QUEUE_SLOTS: usize = 32;

pub(crate) struct Scheduler {
    timing: Timing,
    /// A ring of the tasklets that wait for an issue slot, and the first cycle that each may take.
    queue: [TaskletId; QUEUE_SLOTS],
    ready_at: [u64; QUEUE_SLOTS],
    head: usize,
    tail: usize,
    /// The first cycle whose slot has not been given out.
    next_cycle: u64,
    /// The tasklets that wait for DMA, by the cycle at which it ends.
    transfers: VecDeque<(u64, TaskletId)>,
    engine_free_at: u64,
    cycle_limit: u64,
}

/// What [`Scheduler::advance`] found.
pub(crate) enum Next {
    /// Tasklets may issue in the cycles before this one.
    IssueUntil(u64),
    /// No tasklet runs.
    Idle,
    CycleLimit,
}

impl Scheduler {
    /// A scheduler in which tasklet 0 issues at cycle 0.
    pub fn new(timing: Timing, cycle_limit: u64) -> Self {
        Self {
            timing,
            queue: [TaskletId(0); QUEUE_SLOTS],
            ready_at: [0; QUEUE_SLOTS],
            head: 0,
            tail: 1,
            next_cycle: 0,
            transfers: VecDeque::new(),
            engine_free_at: 0,
            cycle_limit,
        }
    }

    /// Ends the transfers that are over by the next issue, and says how long nothing else happens.
    pub fn advance(&mut self) -> Next {
        while let Some(&(done, tasklet)) = self.transfers.front() {
            if self.next_issue().is_some_and(|cycle| cycle < done) {
                break;
            }
            self.transfers.pop_front();
            self.enqueue(tasklet, done);
        }
        match self.next_issue() {
            None => Next::Idle,
            Some(cycle) if cycle >= self.cycle_limit => Next::CycleLimit,
            Some(_) => {
                let done = self.transfers.front().map_or(u64::MAX, |&(done, _)| done);
                Next::IssueUntil(done.min(self.cycle_limit))
            }
        }
    }

    #[inline(always)]
    fn next_issue(&self) -> Option<u64> {
        let ready_at = self.ready_at[self.head % QUEUE_SLOTS];
        (self.head != self.tail).then_some(ready_at.max(self.next_cycle))
    }

    /// Gives out the next slot, if it comes before `horizon`. Its tasklet leaves the queue.
    #[inline(always)]
    pub fn issue(&mut self, horizon: u64) -> Option<(TaskletId, u64)> {
        let cycle = self.next_issue().filter(|&cycle| cycle < horizon)?;
        let tasklet = self.queue[self.head % QUEUE_SLOTS];
        self.head = self.head.wrapping_add(1);
        self.next_cycle = cycle.wrapping_add(1);
        Some((tasklet, cycle))
    }

    /// Lets `tasklet` issue one interval after `cycle`.
    #[inline(always)]
    pub fn enqueue(&mut self, tasklet: TaskletId, cycle: u64) {
        self.queue[self.tail % QUEUE_SLOTS] = tasklet;
        self.ready_at[self.tail % QUEUE_SLOTS] =
            cycle.wrapping_add(self.timing.issue_interval.into());
        self.tail = self.tail.wrapping_add(1);
    }

    /// Makes `tasklet` wait for a transfer that it asks for at `cycle`. Returns when that is over.
    pub fn start_transfer(&mut self, tasklet: TaskletId, transfer: Transfer, cycle: u64) -> u64 {
        let cost = self.timing.dma_cost(transfer.op);
        let data = u64::from(transfer.bytes / 8) * u64::from(self.timing.dma_cycles_per_word);
        let start = cycle.max(self.engine_free_at);
        self.engine_free_at = start + u64::from(cost.engine) + data;
        let done = start + u64::from(cost.latency) + data;
        let place = self.transfers.partition_point(|&(earlier, _)| earlier <= done);
        self.transfers.insert(place, (done, tasklet));
        done
    }

    /// Forgets a tasklet that another one has stopped.
    pub fn remove(&mut self, tasklet: TaskletId) {
        self.transfers.retain(|&(_, waiting)| waiting != tasklet);
        let mut kept = self.head;
        for index in self.head..self.tail {
            let slot = index % QUEUE_SLOTS;
            if self.queue[slot] != tasklet {
                self.queue[kept % QUEUE_SLOTS] = self.queue[slot];
                self.ready_at[kept % QUEUE_SLOTS] = self.ready_at[slot];
                kept += 1;
            }
        }
        self.tail = kept;
    }

    pub fn cycle_limit(&self) -> u64 {
        self.cycle_limit
    }

    /// The cycles up to the end of the last instruction issued.
    pub fn elapsed(&self) -> u64 {
        self.next_cycle.saturating_sub(1) + u64::from(self.timing.issue_interval)
    }
}
