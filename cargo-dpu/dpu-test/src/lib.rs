//! Runs the `#[dpu_rt::test]` functions of a kernel crate as tests of its host program, so that
//! `cargo test` and `cargo nextest run` cover them. In the host's `Cargo.toml`:
//!
//! ```toml
//! [[test]]
//! name = "kernel"
//! harness = false
//! ```
//!
//! And in `tests/kernel.rs`:
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     dpu_test::run("kernel")
//! }
//! ```

mod arguments;
mod judge;

use std::{env, ffi::OsString, path::PathBuf, process::ExitCode};

use dpu_build::test_suite::TestSuite;
pub use dpu_build::{Builder, Chip, Profile};

use crate::arguments::Arguments;

/// The cycles after which a test fails, unless it or the command line says otherwise.
pub const DEFAULT_MAX_CYCLES: u64 = 100_000_000;

/// libtest's exit status when a test fails.
const FAILED: u8 = 101;

/// Why no test was run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The arguments were refused, with this message.
    #[error("{0}")]
    Usage(String),
    /// The tests were not built.
    #[error(transparent)]
    Build(#[from] dpu_build::Error),
}

/// How many tests ended in each way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// Those that passed.
    pub passed: u64,
    /// Those that failed.
    pub failed: u64,
}

/// Runs the tests of the kernel crate at `path`, for v1A and in the dev profile, as this process's
/// arguments say.
pub fn run(path: impl Into<PathBuf>) -> ExitCode {
    run_with(Builder::new(path))
}

/// [`run`] for another chip, profile or set of features.
pub fn run_with(kernel: Builder) -> ExitCode {
    match try_run(&kernel.quiet(true), env::args_os().skip(1)) {
        Ok(Summary { failed: 0, .. }) => ExitCode::SUCCESS,
        Ok(_) => ExitCode::from(FAILED),
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(FAILED)
        }
    }
}

/// Builds the tests, runs those that `arguments` select, and reports on standard output as libtest
/// does. It takes libtest's arguments, and `--max-cycles N`, `--schedules N` and `--schedule SEED`.
pub fn try_run(
    kernel: &Builder,
    arguments: impl IntoIterator<Item = impl Into<OsString>>,
) -> Result<Summary, Error> {
    let Some(arguments) = Arguments::read(arguments)? else { return Ok(Summary::default()) };
    let suite = TestSuite::build(kernel)?;
    eprint!("{}", suite.warnings);
    if suite.tests.is_empty() {
        eprintln!(
            "note: only functions marked `#[dpu_rt::test]` run on a DPU; the kernel has none"
        );
    }
    let trials: Vec<_> =
        suite.tests.into_iter().map(|test| judge::trial(test, &arguments)).collect();
    let conclusion = libtest_mimic::run(&arguments.for_libtest(&trials), trials);
    Ok(Summary { passed: conclusion.num_passed, failed: conclusion.num_failed })
}
