//! Adds two vectors of 2,621,440 `u32` on one DPU.

use anyhow::ensure;
use dpu_host::DpuSet;

mod kernel {
    dpu_host::include_kernel!("vector-add");
}

fn main() -> anyhow::Result<()> {
    let len = kernel::SUM.len();
    // Large odd steps spread the values over all 32 bits.
    let multiples = |step: u32| (1..=len as u32).map(move |index| index.wrapping_mul(step));
    let a: Vec<u32> = multiples(0x9E37_79B9).collect();
    let b: Vec<u32> = multiples(0x85EB_CA6B).collect();

    let mut dpus = DpuSet::new(&kernel::program(), 1)?;
    dpus.copy_to(0, kernel::A, &a)?;
    dpus.copy_to(0, kernel::B, &b)?;
    let report = dpus.launch()?;
    let mut sums = vec![0_u32; len];
    dpus.copy_from(0, kernel::SUM, &mut sums)?;

    for (index, ((a, b), &sum)) in a.iter().zip(&b).zip(&sums).enumerate() {
        ensure!(sum == a.wrapping_add(*b), "at index {index}, the DPU gave {a} + {b} = {sum}");
    }
    println!("all {len} sums are correct");
    println!("  {report}");
    Ok(())
}
