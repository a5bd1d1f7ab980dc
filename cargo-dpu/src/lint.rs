//! `cargo dpu check` and `cargo dpu clippy`.

use std::ffi::OsString;

use crate::{error::Error, kernel::Crate};

#[derive(clap::Args)]
pub struct Arguments {
    /// What follows `--` in the cargo command, such as `-D warnings` for clippy
    #[arg(last = true)]
    arguments: Vec<OsString>,
    /// Also check the tests
    #[arg(long, visible_alias = "tests")]
    all_targets: bool,
    #[command(flatten)]
    kernel: Crate,
}

pub fn execute(subcommand: &str, arguments: &Arguments) -> Result<(), Error> {
    let mut cargo = arguments.kernel.builder()?.cargo(subcommand)?;
    cargo.args(arguments.kernel.quiet.then_some("--quiet"));
    cargo.args(arguments.all_targets.then_some("--all-targets"));
    if !arguments.arguments.is_empty() {
        cargo.arg("--").args(&arguments.arguments);
    }
    match cargo.status() {
        Ok(status) if status.success() => Ok(()),
        Ok(_) => Err(Error::Failed(format!("the kernel does not pass `cargo {subcommand}`"))),
        Err(cause) => Err(Error::Failed(format!("cannot start cargo: {cause}"))),
    }
}
