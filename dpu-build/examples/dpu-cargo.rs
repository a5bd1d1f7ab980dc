//! Runs a cargo subcommand on a crate, for the DPU: `dpu-cargo CHIP CRATE SUBCOMMAND [ARGUMENT]...`

use std::{env, error::Error, process::ExitCode};

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [chip, path, subcommand, rest @ ..] = arguments.as_slice() else {
        return Err("usage: dpu-cargo CHIP CRATE SUBCOMMAND [ARGUMENT]...".into());
    };
    let mut cargo = dpu_build::Builder::new(path).chip(chip.parse()?).cargo(subcommand)?;
    Ok(if cargo.args(rest).status()?.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
