//! The progress bar of a long launch.

use std::{
    sync::{
        LazyLock, OnceLock,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use indicatif::{HumanCount, MultiProgress, ProgressBar, ProgressStyle};

use crate::Backend;

/// A launch that is shorter than this shows nothing.
const DELAY: Duration = Duration::from_secs(1);

/// Launches that overlap get a line each. It draws only if standard error is a terminal.
static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

pub(crate) struct Progress {
    /// `None` if no bar is wanted.
    shown_from: Option<Instant>,
    dpus: u64,
    ended: AtomicU64,
    cycles: AtomicU64,
    bar: OnceLock<ProgressBar>,
}

impl Progress {
    pub fn new(dpus: usize, is_wanted: bool) -> Self {
        let shown_from = is_wanted.then(|| Instant::now() + DELAY);
        let (ended, cycles, bar) = Default::default();
        Self { shown_from, dpus: dpus as u64, ended, cycles, bar }
    }

    pub fn count_dpu(&self) {
        self.ended.fetch_add(1, Relaxed);
    }

    /// Tells that some DPU has run for `cycles` so far.
    pub fn show(&self, backend: Backend, cycles: u64) {
        let cycles = self.cycles.fetch_max(cycles, Relaxed).max(cycles);
        if self.shown_from.is_none_or(|from| Instant::now() < from) {
            return;
        }
        let bar = self.bar.get_or_init(|| {
            let template = "{prefix} [{bar:30}] {pos}/{len} DPUs done, {msg} cycles, {elapsed}";
            let style = ProgressStyle::with_template(template).expect("the template is valid");
            let bar = BARS.add(ProgressBar::new(self.dpus).with_elapsed(DELAY).with_message("0"));
            bar.with_style(style.progress_chars("=> ")).with_prefix(backend.to_string())
        });
        bar.set_position(self.ended.load(Relaxed));
        bar.set_message(HumanCount(cycles).to_string());
    }

    pub fn clear(&self) {
        if let Some(bar) = self.bar.get() {
            bar.finish_and_clear();
            BARS.remove(bar);
        }
    }
}
