//! Counts keys in a hash table on one DPU, and checks every answer against a `HashMap`.

use std::{collections::HashMap, env, process::ExitCode};

use anyhow::{Context, ensure};
use dpu_host::DpuSet;

mod kernel {
    dpu_host::include_kernel!("hash-table");
}

/// The length of the kernel's arrays.
const BATCH: usize = 1 << 16;
/// The table of this many keys fits in MRAM.
const MAX_KEYS: u32 = 1_000_000;

/// Numbered as in the kernel.
#[derive(Clone, Copy, Debug)]
enum Operation {
    Add,
    Get,
    Remove,
}

fn main() -> ExitCode {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let keys = match &arguments[..] {
        [] => Some(20_000),
        [keys] => keys.to_str().and_then(|keys| keys.parse().ok()),
        _ => None,
    };
    let Some(keys @ ..=MAX_KEYS) = keys else {
        eprintln!("usage: hash-table [KEYS, at most {MAX_KEYS}]");
        return ExitCode::from(2);
    };
    match run(keys) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(count: u32) -> anyhow::Result<()> {
    let keys: Vec<u32> = (0..count).map(|number| number.wrapping_mul(0x9E37_79B9)).collect();
    let every = |step| keys.iter().copied().step_by(step).collect::<Vec<_>>();
    let mut dpus = DpuSet::new(&kernel::program(), 1)?;
    let mut expected = HashMap::new();
    for (operation, keys) in [
        (Operation::Add, every(1)),
        (Operation::Add, every(3)),
        (Operation::Remove, every(2)),
        (Operation::Get, every(1)),
        (Operation::Remove, every(1)),
    ] {
        let mut cycles = 0;
        for batch in keys.chunks(BATCH) {
            cycles += serve(&mut dpus, operation, batch, &mut expected)
                .with_context(|| format!("in {operation:?}"))?;
        }
        let [used, peak] = dpus.get(0, kernel::BYTES)?;
        println!(
            "{operation:?} {} keys: {cycles} cycles; {} keys in {used} bytes, at most {peak}",
            keys.len(),
            expected.len(),
        );
    }
    println!("all answers as on the host; DPU: {}", dpus.backend());
    Ok(())
}

/// Runs one batch of different keys, and returns its cycles.
fn serve(
    dpus: &mut DpuSet,
    operation: Operation,
    keys: &[u32],
    expected: &mut HashMap<u32, u32>,
) -> anyhow::Result<u64> {
    dpus.set(kernel::OPERATION, operation as u32)?;
    let split = dpus.split(kernel::KEYS, kernel::LEN, keys)?;
    let cycles = dpus.launch()?.cycles();
    let counts: Vec<u32> = dpus.join(kernel::COUNTS, &split)?;
    for (&key, found) in keys.iter().zip(counts) {
        let before = expected.get(&key).copied().unwrap_or(0);
        ensure!(found == before, "the DPU counted the key {key} {found} times, not {before}");
        match operation {
            Operation::Add => expected.insert(key, before + 1),
            Operation::Get => None,
            Operation::Remove => expected.remove(&key),
        };
    }
    Ok(cycles)
}
