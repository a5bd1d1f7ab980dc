//! Long runs of the compiler tests, and the replay and reduction of their failures.

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result, ensure};
use clap::{Parser, Subcommand};
use compiler_tests::{Configuration, Failure, Runner, Summary, catalogue, random, reduce};
use dpu_build::{Chip, Profile};

/// Random programs between two reports of progress.
const ROUND: u64 = 240;

/// Runs the same Rust natively and on the simulated DPU, and compares the results
#[derive(Parser)]
struct Arguments {
    #[command(subcommand)]
    job: Job,
    /// The chips to compile for
    #[arg(long, global = true, value_delimiter = ',', default_value = "v1a")]
    chip: Vec<Chip>,
    /// The profiles to compile in
    #[arg(long, global = true, value_delimiter = ',', default_value = "release")]
    profile: Vec<Profile>,
    /// Stop after this many failures
    #[arg(long, global = true, default_value_t = 20)]
    max_failures: usize,
    /// Shrink each failing case before saving it
    #[arg(long, global = true)]
    reduce: bool,
    /// Make random programs that only loop over arrays
    #[arg(long, global = true)]
    loops: bool,
    /// Where failing cases are saved
    #[arg(long, global = true, default_value = "target/compiler-failures")]
    out: PathBuf,
}

#[derive(Subcommand)]
enum Job {
    /// Runs the project's cases
    Cases {
        /// Only those whose name contains this
        #[arg(default_value = "")]
        filter: String,
    },
    /// Runs the cases in a file, such as a saved failure
    File { path: PathBuf },
    /// Runs random programs
    Random {
        /// The first seed
        first: u64,
        /// How many seeds
        #[arg(default_value_t = 1)]
        count: u64,
    },
    /// Prints the random program of a seed
    Show { seed: u64 },
}

fn main() -> Result<ExitCode> {
    let arguments = Arguments::parse();
    let mut configurations = Vec::new();
    for &chip in &arguments.chip {
        let profiles = arguments.profile.iter().cloned();
        configurations.extend(profiles.map(|profile| Configuration { chip, profile }));
    }
    let runner = Runner::new(&configurations, arguments.max_failures)?;
    let run = |cases: &[_]| -> Result<Summary> {
        ensure!(!cases.is_empty(), "there is no such case");
        let summary = runner.run(cases)?;
        summary.too_large.iter().for_each(|name| println!("{name} does not fit in IRAM"));
        for failure in &summary.failures {
            report(failure, arguments.reduce, &arguments.out)?;
        }
        Ok(summary)
    };

    let program = if arguments.loops { random::loops } else { random::program };
    let mut total = Summary::default();
    match &arguments.job {
        Job::Cases { filter } => {
            let mut cases = catalogue::load(&catalogue::directory())?;
            cases.retain(|case| case.name.contains(filter));
            total = run(&cases)?;
        }
        Job::File { path } => total = run(&catalogue::load(path)?)?,
        &Job::Random { first, count } => {
            let end = first.checked_add(count).context("the seeds end at 2^64")?;
            for start in (first..end).step_by(ROUND as usize).take_while(|_| !runner.has_given_up())
            {
                let seeds = start..end.min(start.saturating_add(ROUND));
                total = total.merge(run(&seeds.clone().map(program).collect::<Vec<_>>())?);
                eprintln!("seeds below {}: {} failures", seeds.end, total.failures.len());
            }
        }
        &Job::Show { seed } => {
            print!("{}", program(seed).source);
            return Ok(ExitCode::SUCCESS);
        }
    }

    let Summary { passed, calls, too_large, failures } = total;
    let (too_large, failed) = (too_large.len(), failures.len());
    println!("{passed} passed with {calls} calls, {failed} failed, {too_large} did not fit");
    if runner.has_given_up() {
        println!("stopped early at --max-failures");
    }
    Ok(if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn report(failure: &Failure, should_reduce: bool, out: &Path) -> Result<()> {
    let failure = if should_reduce { reduce(failure.clone())? } else { failure.clone() };
    println!("{failure}\n    saved as {}", failure.save(out)?.display());
    Ok(())
}
