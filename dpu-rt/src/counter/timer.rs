//! Named sections whose time the host reads.

#![expect(unsafe_code, reason = "the host reads this layout")]

use core::marker::PhantomData;

use dpu_sys::data::DataType;

use super::Cycles;
use crate::{Host, Plain, tasklet};

/// The most tasklets of any chip, so that there is one layout.
const TASKLETS: usize = 24;

/// The cycles that each tasklet has spent in a section of the kernel, and how often it ran it.
///
/// Declare it as a [`#[host]`](macro@crate::host) variable, and the host reads it by that name. The
/// totals have 64 bits, and grow from launch to launch. They include the cycles during which a
/// tasklet waits, or others run.
///
/// ```no_run
/// use dpu_rt::{counter::Timer, prelude::*};
///
/// #[host]
/// static SORTING: Timer;
///
/// let mut numbers = [3, 1, 2];
/// SORTING.time(|| numbers.sort_unstable());
/// ```
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Timer {
    cycles: [u64; TASKLETS],
    runs: [u32; TASKLETS],
}

// SAFETY: two arrays of integers, whose sizes are both multiples of 8.
unsafe impl Plain for Timer {
    const TYPE: DataType = DataType::Timer;
}

impl Host<Timer> {
    /// Times this tasklet until the result is dropped.
    #[inline(always)]
    pub fn start(&self) -> TimedSection<'_> {
        TimedSection { timer: self, watch: Cycles::start(), on_this_tasklet: PhantomData }
    }

    /// Runs `section` and times it.
    #[inline(always)]
    pub fn time<R>(&self, section: impl FnOnce() -> R) -> R {
        let _running = self.start();
        section()
    }

    /// The cycles that this tasklet has spent in the section.
    #[inline(always)]
    pub fn cycles(&self) -> u64 {
        self.own().0.get()
    }

    /// How often this tasklet has finished the section.
    #[inline(always)]
    pub fn runs(&self) -> u32 {
        self.own().1.get()
    }

    /// Sets this tasklet's totals to 0.
    #[inline(always)]
    pub fn reset(&self) {
        let (cycles, runs) = self.own();
        cycles.set(0);
        runs.set(0);
    }

    #[inline(always)]
    fn own(&self) -> (&Host<u64>, &Host<u32>) {
        #[repr(C)]
        struct Fields(Host<[u64; TASKLETS]>, Host<[u32; TASKLETS]>);

        // SAFETY: `Host` is transparent, so these are the fields of `Timer`, still in cells.
        let fields = unsafe { &*core::ptr::from_ref(self).cast::<Fields>() };
        (fields.0.at(tasklet::id()), fields.1.at(tasklet::id()))
    }
}

/// A running [`Timer`]. Dropping it adds the time to this tasklet's total.
///
/// On v1A that panics if [`Instructions`](super::Instructions) has started meanwhile.
#[derive(Debug)]
#[must_use = "dropping it ends the section at once"]
pub struct TimedSection<'a> {
    timer: &'a Host<Timer>,
    watch: Cycles,
    on_this_tasklet: PhantomData<*mut ()>,
}

impl Drop for TimedSection<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        let elapsed = self.watch.elapsed();
        let (cycles, runs) = self.timer.own();
        cycles.set(cycles.get().wrapping_add(elapsed));
        runs.set(runs.get().wrapping_add(1));
    }
}
