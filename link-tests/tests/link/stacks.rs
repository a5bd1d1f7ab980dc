//! No stack overflows: stacks are as large as they must be, and recursion is checked.

use std::ops::Range;

use dpu_host::{DpuSet, Memory};
use dpu_isa::executable::abi::STACK_TABLE_SYMBOL;
use sim_harness::{Dpu, Image, Outcome};

use crate::{
    kernel::{CYCLE_LIMIT, Kernel},
    source::assert_says,
};

const PAINT: u8 = 0xA5;

/// WRAM after a launch, before which the stacks and all above them were painted.
struct Painted {
    wram: Vec<u8>,
    stacks: Vec<Range<usize>>,
    outcome: Outcome,
}

impl Painted {
    fn launch(Kernel { program, .. }: &Kernel, inputs: &[(&str, &[u32])]) -> Self {
        let mut dpu = Dpu::new(&Image::new(program.executable()), 1);
        let mut wram = vec![0; program.chip().wram_bytes() as usize];
        dpu.read(Memory::Wram, 0, &mut wram).unwrap();
        let table = program.executable().symbol(STACK_TABLE_SYMBOL).unwrap().value as usize;
        let words =
            wram[table..].as_chunks().0.iter().map(|&word| u32::from_le_bytes(word) as usize);
        let words: Vec<_> = words.take(2 * program.tasklets() as usize).collect();
        let stacks: Vec<_> = words.chunks(2).map(|entry| entry[1]..entry[1] + entry[0]).collect();

        wram[stacks[0].start..].fill(PAINT);
        dpu.write(Memory::Wram, 0, &wram).unwrap();
        for (name, values) in inputs {
            let bytes: Vec<_> = values.iter().flat_map(|value| value.to_le_bytes()).collect();
            dpu.write(Memory::Wram, program.symbol(name).unwrap().address, &bytes).unwrap();
        }
        let outcome = dpu.launch(CYCLE_LIMIT).outcome;
        dpu.read(Memory::Wram, 0, &mut wram).unwrap();
        Self { wram, stacks, outcome }
    }

    /// The bytes at the top of a tasklet's stack that were never written.
    fn spare(&self, tasklet: usize) -> usize {
        self.wram[self.stacks[tasklet].clone()].iter().rev().take_while(|&&b| b == PAINT).count()
    }

    fn stayed_inside(&self) -> bool {
        self.wram[self.stacks.last().unwrap().end..].iter().all(|&byte| byte == PAINT)
    }
}

#[test]
fn a_stack_is_exactly_as_deep_as_its_indirect_calls_reach() {
    for kernel in Kernel::for_both_chips("stack_indirect") {
        let (painted, stack) = (Painted::launch(kernel, &[("CASE", &[1])]), kernel.stack());
        assert_eq!(painted.outcome, Outcome::Finished);
        assert!(painted.stayed_inside());
        assert!(painted.stacks.windows(2).all(|pair| pair[0].end <= pair[1].start));
        for tasklet in 0..painted.stacks.len() {
            assert!(painted.spare(tasklet) < 8, "{} spare in {stack:?}", painted.spare(tasklet));
        }
        let canaries = 4 * (10 + 100 + 200);
        assert!((canaries..canaries + 128).contains(&stack.bytes), "{stack:?}");
        assert_says(&format!("{:?}", stack.deepest_chain), &["main", "deep", "reach"]);
    }
}

#[test]
fn variables_in_disjoint_scopes_share_memory() {
    for kernel in Kernel::in_both_profiles("stack_scopes") {
        kernel.finishes(&mut kernel.load());
        assert!((1024..1536).contains(&kernel.stack().bytes), "{:?}", kernel.stack());
    }
}

#[test]
fn over_aligned_variables_are_aligned_in_every_tasklet() {
    for kernel in Kernel::in_both_profiles("stack_aligned") {
        let mut dpu = kernel.load();
        kernel.finishes(&mut dpu);
        for addresses @ [line, pages @ ..] in dpu.get::<[[u32; 4]; 3]>(0, "ADDRESSES").unwrap() {
            let is_aligned = line % 64 == 0 && pages.iter().all(|page| page % 256 == 0);
            assert!(is_aligned && !addresses.contains(&0), "{}: {addresses:x?}", kernel.label);
        }
    }
}

