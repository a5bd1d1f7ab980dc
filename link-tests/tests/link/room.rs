//! Running out of room is a build error that helps.

use dpu_build::Chip;
use dpu_host::Place;
use dpu_isa::Instruction;

use crate::{
    kernel::{CHIPS, Kernel, builder, refusal},
    source::assert_says,
};

/// Checks the sum in the report's first line, and returns what is needed.
#[track_caller]
fn needed(report: &str, memory: &str, capacity: u32) -> u64 {
    assert_says(report, &[&format!("does not fit in {memory}")]);
    match numbers(report.lines().next().unwrap())[..] {
        [needed, available, over]
            if available == u64::from(capacity) && needed - available == over =>
        {
            needed
        }
        _ => panic!("expected the need, the capacity {capacity} and the excess in:\n{report}"),
    }
}

fn numbers(line: &str) -> Vec<u64> {
    line.split([' ', ',', ':']).filter_map(|word| word.parse().ok()).collect()
}

#[test]
fn iram_names_the_largest_functions() {
    for chip in CHIPS {
        let report = refusal(builder("refused_iram").chip(chip));
        assert!((5120..5160).contains(&needed(&report, "IRAM", chip.iram_instructions())));
        assert_says(&report, &["4097  refused_iram::larger", "1025  refused_iram::smaller"]);
    }
}

#[test]
fn wram_names_the_largest_statics() {
    for chip in CHIPS {
        let report = refusal(builder("refused_wram_statics").chip(chip));
        assert!((70_000..70_400).contains(&needed(&report, "WRAM", chip.wram_bytes())));
        assert_says(&report, &["  refused_wram_statics::LARGER", "30000  SMALLER"]);
    }
}

#[test]
fn wram_shows_the_deepest_chain_times_the_tasklets() {
    let report = refusal(builder("refused_wram_stacks"));
    let needed = needed(&report, "WRAM", Chip::V1A.wram_bytes());
    let stacks = numbers(report.lines().find(|line| line.starts_with("stacks take")).unwrap());
    let [total, each @ 5000..5100, 16] = stacks[..] else { panic!("{report}") };
    assert!(total == 16 * each && total < needed, "{report}");
    assert_says(&report, &["deepest call chain", "main\n", "::outer\n", "::inner"]);
    assert!(!report.contains("aside"), "{report}");
}

#[test]
fn wram_blames_a_recursion_stack_that_is_too_large() {
    let report = refusal(builder("refused_recursion_stack"));
    assert_says(&report, &["WRAM", "5000 for each of 16 tasklets", "recursion_stack"]);
}

#[test]
fn mram_names_the_largest_statics() {
    let report = refusal(builder("refused_mram"));
    assert_eq!(needed(&report, "MRAM", 64 << 20), (64 << 20) + 8);
    assert_says(&report, &["41943040  LARGER", "25165824  SMALLER", "8  STRAW"]);
}

#[test]
fn a_program_may_fill_the_memories() {
    for kernel in Kernel::in_both_profiles("room_full") {
        let mut dpu = kernel.load();
        let last = |name| Place::symbol(name).at(kernel.program.symbol(name).unwrap().size - 8);
        dpu.set(last("MOST"), 41u64).unwrap();
        kernel.finishes(&mut dpu);
        assert_eq!(dpu.get::<u64>(0, last("ALL")).unwrap(), 42);
    }
}

#[test]
fn a_program_that_is_too_large_when_fast_is_made_small() {
    let few = builder("room_retry").feature("few-steps").build().unwrap();
    let few = Kernel::of(&few);
    let nops = few.code().into_iter().filter(|instruction| *instruction == Instruction::Nop);
    assert_eq!(nops.count(), 8 * 8, "with room, every step is inlined and unrolled");

    let kernel = Kernel::new("room_retry");
    let mut dpu = kernel.load();
    dpu.set("COUNT", 0x1234_5678u32).unwrap();
    kernel.finishes(&mut dpu);
    let expected = (0..256 * 8).fold(0x1234_5678u32, |count, _| count.rotate_left(1) ^ 5);
    assert_eq!(dpu.get::<u32>(0, "COUNT").unwrap(), expected);
}

#[test]
fn sizes_beyond_32_bits_do_not_wrap() {
    let report = refusal(builder("refused_huge_mram"));
    assert_eq!(needed(&report, "MRAM", 64 << 20), (1 << 32) + 8);
    let report = refusal(builder("refused_huge_frames"));
    assert!(needed(&report, "WRAM", Chip::V1A.wram_bytes()) >= 1 << 30);
}

#[test]
fn hopeless_code_is_refused_before_it_is_compiled() {
    let report = refusal(builder("refused_huge_code"));
    assert!(needed(&report, "IRAM", 4096) > 8 * 4096);
    assert_says(&report, &["estimates"]);
}

#[test]
fn v1b_has_no_24_tasklets() {
    let report = refusal(builder("refused_tasklets").chip(Chip::V1B));
    assert_says(&report, &["tasklets", "16"]);
}
