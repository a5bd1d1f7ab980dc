//! Arbitrary files, programs, assembly text and logs never panic or hang the simulator.

use dpu_isa::{
    Chip, Instruction, Pc,
    executable::{Executable, abi},
};
use proptest::{prelude::*, test_runner::RngSeed};
use sim_harness::{Dpu, Image, Memory, Outcome, Schedule, printf};

use crate::{
    elf::Elf,
    support::{assemble, registers},
};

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

fn log_byte() -> impl Strategy<Value = u8> {
    prop_oneof![any::<u8>(), prop::sample::select(&b"%%%\0\0sdxefcl.*$-+#'099"[..])]
}

/// A program in the vendor's style, with all that the checkers read from a file.
fn vendors_file() -> Vec<u8> {
    let code = "jnz id, .+2; boot id, 1; ld d22, id8, 0; call r23, 5; stop true, .
                move r0, 4; ldma r22, r0, 0; lw r1, r22, 0; sw zero, 16, r1; sdma r22, r0, 0; jump r23";
    let stacks = [64, 128, 64, 192, 0, 0].map(u32::to_le_bytes);
    Elf::new(Some(Chip::V1A), Some(2), code)
        .symbol(abi::END_SYMBOL, abi::IRAM_BASE + 32, 0)
        .loaded(abi::HOST_SECTION, 0, stacks.as_flattened())
        .symbol(abi::STACK_TABLE_SYMBOL, 0, 16)
        .symbol("RESULT", 16, 4)
        .symbol("__sw_cache_buffer", 16, 0)
        .reserved(".mram.noinit", abi::MRAM_BASE, 64)
        .symbol(printf::BUFFER_SYMBOL, abi::MRAM_BASE, 64)
        .unloaded(".stack_sizes", &[40, 0, 0, 0x80, 0x88, 0])
        .build()
}

const TOKENS: &str = "add sub.s move jump call ld sd sw_id ldma acquire mul_step lsl_add fault stop \
    r0 r23 r24 d0 d1 zero id8 s3 nz true xgts nc14 !big . .+7 a a: 1: 1b 1f 0 -1 0x7fffffff \
    4294967296 99999999999999999999999 , , , , , ; ( ) + - * / << >> ~ // % ? é \0";

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn damaged_files_are_refused_or_run_under_the_checkers(
        damage in prop::collection::vec((any::<prop::sample::Index>(), damaging_byte()), 1..6),
    ) {
        let mut file = vendors_file();
        for (place, byte) in damage {
            *place.get_mut(&mut file) = byte;
        }
        if let Ok(executable) = Executable::parse(&file) {
            let mut dpu = Dpu::new(&Image::new(&executable), 0);
            dpu.set_checks(true);
            prop_assert!(dpu.launch(2000).instructions <= 2000);
        }
    }

    #[test]
    fn random_tokens_are_refused_or_encode(
        tokens in prop::collection::vec(prop::sample::select(Vec::from_iter(TOKENS.split(' '))), 0..12),
    ) {
        if let Ok(code) = dpu_isa::assemble(&tokens.join(" "), Pc(0), &|_| None) {
            prop_assert!(code.len() <= tokens.len() && code.iter().all(|it| it.encode().is_ok()));
        }
    }
}

fn damaging_byte() -> impl Strategy<Value = u8> {
    prop_oneof![any::<u8>(), Just(0), Just(0x7F), Just(0xFF)]
}

#[test]
fn deep_expressions_are_refused() {
    for opening in ["(", "-", "~", "-("] {
        let text = format!("move r0, {}", opening.repeat(200_000));
        assert!(dpu_isa::assemble(&text, Pc(0), &|_| None).is_err());
    }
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

    /// Faults end most launches early, so each faulting word gives way to a `nop` and the launch is
    /// made again.
    #[test]
    fn checking_random_words_changes_nothing(
        code in prop::collection::vec(instruction(), 256),
        noise in prop::collection::vec((8..128_u32, any::<u64>()), 4),
        seed in prop::option::of(any::<u64>()),
    ) {
        let small = (0..24).map(|number| format!("move r{number}, {}", number % 5 * 8));
        let start = assemble(&format!("boot id, 1; {}", Vec::from_iter(small).join(";")));
        let code: Vec<_> = start.into_iter().chain(code.into_iter().flatten()).collect();
        let mut plain = Dpu::new(&Image::from_instructions(Chip::V1A, &code).unwrap(), 7);
        plain.set_schedule(seed.map_or(Schedule::RoundRobin, Schedule::Seeded));
        for (index, word) in noise {
            plain.write(Memory::Iram, 8 * index, &word.to_le_bytes()).unwrap();
        }
        let mut checked = plain.clone();
        checked.set_checks(true);
        let nop = Instruction::Nop.encode().unwrap().to_le_bytes();
        for _ in 0..12 {
            let [run, same] = [&mut plain, &mut checked].map(|dpu| dpu.launch(40_000));
            prop_assert_eq!((&run.outcome, run.cycles), (&same.outcome, same.cycles));
            prop_assert_eq!(registers(&plain, 1), registers(&checked, 1));
            let Outcome::Fault(fault) = run.outcome else { break };
            for dpu in [&mut plain, &mut checked] {
                _ = dpu.write(Memory::Iram, 8 * u32::from(fault.pc.0), &nop);
            }
        }
    }

    #[test]
    fn random_bytes_are_no_log_or_a_short_one(log in prop::collection::vec(log_byte(), 0..200)) {
        if let Ok(text) = printf::decode(&log) {
            prop_assert!(text.len() <= 1400 * log.len());
        }
    }

    #[test]
    fn random_logs_give_bounded_text(log in "(%[-+ #0-9.l*]{0,4}[sdxefcbpn]?\0?[a-zé\0]{0,9}){0,6}") {
        if let Ok(text) = printf::decode(log.as_bytes()) {
            prop_assert!(text.len() <= 1400 * log.len());
        }
    }
}
