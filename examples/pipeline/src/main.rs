//! Receives primes from a pipeline of tasklets while it runs, and checks them against a sieve.

use std::{env, process::ExitCode};

use anyhow::ensure;
use dpu_host::DpuSet;

mod kernel {
    dpu_host::include_kernel!("pipeline");
}

const DEFAULT_LIMIT: u32 = 10_000;
/// Keeps a launch well within the simulator's limit of cycles.
const MAX_LIMIT: u32 = 1_000_000;

fn main() -> ExitCode {
    let limits = env::args_os().skip(1).map(|argument| {
        argument.to_str().and_then(|text| text.parse().ok()).filter(|&limit| limit <= MAX_LIMIT)
    });
    let Some(limits) = limits.collect::<Option<Vec<u32>>>() else {
        eprintln!("usage: pipeline [LIMIT]..., where each limit is from 0 to {MAX_LIMIT}");
        return ExitCode::from(2);
    };
    match run(if limits.is_empty() { &[DEFAULT_LIMIT] } else { &limits }) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(limits: &[u32]) -> anyhow::Result<()> {
    let mut dpus = DpuSet::new(&kernel::program(), 1)?;
    for &limit in limits {
        dpus.set(kernel::LIMIT, limit)?;
        dpus.set(kernel::TESTING, Default::default())?;
        let launch = dpus.start()?;
        let mut primes = dpus.receive(0, kernel::PRIMES, usize::MAX)?;
        let report = launch.wait()?;

        // Quick candidates overtake slow ones.
        primes.sort_unstable();
        ensure!(primes == sieve(limit), "the primes below {limit} are not those of the sieve");
        let count = dpus.get(0, kernel::COUNT)?;
        println!("{count} primes below {limit}, as on the host");
        println!("  testing: {}", dpus.timer(0, kernel::TESTING)?);
        println!("  {report}");
    }
    Ok(())
}

fn sieve(limit: u32) -> Vec<u32> {
    let mut is_composite = vec![false; limit as usize];
    let mut primes = Vec::new();
    for number in 2..limit as usize {
        if !is_composite[number] {
            primes.push(number as u32);
            is_composite[number..].iter_mut().step_by(number).for_each(|multiple| *multiple = true);
        }
    }
    primes
}
