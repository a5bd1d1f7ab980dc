//! What transfers would cost on a real server.
//!
//! The model passes through published measurements of the vendor's library, which `docs/host.md`
//! lists. A call's rate is a peak for its number of DPUs, times a share for the size of its parts.

use std::{fmt, time::Duration};

const KIB: f64 = 1024.0;
const MIB: f64 = KIB * KIB;
const GIB: f64 = KIB * MIB;

/// The transfers in both directions. It displays as one line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Transfers {
    /// From the host to DPUs.
    pub to_dpus: Traffic,
    /// From DPUs to the host.
    pub from_dpus: Traffic,
}

/// The transfers in one direction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Traffic {
    /// The bytes, counted once for each DPU.
    pub bytes: u64,
    /// An estimate of the time that they take on a real server.
    pub time: Duration,
}

impl Transfers {
    /// The estimated time of both directions.
    pub fn time(&self) -> Duration {
        self.to_dpus.time + self.from_dpus.time
    }
}

impl fmt::Display for Transfers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { to_dpus: to, from_dpus: from } = self;
        write!(f, "{} bytes to DPUs in about {:.1?}, ", to.bytes, to.time)?;
        write!(f, "{} bytes from them in about {:.1?}", from.bytes, from.time)
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Direction {
    ToDpus,
    FromDpus,
}

#[derive(Default)]
pub(crate) struct Ledger {
    pub total: Transfers,
    pub since_launch: Transfers,
}

impl Ledger {
    /// Adds one call, whose parts have these lengths.
    pub fn add(&mut self, direction: Direction, lengths: impl Iterator<Item = usize>) {
        let sum = |(dpus, bytes), length: usize| (dpus + 1, bytes + length as u64);
        let (dpus, bytes): (u32, u64) = lengths.filter(|&length| length > 0).fold((0, 0), sum);
        if dpus == 0 {
            return;
        }
        let model = match direction {
            Direction::ToDpus => &TO_DPUS,
            Direction::FromDpus => &FROM_DPUS,
        };
        let time = model.time(dpus.into(), bytes as f64 / f64::from(dpus));
        for transfers in [&mut self.total, &mut self.since_launch] {
            let traffic = match direction {
                Direction::ToDpus => &mut transfers.to_dpus,
                Direction::FromDpus => &mut transfers.from_dpus,
            };
            traffic.bytes += bytes;
            traffic.time += time;
        }
    }
}

/// Measured rates, in bytes a second.
struct Model {
    /// By the size of a part, for 2048 DPUs.
    by_size: [(f64, f64); 3],
    /// The number of DPUs, the size of a part, and the rate.
    by_dpus: [(f64, f64, f64); 3],
}

const TO_DPUS: Model = Model {
    by_size: [(KIB, 3.46 * GIB), (16.0 * KIB, 11.60 * GIB), (512.0 * KIB, 22.61 * GIB)],
    by_dpus: [
        (1.0, 16.0 * MIB, 0.56e9),
        (60.0, 20.0 * MIB / 60.0, 4.14e9),
        (2048.0, 512.0 * KIB, 22.61 * GIB),
    ],
};

const FROM_DPUS: Model = Model {
    by_size: [(KIB, 1.84 * GIB), (16.0 * KIB, 5.19 * GIB), (512.0 * KIB, 10.97 * GIB)],
    by_dpus: [
        (1.0, 8.0 * MIB, 0.109e9),
        (60.0, 10.0 * MIB / 60.0, 1.63e9),
        (2048.0, 512.0 * KIB, 10.97 * GIB),
    ],
};

impl Model {
    fn time(&self, dpus: f64, part: f64) -> Duration {
        // Below the smallest part that was measured, the cost of the call itself remains.
        let part = part.max(self.by_size[0].0);
        let share = |part| interpolate(self.by_size, part) / self.by_size[2].1;
        let peaks = self.by_dpus.map(|(dpus, part, rate)| (dpus, rate / share(part)));
        Duration::from_secs_f64(dpus * part / (interpolate(peaks, dpus) * share(part)))
    }
}

/// Straight lines between the points on logarithmic axes, and level beyond them.
fn interpolate(points: [(f64, f64); 3], x: f64) -> f64 {
    let x = x.clamp(points[0].0, points[2].0);
    let segment = usize::from(x > points[1].0);
    let ((x0, y0), (x1, y1)) = (points[segment], points[segment + 1]);
    y0 * (y1 / y0).powf((x / x0).log(x1 / x0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_model_gives_the_published_times() {
        for (model, dpus, part, milliseconds) in [
            (&TO_DPUS, 2048.0, KIB, 0.56),
            (&FROM_DPUS, 2048.0, KIB, 1.06),
            (&TO_DPUS, 2048.0, 16.0 * KIB, 2.69),
            (&FROM_DPUS, 2048.0, 512.0 * KIB, 91.2),
            (&TO_DPUS, 1.0, 16.0 * MIB, 30.0),
            (&FROM_DPUS, 60.0, 10.0 * MIB / 60.0, 6.43),
        ] {
            let ratio = model.time(dpus, part).as_secs_f64() * 1e3 / milliseconds;
            assert!((ratio - 1.0).abs() < 0.01, "{dpus} x {part}: {ratio}");
        }
    }

    #[test]
    fn more_never_takes_less_time() {
        let steps = |last: u32| (0..=last).map(|power| f64::from(1 << power));
        for model in [&TO_DPUS, &FROM_DPUS] {
            assert!(steps(12).all(|dpus| steps(26).map(|part| model.time(dpus, part)).is_sorted()));
            assert!(steps(26).all(|part| steps(12).map(|dpus| model.time(dpus, part)).is_sorted()));
        }
    }
}
