//! `cargo dpu run`.

mod integer;
mod outcome;
mod variables;

use std::io::Write;

use clap::value_parser;
use dpu_host::{DpuSet, FailureKind};

use self::outcome::{Outcome, Status};
use self::variables::{Get, Set};
use crate::{error::Error, kernel::Selection, output};

/// The only DPU of the set.
const DPU: usize = 0;

#[derive(clap::Args)]
pub struct Arguments {
    /// Before the first launch, write a number (7, -7, 0xff, 1.5f32) that fills the variable, or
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
    /// Reserved for the checkers
    #[arg(long, hide = true)]
    check: bool,
    #[command(flatten)]
    selection: Selection,
}

pub fn execute(arguments: &Arguments, out: &mut impl Write) -> Result<(), Error> {
    if arguments.check {
        return Err(Error::bad_input(
            "`--check` is not available: this version has no checkers for data races or \
             uninitialised memory. Faults, deadlocks and timeouts are reported without it",
        ));
    }
    let program = arguments.selection.program()?;
    let mut dpus = DpuSet::new(&program, 1).map_err(Error::failed)?;
    dpus.set_cycle_limit(arguments.max_cycles);
    for set in &arguments.set {
        dpus.copy_to(DPU, &set.symbol, &set.bytes(&program)?).map_err(Error::failed)?;
    }
    // A misspelt name is better found before a long run than after it.
    let lengths = arguments.get.iter().map(|get| get.length(&program));
    let lengths = lengths.collect::<Result<Vec<_>, _>>()?;

    let mut outcome = Outcome::default();
    while outcome.launches < arguments.launches && outcome.status == Status::Ok {
        launch(&mut dpus, &mut outcome)?;
    }
    for (get, length) in arguments.get.iter().zip(lengths) {
        let mut bytes = vec![0; length];
        dpus.copy_from(DPU, &get.symbol, &mut bytes).map_err(Error::failed)?;
        outcome.symbols.push((get.symbol.clone(), bytes));
    }

    if arguments.json {
        outcome.write_json(out)?;
    } else {
        outcome.write_text(&program, out)?;
    }
    if outcome.status == Status::Ok { Ok(()) } else { Err(Error::Failed(outcome.message)) }
}

fn launch(dpus: &mut DpuSet, outcome: &mut Outcome) -> Result<(), Error> {
    let report = match dpus.launch() {
        Ok(report) => report,
        Err(dpu_host::Error::Launch(error)) => {
            outcome.status = match error.failures[0].kind {
                FailureKind::Deadlock => Status::Deadlock,
                FailureKind::Timeout => Status::Timeout,
                _ => Status::Fault,
            };
            outcome.message = error.to_string();
            error.report
        }
        Err(error) => return Err(Error::failed(error)),
    };
    outcome.launches += 1;
    outcome.instructions += report.instructions();
    outcome.cycles += report.cycles();
    // A log that cannot be read must not hide the results, or the fault that damaged it.
    match dpus.log(DPU) {
        Ok(lines) => outcome.log.extend(lines),
        Err(error) => output::diagnose("warning", error),
    }
    Ok(())
}
