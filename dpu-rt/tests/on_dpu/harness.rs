//! Builds the test kernels, and runs them with each number of tasklets under many schedules.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, OnceLock},
};

use dpu_build::{Builder, Chip, Profile};
use dpu_host::{DpuSet, Error, Failure, Plain, Program};
use dpu_isa::Instruction;

pub const CHIPS: [Chip; 2] = [Chip::V1A, Chip::V1B];
pub const TASKLET_COUNTS: [u32; 5] = [1, 2, 11, 16, 24];
pub const CYCLE_LIMIT: u64 = 200_000_000;
/// How many seeded schedules a test runs under, for each number of tasklets.
pub const SCHEDULES: u64 = 12;

pub fn builder(kernel: &str, chip: Chip) -> Builder {
    Builder::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/kernels"))
        .binary(kernel)
        .chip(chip)
        .quiet(true)
}

/// Links are slow, so tests that ask for the same one share it.
pub fn link(builder: &Builder) -> Program {
    type Link = Arc<OnceLock<Result<Program, String>>>;
    static LINKS: Mutex<BTreeMap<String, Link>> = Mutex::new(BTreeMap::new());

    let link = LINKS.lock().unwrap().entry(format!("{builder:?}")).or_default().clone();
    let build = || {
        let built = builder.build().map_err(|error| error.to_string())?;
        Ok(Program::from_bytes(built.elf()).unwrap())
    };
    link.get_or_init(build).clone().unwrap_or_else(|error| panic!("{error}"))
}

pub fn load_with(kernel: &str, chip: Chip, profile: Profile) -> DpuSet {
    let mut dpu = DpuSet::new(&link(&builder(kernel, chip).profile(profile)), 1).unwrap();
    dpu.set_cycle_limit(CYCLE_LIMIT);
    dpu
}

pub fn load(kernel: &str, chip: Chip) -> DpuSet {
    load_with(kernel, chip, Profile::Release)
}

/// The kernel, loaded on a DPU of each chip in turn.
pub fn on_both_chips(kernel: &str) -> impl Iterator<Item = DpuSet> {
    CHIPS.into_iter().map(|chip| load(kernel, chip))
}

/// Runs `check` on a fresh DPU for the hardware's schedule and for each of many seeded ones, with
/// the checkers on.
pub fn under_schedules(program: &Program, mut check: impl FnMut(&mut DpuSet)) {
    let mut limited = |dpu: &mut DpuSet| {
        dpu.set_cycle_limit(CYCLE_LIMIT);
        check(dpu);
        Ok(())
    };
    limited(&mut DpuSet::checked(program, 1).unwrap()).unwrap();
    dpu_host::explore(program, 1, SCHEDULES, limited);
}

/// [`under_schedules`] with teams of each size, for a kernel that follows `team.rs`. One link serves
/// them all. `check` also gets the size.
pub fn with_each_team(kernel: &str, mut check: impl FnMut(&mut DpuSet, u32)) {
    let program = link(&builder(kernel, Chip::V1A));
    for size in TASKLET_COUNTS {
        println!("a team of {size}");
        under_schedules(&program, |dpu| {
            dpu.set("TEAM_SIZE", size).unwrap();
            check(dpu, size);
        });
    }
}

/// The same for code that depends on the kernel's real number of tasklets, at one link for each.
/// The one with 16 is for v1B.
pub fn with_each_count(kernel: &str, mut check: impl FnMut(&mut DpuSet, u32)) {
    for count in TASKLET_COUNTS {
        println!("{count} tasklets");
        let program = link(&match count {
            16 => builder(kernel, Chip::V1B),
            24 => builder(kernel, Chip::V1A),
            _ => builder(kernel, Chip::V1A).feature(format!("tasklets-{count}")),
        });
        assert_eq!(program.tasklets(), count);
        under_schedules(&program, |dpu| check(dpu, count));
    }
}

#[track_caller]
pub fn launch(dpu: &mut DpuSet) {
    if let Err(error) = dpu.launch() {
        panic!("on {}: {error}", dpu.program().chip());
    }
}

/// Launches, and returns how that failed.
#[track_caller]
pub fn failure(dpu: &mut DpuSet) -> Failure {
    match dpu.launch() {
        Err(Error::Launch(mut error)) => error.failures.remove(0),
        other => panic!("expected a failed launch, not {other:?}"),
    }
}

/// The whole of a variable.
#[track_caller]
pub fn read<T: Plain>(dpu: &DpuSet, name: &str) -> Vec<T> {
    let mut values =
        vec![dpu_host::zeroed(); dpu.program().symbol(name).unwrap().size / size_of::<T>()];
    dpu.copy_from(0, name, &mut values).unwrap();
    values
}

pub fn code(dpu: &DpuSet) -> Vec<Instruction> {
    let (words, _) = dpu.program().executable().section(".text").unwrap().as_chunks();
    words.iter().map(|&word| Instruction::decode(u64::from_le_bytes(word)).unwrap()).collect()
}
