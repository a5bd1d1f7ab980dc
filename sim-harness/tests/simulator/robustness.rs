//! Arbitrary programs and logs never panic or hang the simulator.

use dpu_isa::{Chip, Instruction};
use proptest::{prelude::*, test_runner::RngSeed};
use sim_harness::{Dpu, Image, printf};

use crate::support::{assemble, registers};

pub fn seeded(cases: u32) -> ProptestConfig {
    let defaults = ProptestConfig::with_cases(cases);
    ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..defaults }
}

/// Sparse words are far more often instructions, and small low bits keep jumps inside the program.
fn instruction() -> impl Strategy<Value = Option<Instruction>> {
    any::<[u64; 2]>().prop_map(|[word, mask]| {
        Instruction::decode(word & (mask | 0xFF03_0000_0000) & 0xFFFF_FFFF_001F).ok()
    })
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn random_programs_end_the_same_way_twice(
        code in prop::collection::vec(instruction(), 128),
        chip in prop::sample::select(&[Chip::V1A, Chip::V1B]),
    ) {
        let boot = assemble("boot id, 1");
        let code: Vec<_> = boot.into_iter().chain(code.into_iter().flatten()).collect();
        let image = Image::from_instructions(chip, &code).unwrap();
        let [first, second] = [(); 2].map(|()| {
            let mut dpu = Dpu::new(&image, 7);
            ([dpu.launch(5000), dpu.launch(5000)], registers(&dpu, 0))
        });
        prop_assert!(first.0.iter().all(|run| run.instructions <= 5000));
        prop_assert_eq!(first, second);
    }

    #[test]
    fn random_logs_give_bounded_text(log in "(%[-+ #0-9.l*]{0,4}[sdxefcbpn]?\0?[a-zé\0]{0,9}){0,6}") {
        if let Ok(text) = printf::decode(log.as_bytes()) {
            prop_assert!(text.len() <= 1400 * log.len());
        }
    }
}
