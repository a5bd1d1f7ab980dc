//! Packs cases into kernels, runs them on the simulator, and compares with the native results.

use std::{
    fs,
    panic::{self, AssertUnwindSafe},
    path::Path,
    sync::atomic::{AtomicUsize, Ordering},
};

use anyhow::Result;
use dpu_build::{Chip, Profile, Target};
use dpu_host::{DpuSet, Program};
use rayon::prelude::*;

use crate::{
    Case, Failure, Symptom,
    inputs::Record,
    native,
    source::{self, RECORDS_PER_LAUNCH},
};

/// The sum of [`Case::size`] in one kernel. A kernel that turns out too large is split.
const KERNEL_SIZE: usize = 2800;
/// Kernels that share one native program.
const KERNELS_PER_BATCH: usize = 6;
const CYCLES_PER_LAUNCH: u64 = 1_000_000_000;

/// A chip and a profile to compile for.
#[derive(Clone, Debug)]
pub struct Configuration {
    /// The chip.
    pub chip: Chip,
    /// `release` or `dev`.
    pub profile: Profile,
}

impl Configuration {
    /// Each chip and each profile once.
    pub const QUICK: [Self; 2] = [
        Self { chip: Chip::V1A, profile: Profile::Release },
        Self { chip: Chip::V1B, profile: Profile::Dev },
    ];
}

/// What a run found. Each case counts once for each configuration.
#[derive(Debug, Default)]
pub struct Summary {
    /// Cases whose results were all equal.
    pub passed: usize,
    /// Calls that those cases made.
    pub calls: usize,
    /// Cases that do not fit in IRAM even alone.
    pub too_large: Vec<String>,
    /// All the others that ran.
    pub failures: Vec<Failure>,
}

impl Summary {
    /// Adds what another run found.
    pub fn merge(mut self, other: Self) -> Self {
        self.passed += other.passed;
        self.calls += other.calls;
        self.too_large.extend(other.too_large);
        self.failures.extend(other.failures);
        self
    }
}

/// Compares cases in some configurations.
pub struct Runner {
    targets: Vec<(Configuration, Target)>,
    max_failures: usize,
    failures: AtomicUsize,
}

/// A case with its inputs and right results.
type Solved<'a> = (&'a Case, Vec<Record>);

impl Runner {
    /// It builds no more kernels once it has found `max_failures`.
    pub fn new(configurations: &[Configuration], max_failures: usize) -> Result<Self> {
        let targets = configurations.iter().map(|c| Ok((c.clone(), Target::prepare(c.chip)?)));
        let targets = targets.collect::<Result<_>>()?;
        Ok(Self { targets, max_failures, failures: AtomicUsize::new(0) })
    }

    /// Whether it has found as many failures as it was asked to.
    pub fn has_given_up(&self) -> bool {
        self.failures.load(Ordering::Relaxed) >= self.max_failures
    }

    /// Runs the cases, on all cores. An error is the fault of a case or of the machine.
    pub fn run(&self, cases: &[Case]) -> Result<Summary> {
        let kernels = pack(cases);
        let batches = kernels.par_chunks(KERNELS_PER_BATCH).with_max_len(1);
        batches
            .map(|batch| self.run_batch(batch))
            .try_reduce(Summary::default, |a, b| Ok(a.merge(b)))
    }

    fn run_batch(&self, kernels: &[&[Case]]) -> Result<Summary> {
        let mut summary = Summary::default();
        if self.has_given_up() {
            return Ok(summary);
        }
        let scratch = tempfile::tempdir()?;
        let cases: Vec<&Case> = kernels.iter().copied().flatten().collect();
        let expected = native::expected(&cases, scratch.path())?;
        let mut solved = cases.into_iter().zip(expected);
        for kernel in kernels {
            let kernel: Vec<Solved> = solved.by_ref().take(kernel.len()).collect();
            for target in &self.targets {
                summary = summary.merge(self.run_kernel(&kernel, target, scratch.path())?);
            }
        }
        Ok(summary)
    }

