//! The host program: it shares numbers out among DPUs, and adds up their sums.

use dpu_host::{DpuSet, Error, Report};

/// The kernel's program, and a typed handle for each of its `#[host]` and `#[mram]` variables.
mod kernel {
    dpu_host::include_kernel!("kernel");
}

fn main() -> Result<(), Error> {
    let numbers: Vec<u32> = (1..=100_000).collect();
    let mut dpus = DpuSet::new(&kernel::program(), 4)?;
    let (total, report) = sum(&mut dpus, &numbers)?;
    for dpu in 0..dpus.len() {
        for line in dpus.log(dpu)? {
            println!("DPU {dpu}: {line}");
        }
    }
    println!("total: {total}\n{report}");
    Ok(())
}

fn sum(dpus: &mut DpuSet, numbers: &[u32]) -> Result<(u64, Report), Error> {
    dpus.split(kernel::NUMBERS, kernel::LEN, numbers)?;
    let report = dpus.launch()?;
    Ok((dpus.get_all(kernel::SUM)?.iter().sum(), report))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sums_any_length() -> Result<(), Error> {
        // A data race or a use of uninitialised memory fails a launch on these DPUs.
        let mut dpus = DpuSet::checked(&kernel::program(), 3)?;
        for len in [0, 1, 1001, 20_000] {
            let numbers: Vec<u32> = (0..len).map(|index| u32::MAX - index).collect();
            let expected: u64 = numbers.iter().map(|&number| u64::from(number)).sum();
            assert_eq!(sum(&mut dpus, &numbers)?.0, expected, "of {len} numbers");
        }
        Ok(())
    }
}