/// Direct, mutual and indirect.
const RECURSIONS: Range<u32> = 0..3;

fn recursing(kernel: &Kernel, kind: u32, depths: [u32; 16]) -> DpuSet {
    let mut dpu = kernel.load();
    dpu.set("KIND", kind).unwrap();
    dpu.set("DEPTHS", depths).unwrap();
    dpu
}

/// All tasklets are at their deepest at once, and check their frames on the way back.
#[test]
fn recursion_of_any_depth_finishes_or_faults_inside_its_stack() {
    for kernel in Kernel::in_both_profiles("recursion_sized") {
        assert_eq!(kernel.stack().bytes, 1000);
        for kind in RECURSIONS {
            let launch =
                |depth| Painted::launch(kernel, &[("KIND", &[kind]), ("DEPTHS", &[depth; 16])]);
            let too_deep = (0..).find(|&depth| launch(depth).outcome != Outcome::Finished).unwrap();
            assert!(too_deep > 0 && launch(too_deep - 1).stayed_inside());
            assert!(launch(too_deep).stayed_inside());
            let spare = launch(too_deep - 1).spare(0);
            assert!(spare < 250, "{}: kind {kind} faults with {spare} bytes left", kernel.label);

            let mut dpu = recursing(kernel, kind, [too_deep - 1; 16]);
            kernel.finishes(&mut dpu);
            assert_eq!(dpu.get::<[u32; 16]>(0, "DEPTHS").unwrap(), [too_deep; 16]);
            let failure = kernel.fails(&mut recursing(kernel, kind, [too_deep; 16]));
            assert_says(&failure.cause, &["stack overflow"]);
        }
    }
}

#[test]
fn an_overflow_names_its_tasklet_and_the_remedy() {
    for kernel in Kernel::in_both_profiles("recursion_default") {
        for (kind, tasklet) in RECURSIONS.zip([0, 7, 15]) {
            let mut depths = [1; 16];
            depths[tasklet] = u32::MAX;
            let report = kernel.fails(&mut recursing(kernel, kind, depths)).to_string();
            let start = format!("tasklet {tasklet}: stack overflow");
            assert_says(
                &report,
                &[&start, "recursion_stack", "in common::recursion::", "more calls"],
            );
            assert_says(&report, &["in recursion_default::main at src/bin/recursion_default.rs"]);
            assert!(report.lines().count() < 80, "{report}");
        }
    }
}

#[test]
fn recursion_gets_all_free_wram_by_default() {
    let kernel = Kernel::new("recursion_default");
    assert!(16 * kernel.stack().bytes > kernel.program.chip().wram_bytes() - 1024);
    RECURSIONS.for_each(|kind| kernel.finishes(&mut recursing(kernel, kind, [30; 16])));
}

#[test]
fn a_tiny_recursion_stack_is_still_safe() {
    let kernel = Kernel::new("recursion_tiny");
    for kind in RECURSIONS {
        assert!(
            Painted::launch(kernel, &[("KIND", &[kind]), ("DEPTHS", &[9; 16])]).stayed_inside()
        );
        assert_says(
            &kernel.fails(&mut recursing(kernel, kind, [9; 16])).cause,
            &["stack overflow"],
        );
    }
}

#[test]
fn tasklets_keep_their_arguments_apart() {
    for kernel in Kernel::in_both_profiles("stack_arguments") {
        let (mut dpu, tasklets) = (kernel.load(), u64::from(kernel.program.tasklets()));
        kernel.finishes(&mut dpu);
        let sums = (0..tasklets).map(|id| (0..=id).map(|step| id + step % 8).sum());
        let mut results = vec![0u64; tasklets as usize];
        dpu.copy_from(0, "RESULTS", &mut results).unwrap();
        assert_eq!(results, sums.collect::<Vec<u64>>());
    }
}
