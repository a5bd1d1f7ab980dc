//! Draws the histogram of a million samples, counted on 7 DPUs.

use anyhow::ensure;
use dpu_host::DpuSet;
use histogram_shared::{Histogram, Scale};

mod kernel {
    pub use histogram_shared::{Histogram, Scale};
    dpu_host::include_kernel!("histogram");
}

const DPUS: usize = 7;
const SAMPLES: u32 = 1_000_003;
const SCALE: Scale = Scale { start: 128, log2_width: 4 };
const BAR_COLUMNS: u64 = 50;

fn main() -> anyhow::Result<()> {
    let samples: Vec<u32> = (0..SAMPLES).map(sample).collect();

    let mut dpus = DpuSet::new(&kernel::program(), DPUS)?;
    dpus.split(kernel::SAMPLES, kernel::LEN, &samples)?;
    dpus.set(kernel::SCALE, SCALE)?;
    let report = dpus.launch()?;
    let mut total = Histogram::EMPTY;
    dpus.get_all(kernel::RESULT)?.iter().for_each(|part| total.merge(part));

    let mut expected = Histogram::EMPTY;
    samples.iter().for_each(|&sample| expected.add(SCALE, sample));
    ensure!(total == expected, "the DPUs counted {total:?}, and the host {expected:?}");

    draw(&total);
    println!("{} of {SAMPLES} samples are outside; all counts are as on the host", total.outside);
    println!("  {report}");
    Ok(())
}

/// The sum of three scrambled bytes, which makes a bell curve.
fn sample(index: u32) -> u32 {
    let mixed = index.wrapping_mul(0x9E37_79B9);
    let mixed = (mixed ^ mixed >> 16).wrapping_mul(0x85EB_CA6B);
    mixed.to_be_bytes()[..3].iter().map(|&byte| u32::from(byte)).sum()
}

fn draw(histogram: &Histogram) {
    let highest = histogram.counts.into_iter().fold(1, u32::max);
    for (bin, count) in (0..).zip(histogram.counts) {
        let bar = "#".repeat((u64::from(count) * BAR_COLUMNS / u64::from(highest)) as usize);
        println!("{:>4} {count:>6} {bar}", SCALE.start + (bin << SCALE.log2_width));
    }
}
