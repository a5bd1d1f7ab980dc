//! Running assembly text.

use dpu_isa::{Chip, Instruction, Pc};
use sim_harness::{Dpu, FaultKind, FindingKind, Image, Memory, Outcome, Run, TaskletId};

pub const CYCLE_LIMIT: u64 = 10_000_000;

pub fn assemble(text: &str) -> Vec<Instruction> {
    dpu_isa::assemble(text, Pc(0), &|_| None).unwrap_or_else(|error| panic!("{error} in: {text}"))
}

/// The text, followed by a `stop` at which tasklets count as finished. Its label is `end`.
pub fn image(chip: Chip, text: &str) -> Image {
    Image::from_instructions(chip, &assemble(&format!("{text}\nend: stop true, end"))).unwrap()
}

pub fn load(text: &str) -> Dpu {
    Dpu::new(&image(Chip::V1A, text), 0)
}

/// The first lines of a program for `count` tasklets.
pub fn boot(count: u64) -> String {
    format!("jeq id, {}, .+2; boot id, 1\n", count - 1)
}

#[track_caller]
pub fn finish(dpu: &mut Dpu) -> Run {
    let run = dpu.launch(CYCLE_LIMIT);
    assert_eq!(run.outcome, Outcome::Finished);
    run
}

#[track_caller]
pub fn run(text: &str) -> Dpu {
    let mut dpu = load(text);
    finish(&mut dpu);
    dpu
}

#[track_caller]
pub fn fault(text: &str) -> FaultKind {
    match load(text).launch(CYCLE_LIMIT).outcome {
        Outcome::Fault(fault) => fault.kind,
        other => panic!("{text}: {other:?}"),
    }
}

pub fn registers(dpu: &Dpu, tasklet: u8) -> [u32; 24] {
    dpu.registers(TaskletId(tasklet)).unwrap()
}

pub fn read(dpu: &Dpu, memory: Memory, address: u32, length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    dpu.read(memory, address, &mut bytes).unwrap();
    bytes
}

pub fn words(dpu: &Dpu, memory: Memory, address: u32, count: usize) -> Vec<u32> {
    let bytes = read(dpu, memory, address, 4 * count);
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

/// Asserts what the text leaves in `r0` and the registers after it.
#[track_caller]
pub fn check(text: &str, expected: &[u32]) {
    let found = &registers(&run(text), 0)[..expected.len()];
    assert!(found == expected, "{text}\nleft {found:#x?}, not {expected:#x?}");
}

/// A checked DPU. Its first 256 bytes of WRAM and of MRAM are initialised, to zero.
pub fn checked(text: &str) -> Dpu {
    let mut dpu = load(text);
    dpu.write(Memory::Wram, 0, &[0; 256]).unwrap();
    dpu.write(Memory::Mram, 0, &[0; 256]).unwrap();
    dpu.set_checks(true);
    dpu
}

pub fn findings(text: &str) -> Vec<FindingKind> {
    checked(text).launch(CYCLE_LIMIT).findings.into_iter().map(|finding| finding.kind).collect()
}
