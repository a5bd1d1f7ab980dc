//! Loads, stores, DMA, and what memory holds at first.

use dpu_isa::{Chip, Pc};
use proptest::prelude::*;
use sim_harness::{Dpu, FaultKind, Memory, Outcome};

use crate::{robustness::seeded, support::*};

const BYTES: &str = "move r20, 0x88776655; move r21, 0xC4B3A291; sd zero, 64, d20; move r22, 72";

#[test]
fn loads() {
    let after = |text: &str, expected| check(&format!("{BYTES}; {text}"), expected);
    after("lw r0, r22, -8; lw r1, r22, -4", &[0xC4B3_A291, 0x8877_6655]);
    after("lbu r0, zero, 65; lbs r1, zero, 65; lbs r2, zero, 68", &[0xA2, 0xFFFF_FFA2, 0x55]);
    after("lhu r0, zero, 66; lhs r1, zero, 66", &[0xC4B3, 0xFFFF_C4B3]);
    after("ld d0, zero, 64", &[0x8877_6655, 0xC4B3_A291]);
    after("lw.s d0, zero, 64; lw.u d2, zero, 64", &[!0, 0xC4B3_A291, 0, 0xC4B3_A291]);
    after("lbs.s d0, zero, 64; lhu.u d2, zero, 64", &[!0, 0xFFFF_FF91, 0, 0xA291]);
    after("lw !big, r0, zero, 64; lhs !big, r1, zero, 70", &[0x91A2_B3C4, 0x7788]);
    after("ld !big, d0, zero, 64", &[0x91A2_B3C4, 0x5566_7788]);
}

#[test]
fn stores() {
    for (store, expected) in [
        ("sb zero, 65, r20", 0x8877_6655_C4B3_5591_u64),
        ("sh zero, 70, r21", 0xA291_6655_C4B3_A291),
        ("sw r22, -8, r20", 0x8877_6655_8877_6655),
        ("sw !big, zero, 64, r20", 0x8877_6655_5566_7788),
        ("sb zero, 64, -2", 0x8877_6655_C4B3_A2FE),
        ("sh zero, 64, -2", 0x8877_6655_C4B3_FFFE),
        ("sw zero, 64, -2", 0x8877_6655_FFFF_FFFE),
        ("sd zero, 64, -2", 0xFFFF_FFFF_FFFF_FFFE),
        ("sd zero, 64, 2", 2),
    ] {
        let dpu = run(&format!("{BYTES}; {store}"));
        assert_eq!(read(&dpu, Memory::Wram, 64, 8), expected.to_le_bytes(), "{store}");
    }
    let dpu = run("boot zero, 5; sw_id id4, 0, 0x103");
    assert_eq!(words(&dpu, Memory::Wram, 20, 1), [0x107]);
}

#[test]
fn bad_addresses_fault() {
    for (text, message) in [
        ("lw r0, zero, 2", "the 4-byte load at 0x2 is misaligned"),
        ("sd zero, 4, d0", "the 8-byte store at 0x4 is misaligned"),
        ("sb zero, 65536, r0", "the 1-byte store at 0x10000 is outside WRAM"),
        ("lhu r0, zero, -2", "the 2-byte load at 0xfffffffe is outside WRAM"),
    ] {
        assert_eq!(fault(text).to_string(), format!("memory fault: {message}"));
    }
}

#[test]
fn v1b_has_less_wram() {
    let text = "lw r0, zero, 63484; lw r0, zero, 63488";
    run(text);
    let outcome = Dpu::new(&image(Chip::V1B, text), 0).launch(CYCLE_LIMIT).outcome;
    assert!(matches!(outcome, Outcome::Fault(fault) if fault.pc == Pc(1)));
}

#[test]
fn dma_lengths_and_addresses() {
    let data: Vec<u8> = (0..4096_u32).map(|n| (n % 251) as u8).collect();
    // The length's two parts add modulo 256, and the low three bits of both addresses are dropped.
    for (top, immediate, length) in
        [(0, 0, 8), (0, 255, 2048), (3, 0, 32), (2, 1, 32), (255, 2, 16)]
    {
        let mut dpu = load(&format!(
            "move r0, {:#x}; move r1, 16381; move r2, 0x100007
             ldma r0, r1, {immediate}; sdma r0, r2, {immediate}",
            top << 24 | 0x107_u32
        ));
        dpu.write(Memory::Mram, 16376, &data).unwrap();
        let places = [(Memory::Wram, 0x100), (Memory::Mram, 0x10_0000)];
        let mut expected = places.map(|(memory, start)| read(&dpu, memory, start - 8, 4096));
        expected.iter_mut().for_each(|bytes| bytes[8..][..length].copy_from_slice(&data[..length]));
        finish(&mut dpu);
        assert_eq!(places.map(|(memory, start)| read(&dpu, memory, start - 8, 4096)), expected);
    }
}

