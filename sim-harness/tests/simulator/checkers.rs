//! The checkers of uninitialised values, alignment and unconfirmed instructions.

use dpu_isa::executable::Address;
use sim_harness::{FindingKind, Memory, Usage};

use crate::support::*;

/// Leaves the low byte of `r0` initialised, to 5, and its other bits not.
const PARTLY: &str = "sb zero, 512, 5; lw r0, zero, 512";
/// A jump to `.+2` then decides whether this happens.
const EFFECT: &str = "sw zero, 0, 1";

#[track_caller]
fn uses(text: &str) -> Vec<Usage> {
    let usage = |kind| match kind {
        FindingKind::Uninitialised { usage, .. } => usage,
        other => panic!("{other:?}"),
    };
    findings(text).into_iter().map(usage).collect()
}

#[test]
fn moving_uninitialised_bytes_is_no_use() {
    let text = "move r1, 1024; move r2, 4096; ldma r1, r2, 7; ld d4, r1, 8; movd d6, d4
                sd r1, 128, d6; sw r1, 0, r20; add r3, r6, r7; sdma r1, r2, 31";
    assert_eq!(uses(text), []);
}

#[test]
fn each_kind_of_use_is_reported_once() {
    let after_load = |text: &str| uses(&format!("lw r0, zero, 512; {text}"));
    assert_eq!(
        after_load(&format!("jeq r0, 42, .+2; {EFFECT}; jz r0, .+2; {EFFECT}")),
        [Usage::Branch]
    );
    assert_eq!(after_load("and r0, r0, 12; lw r1, r0, 0"), [Usage::Address]);
    assert_eq!(after_load("and r0, r0, 8; ldma zero, r0, 0"), [Usage::Dma]);
    assert_eq!(after_load("and r0, r0, 1; acquire r0, 200, nz, ."), [Usage::Control]);
    assert_eq!(uses(&format!("jz r9, .+2; {EFFECT}")), [Usage::Branch]);
}

#[test]
fn initialised_bits_can_decide() {
    let decides = |test: &str| uses(&format!("{PARTLY}; {test}, .+2; {EFFECT}")).is_empty();
    for test in [
        "and r0, r0, 255; jltu r0, 9",
        "jeq r0, 6",
        "jnz r0",
        "lsl r0, r0, 24; jgts r0, 0",
        "add r0, r0, 3; extub r0, r0, z",
        "lsr r0, r0, 28; jltu r0, 16",
        "xor r0, r0, r0, z",
        "mul_ul_ul r0, r0, r0, z",
        "sw zero, 520, r0; lbs r0, zero, 520; jlts r0, 0",
        "lw !big, r0, zero, 512; lsr r0, r0, 24, z",
        "move r1, 1; sub zero, r0, r1; subc zero, zero, r1, xz",
    ] {
        assert!(decides(test), "{test}");
    }
    for test in [
        "jeq r0, 5",
        "jltu r0, 9",
        "jlts r0, 0",
        "lsr r0, r0, 28; jltu r0, 15",
        "add r0, r0, -5, z",
        "mul_uh_ul r0, r0, r0, z",
        "sw zero, 520, r0; lbs r0, zero, 521; lsr r0, r0, 31, z",
        "add zero, r0, r0; addc r0, zero, 0, z",
    ] {
        assert!(!decides(test), "{test}");
    }
}

#[test]
fn a_jump_that_only_chooses_a_value_passes_the_doubt_on() {
    let choice = "lw r0, zero, 512; move r1, 3; jltu r0, 9, .+2; move r1, 4";
    assert_eq!(uses(&format!("{choice}; {EFFECT}")), []);
    assert_eq!(uses(&format!("{choice}; jeq r1, 3, .+2; {EFFECT}")), [Usage::Branch]);
    let hoisted = "lw r0, zero, 512; lw r1, zero, 0; jltu r0, 9, .+3; jz r1, .+2; fault 1";
    assert_eq!(uses(hoisted), []);
}

#[test]
fn the_origin_is_the_first_read_even_launches_later() {
    let mut dpu = checked(
        "lw r0, zero, 0; move r1, 1024; move r2, 8192; jnz r0, later
         move r3, 248; ldma r1, r3, 1; sdma r1, r2, 1; sw zero, 0, 1; jump end
         later: ldma r1, r2, 1; lw r0, r1, 8; jz r0, end; sw zero, 4, 1",
    );
    assert_eq!(finish(&mut dpu).findings, []);
    assert_eq!(dpu.check_result(Memory::Mram, 8000, 200), None);
    let left = dpu.check_result(Memory::Mram, 8000, 201).unwrap().kind;
    for kind in [left, finish(&mut dpu).findings.remove(0).kind] {
        let FindingKind::Uninitialised { origin: Some((address, site)), .. } = kind else {
            panic!()
        };
        assert_eq!((address, site.pc.0), (Address::Mram(256), 5));
    }
    dpu.write(Memory::Mram, 8200, &[0; 8]).unwrap();
    assert_eq!(finish(&mut dpu).findings, []);
}

#[test]
fn writing_back_the_rest_of_a_word_leaves_no_result() {
    let mut dpu = checked("move r2, 512; ldma zero, r2, 0; sb zero, 1, 7; sdma zero, r2, 0");
    finish(&mut dpu);
    assert_eq!(dpu.check_result(Memory::Mram, 512, 8), None);
}

#[test]
fn all_memory_counts_as_initialised_after_an_unchecked_launch() {
    let mut dpu = run(&format!("lw r0, zero, 512; jz r0, .+2; {EFFECT}"));
    dpu.set_checks(true);
    assert_eq!(finish(&mut dpu).findings, []);
}

#[test]
fn misaligned_transfers_name_the_address() {
    let misaligned = |address| [FindingKind::MisalignedDma(address)];
    assert_eq!(findings("move r0, 12; ldma zero, r0, 0"), misaligned(Address::Mram(12)));
    assert_eq!(findings("move r0, 8; sdma one, r0, 0"), misaligned(Address::Wram(1)));
}

#[test]
fn unconfirmed_behaviour_is_reported_where_it_runs() {
    let after_setup = |text| findings(&format!("move r0, 300; move r1, 1; {text}"));
    for text in [
        "cls r0, r0",
        "hash r0, r0, r0",
        "lsl1x r0, r0, 1",
        "sw !big, zero, 0, r0",
        "add r0, r0, r0, ov, end",
        "rsub r0, r0, r1, ltu, end",
        "sub r0, 5, r1, sz, end",
        "mul_step d2, r0, d0, 0",
        "read_run zero, 3, nz, end",
        "acquire r0, 0, nz, end",
        "sub r0, r0, r1; addc r0, r0, r1",
        "add r0, r0, r1; lsl r1, r1, 1; addc r0, r0, r1",
    ] {
        assert!(matches!(after_setup(text)[..], [FindingKind::Unconfirmed { .. }]), "{text}");
    }
    assert_eq!(after_setup("rsub r0, r0, r1, sz, end"), []);
    assert_eq!(
        after_setup("add r0, r0, r1; move r1, 2; addc r0, r0, r1; jump end; cls r0, r0"),
        []
    );
}
