//! TS: the window of a time series that is nearest to a query, by z-normalised distance.

use anyhow::{Result, ensure};
use dpu_host::{DpuSet, Program};
use fastrand::Rng;

use crate::{Problem, Solution, Traffic, Values};

mod kernel {
    dpu_host::include_kernel!("ts");
}

/// A series, a query, and the statistics that the host computes for both.
pub struct Ts {
    pub(crate) series: Vec<i32>,
    /// The mean of each window.
    pub(crate) means: Vec<i32>,
    /// The standard deviation of each window.
    pub(crate) deviations: Vec<i32>,
    pub(crate) query: Vec<i32>,
    pub(crate) query_mean: i32,
    pub(crate) query_deviation: i32,
}

/// A window and its distance from the query. The least is the nearest, and of those the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Match {
    pub(crate) distance: i32,
    pub(crate) window: usize,
}

/// The mean and the standard deviation of each window, as integers. The latter divides, so it is at
/// least 1.
fn statistics(samples: &[i32], len: usize) -> (Vec<i32>, Vec<i32>) {
    let mut totals = vec![(0.0, 0.0)];
    for (index, sample) in samples.iter().copied().map(f64::from).enumerate() {
        let (sum, squares) = totals[index];
        totals.push((sum + sample, squares + sample * sample));
    }
    let of_window = |(before, after): (&(f64, f64), &(f64, f64))| {
        let mean = (after.0 - before.0) / len as f64;
        let variance = (after.1 - before.1) / len as f64 - mean * mean;
        (mean as i32, (variance.sqrt() as i32).max(1))
    };
    totals.iter().zip(&totals[len..]).map(of_window).unzip()
}

impl Problem for Ts {
    const NAME: &str = "TS";
    const SIZE: &[(&str, usize)] = &[("windows", 3840), ("samples in the query", 256)];
    const KERNEL: fn() -> Program = kernel::program;
    type Element = Match;

    fn generate(size: &[usize], values: Values, rng: &mut Rng) -> Result<Self> {
        let (windows, len) = (size[0], size[1]);
        ensure!(len > 0, "the query needs at least one sample");
        let mut sample = |index: usize| match values {
            Values::Prim => (index % 127) as i32,
            Values::Random => rng.i32(-1000..=1000),
        };
        let series: Vec<i32> = (0..windows + len - 1).map(&mut sample).collect();
        let query: Vec<i32> = (0..len).map(|index| sample(index + 100)).collect();
        let (means, deviations) = statistics(&series, len);
        let of_query = statistics(&query, len);
        let (query_mean, query_deviation) = (of_query.0[0], of_query.1[0]);
        Ok(Self { series, means, deviations, query, query_mean, query_deviation })
    }

    fn on_cpu(&self) -> Vec<Match> {
        let len = self.query.len() as i32;
        let distance = |(window, samples): (usize, &[i32])| {
            let pairs = samples.iter().zip(&self.query);
            let dot = pairs.fold(0_i32, |sum, (s, q)| sum.wrapping_add(s.wrapping_mul(*q)));
            let centre = len.wrapping_mul(self.query_mean).wrapping_mul(self.means[window]);
            let scale = self.deviations[window] * self.query_deviation;
            let distance = len.wrapping_sub(dot.wrapping_sub(centre) / scale).wrapping_mul(2);
            Match { distance, window }
        };
        self.series.windows(self.query.len()).enumerate().map(distance).min().into_iter().collect()
    }

    fn on_dpus(&self, dpus: &mut DpuSet) -> Result<Solution<Match>> {
        let len = self.query.len();
        let query = kernel::Query {
            len: len as u32,
            mean: self.query_mean,
            deviation: self.query_deviation,
        };
        dpus.set(kernel::QUERY, query)?;
        dpus.broadcast(kernel::QUERY_SAMPLES, &self.query)?;
        let split = dpus.split(kernel::MEANS, kernel::WINDOW_COUNT, &self.means)?;
        dpus.scatter(kernel::DEVIATIONS, split.parts(&self.deviations))?;
        // The parts of the series overlap, so that each holds its last window whole.
        let samples =
            split.ranges().map(|windows| &self.series[windows.start..windows.end + len - 1]);
        dpus.scatter(kernel::SERIES, samples)?;
        let launches = vec![dpus.launch()?];

        let nearest = dpus.get_all(kernel::NEAREST)?.into_iter().zip(split.ranges());
        let matches = nearest.filter(|(_, windows)| !windows.is_empty()).map(|(own, windows)| {
            Match { distance: own.distance, window: windows.start + own.window as usize }
        });
        Ok(Solution { answer: matches.min().into_iter().collect(), launches })
    }

    fn traffic(&self, _: &[Match]) -> Traffic {
        let arrays = [&self.series, &self.means, &self.deviations, &self.query];
        Traffic { read: arrays.map(|array| size_of_val(&**array)).iter().sum(), written: 0 }
    }
}