    fn run_kernel(
        &self,
        cases: &[Solved],
        setup @ (configuration, target): &(Configuration, Target),
        scratch: &Path,
    ) -> Result<Summary> {
        let mut summary = Summary::default();
        if self.has_given_up() {
            return Ok(summary);
        }
        let kernel_source = source::kernel(&cases.iter().map(|case| case.0).collect::<Vec<_>>());
        let file = scratch.join("kernel.rs");
        fs::write(&file, &kernel_source)?;
        let fail = |case: &Case, symptom, detail, elf| {
            self.failures.fetch_add(1, Ordering::Relaxed);
            let (case, configuration) = (case.clone(), configuration.clone());
            let kernel_source = kernel_source.clone();
            Failure { case, configuration, symptom, detail, kernel_source, elf }
        };

        match build(target, &file, &configuration.profile) {
            Ok(elf) => {
                let program = Program::from_bytes(&elf)?;
                for (index, solved @ (case, expected)) in (0..).zip(cases) {
                    match compare(&program, index, solved)? {
                        None => {
                            summary.passed += 1;
                            summary.calls += expected.len();
                        }
                        Some((symptom, detail)) => {
                            summary.failures.push(fail(case, symptom, detail, Some(elf.clone())));
                        }
                    }
                }
            }
            Err(Refusal::TooLarge) if cases.len() == 1 => {
                summary.too_large.push(format!("{} ({})", cases[0].0.name, configuration.profile));
            }
            Err(refusal) => {
                if cases.len() > 1 {
                    for half in cases.chunks(cases.len().div_ceil(2)) {
                        summary = summary.merge(self.run_kernel(half, setup, scratch)?);
                    }
                }
                // Either one case is left, or the cases fail only when they are together.
                if let Refusal::Other(message) = refusal
                    && summary.failures.is_empty()
                    && !self.has_given_up()
                {
                    summary.failures.push(fail(cases[0].0, Symptom::NotBuilt, message, None));
                }
            }
        }
        Ok(summary)
    }
}

fn pack(cases: &[Case]) -> Vec<&[Case]> {
    let mut kernels = Vec::new();
    let (mut start, mut size) = (0, 0);
    for (index, case) in cases.iter().enumerate() {
        size += case.size;
        if cases.get(index + 1).is_none_or(|next| size + next.size > KERNEL_SIZE) {
            kernels.push(&cases[start..=index]);
            (start, size) = (index + 1, 0);
        }
    }
    kernels
}

/// Why there is no kernel.
enum Refusal {
    TooLarge,
    Other(String),
}

fn build(target: &Target, file: &Path, profile: &Profile) -> Result<Vec<u8>, Refusal> {
    match panic::catch_unwind(AssertUnwindSafe(|| target.compile_file(file, profile))) {
        Ok(Err(dpu_build::Error::Link { cause, .. }))
            if matches!(*cause, dpu_link::Error::OutOfRoom { memory: "IRAM", .. }) =>
        {
            Err(Refusal::TooLarge)
        }
        Ok(built) => built.map_err(|error| Refusal::Other(error.to_string())),
        Err(payload) => {
            let formatted = payload.downcast_ref::<String>().map(String::as_str);
            let message = formatted.or(payload.downcast_ref::<&str>().copied());
            Err(Refusal::Other(format!("the linker panicked: {}", message.unwrap_or_default())))
        }
    }
}

/// Runs one case of a kernel on a fresh DPU, and describes the first call that goes wrong.
fn compare(
    program: &Program,
    index: u32,
    (case, expected): &Solved,
) -> Result<Option<(Symptom, String)>> {
    let inputs = |record: &Record| {
        let arguments = case.parameters.iter().zip(record.arguments);
        let shown: Vec<_> = arguments.map(|(parameter, value)| parameter.show(value)).collect();
        format!("inputs  {}", shown.join(", "))
    };
    let mut dpu = DpuSet::new(program, 1)?;
    dpu.set_cycle_limit(CYCLES_PER_LAUNCH);
    dpu.set("CASE", index)?;
    for expected in expected.chunks(RECORDS_PER_LAUNCH) {
        let mut records: Vec<_> =
            expected.iter().map(|&r| Record { result: [0; 8], ..r }).collect();
        dpu.set("COUNT", records.len() as u32)?;
        dpu.broadcast("RECORDS", &records)?;
        if let Err(error) = dpu.launch() {
            let current = expected.get(dpu.get::<u32>(0, "CURRENT")? as usize);
            let detail = format!("{}\n{error}", current.map(inputs).unwrap_or_default());
            return Ok(Some((Symptom::Stopped, detail)));
        }
        dpu.copy_from(0, "RECORDS", &mut records)?;
        if let Some((native, dpu)) =
            expected.iter().zip(&records).find(|(native, dpu)| native != dpu)
        {
            let (inputs, native, dpu) = (inputs(native), native.result, dpu.result);
            let detail = format!("{inputs}\nnative  {native:x?}\nDPU     {dpu:x?}");
            return Ok(Some((Symptom::WrongResult, detail)));
        }
    }
    Ok(None)
}
