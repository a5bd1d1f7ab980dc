//! Builds the kernels of `tests/kernels` for both chips and runs them on the simulator.

mod failures;
mod logging;
mod program;
mod teamwork;
mod transfers;

use dpu_build::{Builder, Chip, Profile};
use dpu_host::{DpuSet, Pod, Program};
use dpu_isa::Instruction;

const CHIPS: [Chip; 2] = [Chip::V1A, Chip::V1B];

fn builder(kernel: &str, chip: Chip) -> Builder {
    Builder::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/kernels"))
        .binary(kernel)
        .chip(chip)
        .quiet(true)
}

fn load_with(kernel: &str, chip: Chip, profile: Profile) -> DpuSet {
    let built = builder(kernel, chip).profile(profile).build().unwrap_or_else(|e| panic!("{e}"));
    let mut dpu = DpuSet::new(&Program::from_bytes(built.elf()).unwrap(), 1).unwrap();
    dpu.set_cycle_limit(200_000_000);
    dpu
}

fn load(kernel: &str, chip: Chip) -> DpuSet {
    load_with(kernel, chip, Profile::Release)
}

/// The kernel, loaded on a DPU of each chip in turn.
fn on_both_chips(kernel: &str) -> impl Iterator<Item = DpuSet> {
    CHIPS.into_iter().map(|chip| load(kernel, chip))
}

#[track_caller]
fn launch(dpu: &mut DpuSet) {
    if let Err(error) = dpu.launch() {
        panic!("on {}: {error}", dpu.program().chip());
    }
}

/// The whole of a variable.
#[track_caller]
fn read<T: Pod>(dpu: &DpuSet, name: &str) -> Vec<T> {
    let mut values = vec![T::zeroed(); dpu.program().symbol(name).unwrap().size / size_of::<T>()];
    dpu.copy_from(0, name, &mut values).unwrap();
    values
}

fn code(dpu: &DpuSet) -> Vec<Instruction> {
    let (words, _) = dpu.program().executable().section(".text").unwrap().as_chunks();
    words.iter().map(|&word| Instruction::decode(u64::from_le_bytes(word)).unwrap()).collect()
}
