//! Compiles modules of tests, and packs the tests into kernels.

use std::{fs, path::Path, process::Command};

use anyhow::Result;
use dpu_build::{Chip, Target};
use rayon::prelude::*;
use tempfile::TempDir;

use crate::{
    Outcome, Summary, Test, Verdict, kernel, sources::Sources, test::names_unstable_float,
    toolchain,
};

const TESTS_PER_KERNEL: usize = 8;

/// Parts of the names of tests that get a kernel each, since a link that fails costs as much as
/// many that succeed.
const LARGE_TESTS: &[&str] = &[
    "fmt::float",
    "fmt::num",
    "flt2dec",
    "dec2flt",
    "bignum",
    "_properties",
    "net::parser",
    "time::debug",
    "hash::sip",
    "select_nth",
];

type Report = dyn Fn(&Verdict) + Sync;

/// How the tests are compiled.
#[derive(Clone, Debug)]
pub struct Configuration {
    /// The chip.
    pub chip: Chip,
    /// Whether there are overflow checks and debug assertions, as in the dev profile.
    pub has_checks: bool,
    /// Whether the tests' constants are hidden from the optimisers.
    pub is_opaque: bool,
}

/// Runs tests in one configuration.
pub struct Runner {
    configuration: Configuration,
    target: Target,
    sources: Sources,
    /// Holds the compiled crates of `device/`.
    stand_ins: TempDir,
}

impl Runner {
    /// Finds the tests, and compiles the crates that they use.
    pub fn new(configuration: Configuration) -> Result<Self> {
        let target = Target::prepare(configuration.chip)?;
        let sources = Sources::read(&target.library_sources()?)?;
        let runner = Self { configuration, target, sources, stand_ins: TempDir::new()? };
        let mut std_flags = Vec::new();
        if runner.configuration.is_opaque {
            let macros = runner.stand_ins.path().join("libcore_tests_opaque.so");
            fs::copy(toolchain::build_proc_macro("core-tests-opaque")?, macros)?;
            std_flags.extend(["--cfg=opaque", "--extern=core_tests_opaque"]);
        }
        let device = Path::new(env!("CARGO_MANIFEST_DIR")).join("device");
        for (name, source, flags) in [("std", "std/lib.rs", &*std_flags), ("rand", "rand.rs", &[])]
        {
            let mut rustc = runner.rustc(runner.stand_ins.path());
            rustc.args(["--crate-type=rlib", "--crate-name", name]).arg(device.join(source));
            toolchain::run(rustc.args(flags))?;
        }
        Ok(runner)
    }

    /// Runs the tests whose names begin with one of `prefixes`. `report` sees each verdict as it comes.
    pub fn run(&self, prefixes: &[&str], report: &Report) -> Result<Summary> {
        let has_tests = |module: &&String| {
            let path = format!("{module}::");
            prefixes.iter().any(|prefix| path.starts_with(prefix) || prefix.starts_with(&path))
        };
        let modules = self.sources.modules.par_iter().with_max_len(1).filter(has_tests);
        let verdicts = modules.map(|module| self.run_module(module, prefixes, report));
        let mut verdicts = verdicts.collect::<Result<Vec<_>>>()?.concat();
        verdicts.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(Summary(verdicts))
    }

    fn run_module(&self, module: &str, prefixes: &[&str], report: &Report) -> Result<Vec<Verdict>> {
        let folder = TempDir::new()?;
        self.sources.write_crate(module, folder.path())?;
        let mut rustc = self.rustc(folder.path());
        rustc.args(["lib.rs", "--crate-type=rlib", "--crate-name=coretests"]);
        if let Err(error) = toolchain::run(rustc.args(["--cfg=test", "--extern=rand"])) {
            let (name, detail) = (module.to_owned(), error.to_string());
            let verdict = Verdict { name, outcome: Outcome::Failed, detail };
            report(&verdict);
            return Ok(vec![verdict]);
        }

        let mut tests = Test::list(&folder.path().join("libcoretests.rlib"))?;
        tests.retain(|test| prefixes.iter().any(|prefix| test.name.starts_with(prefix)));
        let unrun = tests.iter().filter_map(|t| Some(Verdict::new(t, t.reason_not_to_run()?, "")));
        let unrun: Vec<_> = unrun.inspect(|verdict| report(verdict)).collect();
        tests.retain(|test| test.reason_not_to_run().is_none());

        let is_large = |test: &Test| LARGE_TESTS.iter().any(|part| test.name.contains(part));
        let (large, small): (Vec<_>, Vec<_>) = tests.into_iter().partition(is_large);
        let groups = large.par_chunks(1).chain(small.par_chunks(TESTS_PER_KERNEL));
        let verdicts = groups.map(|group| {
            self.run_group(folder.path(), group).inspect(|group| group.iter().for_each(report))
        });
        Ok([unrun, verdicts.collect::<Result<Vec<_>>>()?.concat()].concat())
    }

    /// Runs tests of the library in `module`: in one kernel, or each alone if that does not link.
    fn run_group(&self, module: &Path, tests: &[Test]) -> Result<Vec<Verdict>> {
        let folder = TempDir::new()?;
        fs::write(folder.path().join("kernel.rs"), kernel::source(tests))?;
        toolchain::run(self.rustc(folder.path()).arg("kernel.rs").arg("-L").arg(module))?;

        let (outcome, detail) = match self.target.link(&folder.path().join("kernel"), "kernel") {
            Ok(elf) => return kernel::run(&elf, tests),
            Err(dpu_build::Error::Link { cause, .. }) => {
                (outcome_of_refusal(&cause), cause.to_string())
            }
            Err(error) => return Err(error.into()),
        };
        if let [test] = tests {
            return Ok(vec![Verdict::new(test, outcome, detail)]);
        }
        let parts = tests.chunks(1);
        let verdicts = parts.map(|part| self.run_group(module, part));
        Ok(verdicts.collect::<Result<Vec<_>>>()?.concat())
    }

    fn rustc(&self, folder: &Path) -> Command {
        let mut rustc = self.target.rustc();
        rustc.env("RUSTC_BOOTSTRAP", "1");
        rustc.current_dir(folder).args(["--edition=2024", "--cap-lints=allow"]);
        rustc.arg(format!("-Cdebug-assertions={}", self.configuration.has_checks));
        rustc.arg("-L").arg(self.stand_ins.path());
        rustc
    }
}

fn outcome_of_refusal(error: &dpu_link::Error) -> Outcome {
    match error {
        dpu_link::Error::OutOfRoom { memory: "IRAM", .. } => Outcome::TooMuchCode,
        dpu_link::Error::OutOfRoom { memory: "WRAM", .. } => Outcome::TooMuchData,
        dpu_link::Error::Unsupported { problem, .. } if names_unstable_float(problem) => {
            Outcome::UnstableFloat
        }
        _ => Outcome::Failed,
    }
}
