//! `cargo dpu run`.

mod integer;
mod job;
mod outcome;
mod variables;

use std::io::Write;

use clap::value_parser;
use dpu_host::{DpuSet, Options};

use self::job::Job;
use self::outcome::{Outcome, Status};
use self::variables::{Get, Set};
use crate::{error::Error, kernel::Selection};

#[derive(clap::Args)]
pub struct Arguments {
    /// Before the first launch, write a number (7, -7, 0xff, 1.5) that fills the variable, or
    /// with @FILE write the file's bytes from the variable's start
    #[arg(long, value_name = "SYMBOL=VALUE")]
    set: Vec<Set>,
    /// After the last launch, show the variable, or its first BYTES
    #[arg(long, value_name = "SYMBOL[:BYTES]")]
    get: Vec<Get>,
    /// Launch this many times; state persists from one launch to the next
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..))]
    launches: u32,
    /// Give up a launch after this many cycles
    #[arg(long, value_name = "N", default_value_t = DpuSet::DEFAULT_CYCLE_LIMIT)]
    #[arg(value_parser = value_parser!(u64).range(1..=u64::MAX))]
    max_cycles: u64,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Look for data races, uninitialised values, misaligned DMA, stack overflow and instructions
    /// whose behaviour is unconfirmed
    #[arg(long)]
    check: bool,
    /// Interleave the tasklets in the random order that this seed stands for
    #[arg(long, value_name = "SEED")]
    schedule: Option<u64>,
    /// Run afresh under N seeds with the checkers on, from --schedule or 0 on, until one fails
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..=u64::MAX))]
    schedules: Option<u64>,
    #[command(flatten)]
    selection: Selection,
}

pub fn execute(arguments: &Arguments, out: &mut impl Write) -> Result<(), Error> {
    let program = arguments.selection.program()?;
    let inputs = arguments.set.iter().map(|set| Ok((set.symbol.as_str(), set.bytes(&program)?)));
    let inputs = inputs.collect::<Result<_, Error>>()?;
    // A misspelt name is better found before a long run than after it.
    let outputs = arguments.get.iter().map(|get| Ok((get.symbol.as_str(), get.length(&program)?)));
    let outputs = outputs.collect::<Result<_, Error>>()?;
    let job = Job { program: &program, inputs, outputs, launches: arguments.launches };

    let mut options = Options::new().cycle_limit(arguments.max_cycles);
    if arguments.check || arguments.schedules.is_some() {
        options = options.check(true);
    }
    let outcome = match (arguments.schedule, arguments.schedules) {
        (first, Some(count)) => job.explore(&options, first.unwrap_or(0), count)?,
        (Some(seed), None) => Outcome { schedule: Some(seed), ..job.run(&options.schedule(seed))? },
        (None, None) => job.run(&options)?,
    };

    if arguments.json {
        outcome.write_json(out)?;
    } else {
        outcome.write_text(&program, out)?;
    }
    if outcome.status == Status::Ok { Ok(()) } else { Err(Error::Failed(outcome.message)) }
}
