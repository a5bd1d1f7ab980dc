//! Measuring from one point of a kernel to another.

use core::mem;

use super::hardware::{Event, Reading};

macro_rules! stopwatch {
    ($(#[$attribute:meta])* $name:ident, $event:expr) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug)]
        pub struct $name(Reading);

        impl $name {
            /// Starts counting from now.
            #[inline(always)]
            #[must_use]
            pub fn start() -> Self {
                Self(Reading::first($event))
            }

            /// How many there have been since the start. Any tasklet may ask.
            ///
            /// # Panics
            ///
            /// On v1A, if a measurement of the other kind has started since.
            #[inline(always)]
            #[track_caller]
            pub fn elapsed(&self) -> u64 {
                { *self }.lap()
            }

            /// As [`elapsed`](Self::elapsed), and starts again. Nothing is lost between laps.
            #[inline(always)]
            #[track_caller]
            pub fn lap(&mut self) -> u64 {
                let now = self.0.next($event);
                now.ticks.since(mem::replace(&mut self.0, now).ticks)
            }
        }
    };
}

stopwatch! {
    /// A stopwatch that counts the DPU's cycles.
    ///
    /// ```no_run
    /// let watch = dpu_rt::counter::Cycles::start();
    /// // The work to measure.
    /// dpu_rt::info!("{} cycles", watch.elapsed());
    /// ```
    Cycles, Event::Cycle
}

stopwatch! {
    /// A stopwatch that counts the instructions of all tasklets.
    Instructions, Event::Instruction
}

#[cfg(not(target_env = "v1a"))]
pub use both::{Both, Counts};

#[cfg(not(target_env = "v1a"))]
mod both {
    use crate::counter::hardware::{self, Ticks};

    /// A stopwatch that counts cycles and instructions over exactly the same span. Only on v1B.
    #[derive(Clone, Copy, Debug)]
    pub struct Both([Ticks; 2]);

    /// What [`Both`] has counted.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, defmt_lite::Format)]
    #[non_exhaustive]
    pub struct Counts {
        /// The DPU's cycles.
        pub cycles: u64,
        /// The instructions of all tasklets.
        pub instructions: u64,
    }

    impl Both {
        /// Starts counting from now.
        #[inline(always)]
        #[must_use]
        pub fn start() -> Self {
            Self(hardware::both())
        }

        /// How many there have been since the start. Any tasklet may ask.
        #[inline(always)]
        pub fn elapsed(&self) -> Counts {
            { *self }.lap()
        }

        /// As [`elapsed`](Self::elapsed), and starts again. Nothing is lost between laps.
        #[inline(always)]
        pub fn lap(&mut self) -> Counts {
            let now = hardware::both();
            let start = core::mem::replace(&mut self.0, now);
            Counts { cycles: now[0].since(start[0]), instructions: now[1].since(start[1]) }
        }
    }
}
