//! The command line: libtest's, and what only a DPU needs.

use std::{env, ffi::OsString, fs::File, iter};

use clap::{CommandFactory, FromArgMatches, builder::RangedU64ValueParser, value_parser};
use libtest_mimic::Trial;

use crate::{DEFAULT_MAX_CYCLES, Error};

/// Replays a schedule where no argument can be passed, as it does for host tests.
const SCHEDULE_VARIABLE: &str = "DPU_SCHEDULE";

#[derive(clap::Parser)]
#[command(no_binary_name = true)]
#[group(skip)]
pub(crate) struct Arguments {
    #[command(flatten)]
    pub libtest: libtest_mimic::Arguments,
    /// More filters; a test runs if any matches
    #[arg(value_name = "FILTER")]
    more_filters: Vec<String>,
    #[command(flatten)]
    pub simulation: Simulation,
}

#[derive(Clone, Copy, clap::Args)]
pub(crate) struct Simulation {
    /// Fail a test after this many cycles, unless it has a limit of its own
    #[arg(long, value_name = "N", default_value_t = DEFAULT_MAX_CYCLES)]
    #[arg(value_parser = value_parser!(u64).range(1..))]
    pub max_cycles: u64,
    /// Also run each test of several tasklets under N seeded schedules
    #[arg(long, value_name = "N", conflicts_with = "schedule")]
    pub schedules: Option<u32>,
    /// Run under the schedule of this seed alone
    #[arg(long, value_name = "SEED")]
    pub schedule: Option<u64>,
}

impl Arguments {
    /// `None` if they only asked for help, which has been shown.
    pub fn read(
        words: impl IntoIterator<Item = impl Into<OsString>>,
    ) -> Result<Option<Self>, Error> {
        let threads = RangedU64ValueParser::<usize>::new().range(1..);
        let command = Self::command().about(None).long_about(None).mut_args(|argument| {
            match argument.get_id().as_str() {
                "nocapture" => {
                    argument.alias("no-capture").help("Show the log of passing tests too")
                }
                "test_threads" => argument.value_parser(threads),
                _ => argument,
            }
        });
        let matches = command.try_get_matches_from(words.into_iter().map(Into::into));
        let mut arguments = match matches.and_then(|matches| Self::from_arg_matches(&matches)) {
            Ok(arguments) => arguments,
            Err(help) if !help.use_stderr() => {
                print!("{help}");
                return Ok(None);
            }
            Err(error) => {
                let message = error.to_string();
                return Err(Error::Usage(message.trim_start_matches("error: ").trim_end().into()));
            }
        };

        if let Some(path) = &arguments.libtest.logfile {
            File::create(path)
                .map_err(|cause| Error::Usage(format!("cannot write {path}: {cause}")))?;
        }
        if arguments.simulation.schedule.is_none()
            && let Some(seed) = env::var(SCHEDULE_VARIABLE).ok().filter(|seed| !seed.is_empty())
        {
            let refusal = |_| Error::Usage(format!("{SCHEDULE_VARIABLE} is `{seed}`, not a seed"));
            arguments.simulation.schedule = Some(seed.parse().map_err(refusal)?);
        }
        Ok(Some(arguments))
    }

    /// libtest-mimic takes one filter, so it is told by name which trials to leave out.
    pub fn for_libtest(&self, trials: &[Trial]) -> libtest_mimic::Arguments {
        let filters = iter::once(self.libtest.filter.clone());
        let filters = filters.chain(self.more_filters.iter().cloned().map(Some));
        let each: Vec<_> = filters
            .map(|filter| libtest_mimic::Arguments { filter, ..self.libtest.clone() })
            .collect();
        let left_out = trials.iter().filter(|trial| each.iter().all(|a| a.is_filtered_out(trial)));
        let skip = left_out.map(|trial| trial.name().to_owned()).collect();
        libtest_mimic::Arguments { filter: None, exact: true, skip, ..self.libtest.clone() }
    }
}
