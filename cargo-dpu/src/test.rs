//! `cargo dpu test`.

use std::ffi::OsString;

use crate::{error::Error, kernel::Crate, output::count};

/// All but the build options are passed on to the runner, which checks them.
#[derive(clap::Args)]
pub struct Arguments {
    /// Run only the tests whose names contain one of these
    #[arg(value_name = "FILTER")]
    filters: Vec<OsString>,
    /// A filter must be the whole name
    #[arg(long)]
    exact: bool,
    /// List the tests, and run none
    #[arg(long)]
    list: bool,
    /// Run only the tests that are marked `#[ignore]`
    #[arg(long)]
    ignored: bool,
    /// Run those too
    #[arg(long)]
    include_ignored: bool,
    /// Show the log of passing tests too
    #[arg(long, alias = "no-capture")]
    nocapture: bool,
    #[arg(long, value_name = "N", help = format!(
        "Fail a test after this many cycles, unless it has a limit of its own [default: {}]",
        dpu_test::DEFAULT_MAX_CYCLES
    ))]
    max_cycles: Option<u64>,
    /// Also run each test of several tasklets under N seeded schedules
    #[arg(long, value_name = "N")]
    schedules: Option<u64>,
    /// Run under the schedule of this seed alone
    #[arg(long, value_name = "SEED")]
    schedule: Option<u64>,
    /// libtest's other arguments, such as `--skip NAME` or `--test-threads N`
    #[arg(last = true)]
    libtest: Vec<OsString>,
    #[command(flatten)]
    kernel: Crate,
}

impl Arguments {
    fn for_runner(&self) -> impl Iterator<Item = OsString> {
        let flags = [
            ("--exact", self.exact),
            ("--list", self.list),
            ("--ignored", self.ignored),
            ("--include-ignored", self.include_ignored),
            ("--nocapture", self.nocapture),
        ];
        let flags = flags.into_iter().filter(|(_, is_on)| *is_on).map(|(flag, _)| flag.into());
        let numbers = [
            ("--max-cycles", self.max_cycles),
            ("--schedules", self.schedules),
            ("--schedule", self.schedule),
        ];
        let numbers =
            numbers.into_iter().filter_map(|(name, n)| Some(format!("{name}={}", n?).into()));
        flags.chain(numbers).chain(self.filters.iter().chain(&self.libtest).cloned())
    }
}

pub fn execute(arguments: &Arguments) -> Result<(), Error> {
    match dpu_test::try_run(&arguments.kernel.builder()?, arguments.for_runner()) {
        Ok(summary) if summary.failed == 0 => Ok(()),
        Ok(summary) => Err(Error::Failed(count(summary.failed, "test failed", "tests failed"))),
        Err(dpu_test::Error::Build(error)) => Err(error.into()),
        Err(error) => Err(Error::bad_input(error)),
    }
}
