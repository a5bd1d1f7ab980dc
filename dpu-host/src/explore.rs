//! Running one test under many interleavings of the tasklets.

use std::panic::{self, AssertUnwindSafe};

use crate::{
    Backend, DpuSet, Options, Program,
    options::{SCHEDULE_VARIABLE, schedule_from_environment},
};

type TestResult = Result<(), Box<dyn std::error::Error>>;

/// Runs `test` once for each of the seeds `0..schedules`, on `count` fresh simulated DPUs with the
/// checkers on. Each seed interleaves the tasklets in another way. A pass is no proof that no
/// interleaving fails.
///
/// If `DPU_SCHEDULE` is set, only that seed is run.
///
/// ```no_run
/// # let program = dpu_host::Program::from_file("counter.elf").unwrap();
/// dpu_host::explore(&program, 1, 50, |dpus| {
///     dpus.launch()?;
///     assert_eq!(dpus.get::<u32>(0, "COUNT")?, 16);
///     Ok(())
/// });
/// ```
///
/// # Panics
///
/// When `test` first fails or panics, with the cause, the seed and how to replay it.
#[track_caller]
pub fn explore(
    program: &Program,
    count: usize,
    schedules: u64,
    mut test: impl FnMut(&mut DpuSet) -> TestResult,
) {
    assert!(schedules > 0, "exploring 0 schedules would test nothing");
    let seeds = match schedule_from_environment() {
        Ok(Some(seed)) => seed..=seed,
        Ok(None) => 0..=schedules - 1,
        Err(error) => panic!("{error}"),
    };
    for seed in seeds {
        let options = Options::new().backend(Backend::Simulator).check(true).schedule(seed);
        let mut dpus = match options.allocate(program, count) {
            Ok(dpus) => dpus,
            Err(error) => panic!("{error}"),
        };
        let cause = match panic::catch_unwind(AssertUnwindSafe(|| test(&mut dpus))) {
            Ok(Ok(())) => continue,
            Ok(Err(error)) => error.to_string(),
            Err(panic) => {
                let text = panic.downcast_ref::<String>().map(String::as_str);
                text.or(panic.downcast_ref().copied()).unwrap_or("the test panicked").into()
            }
        };
        panic!(
            "{cause}\nthis happened under schedule {seed}; \
             to replay it, run the test with {SCHEDULE_VARIABLE}={seed}"
        );
    }
}