#[test]
fn dma_past_either_end_faults() {
    run("move r0, 65528; move r1, 0x3FFFFF8; ldma r0, r1, 0; sdma r0, r1, 0");
    for op in ["ldma", "sdma"] {
        for (wram, mram, memory) in [
            (65528, 0, Memory::Wram),
            (0, 0x3FF_FFF8, Memory::Mram),
            (0, 0xFFFF_FFF8_u32, Memory::Mram),
        ] {
            let kind = fault(&format!("move r0, {wram}; move r1, {mram:#x}; {op} r0, r1, 1"));
            assert!(matches!(kind, FaultKind::Dma(range) if range.memory == memory), "{kind}");
        }
    }
    let kind = fault("move r0, 32760; move r1, 0; ldmai r0, r1, 1");
    assert_eq!(
        kind.to_string(),
        "DMA fault: 16 bytes at 0x7ff8 do not lie inside the 32768 bytes of IRAM"
    );
}

#[test]
fn ldmai_changes_the_code_of_one_dpu() {
    let image = image(Chip::V1A, "move r1, 0; move r2, 24; ldmai r2, r1, 0; move r0, 1");
    let launch = |word: u64| {
        let mut dpu = Dpu::new(&image, 0);
        dpu.write(Memory::Mram, 0, &word.to_le_bytes()).unwrap();
        (dpu.launch(CYCLE_LIMIT).outcome, registers(&dpu, 0)[0])
    };
    let word = |text| assemble(text)[0].encode().unwrap();
    assert_eq!(launch(word("move r0, 42")), (Outcome::Finished, 42));
    assert_eq!(launch(word("move r0, 43")), (Outcome::Finished, 43));
    let (outcome, _) = launch(1 << 63);
    assert!(matches!(outcome, Outcome::Fault(f) if f.kind == FaultKind::InvalidWord(1 << 63)));
}

#[test]
fn everything_starts_as_garbage_that_follows_the_seed() {
    let image = image(Chip::V1A, "or r0, zero, 0, xz; addc r1, zero, 0");
    let state = |seed| {
        let mut dpu = Dpu::new(&image, seed);
        finish(&mut dpu);
        let flags = registers(&dpu, 0)[..2].to_vec();
        let memory = [Memory::Wram, Memory::Mram].map(|memory| words(&dpu, memory, 0, 1000));
        ([&memory.concat(), &registers(&dpu, 7)[..]].concat(), flags)
    };
    assert_eq!(state(1), state(1));
    assert!(state(1).0.iter().zip(state(2).0).all(|(&one, two)| one != two && one != 0));
    let flags: std::collections::HashSet<_> = (0..32).map(|seed| state(seed).1).collect();
    assert_eq!(flags.len(), 4);
}

#[test]
fn only_written_mram_takes_memory() {
    let mut dpu = run("move r0, 0x2000000; ldma zero, r0, 255");
    assert_eq!(dpu.resident_mram_bytes(), 0);
    dpu.write(Memory::Mram, (64 << 20) - 1, &[1]).unwrap();
    assert_eq!(dpu.resident_mram_bytes(), 16 << 10);
    assert!(dpu.write(Memory::Mram, (64 << 20) - 1, &[2, 2]).is_err());
    assert_eq!(read(&dpu, Memory::Mram, (64 << 20) - 1, 1), [1]);
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn mram_behaves_as_one_array(
        accesses in prop::collection::vec((0..40_000_u32, 0..40_000_usize, any::<u8>()), 1..5),
    ) {
        let mut dpu = load("");
        let mut model = read(&dpu, Memory::Mram, 0, 80_000);
        for (start, length, byte) in accesses {
            let part = &mut model[start as usize..][..length];
            prop_assert_eq!(&read(&dpu, Memory::Mram, start, length), &*part);
            part.fill(byte);
            dpu.write(Memory::Mram, start, part).unwrap();
        }
        prop_assert_eq!(read(&dpu, Memory::Mram, 0, 80_000), model);
    }
}
