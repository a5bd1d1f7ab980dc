//! `asm!` takes DPU syntax.

use crate::{
    kernel::{Kernel, builder, refusal},
    source::{Source, assert_says},
};

fn expected(a: u32, b: u32) -> [u32; 13] {
    let triangle = |n: u32| n * (n + 1) / 2;
    let compare = |a: u32, b: u32| (a.cmp(&b) as i32 + 2) as u32;
    let rotated = (0..20).map(|i| match i % 2 {
        0 => a.rotate_left(i).wrapping_add(a.rotate_left(i + 1)),
        _ => a.rotate_left(i),
    });
    [
        a.wrapping_add(b + 1),
        a.wrapping_sub(b),
        (a << 4 ^ b).wrapping_add(a),
        a.wrapping_add(2 * b) ^ b,
        a.wrapping_add(0x8765_4321 - 5),
        33,
        !a,
        triangle(b) + triangle(b + 1),
        compare(a, b) + 10 * compare(b, a) + 200,
        a.wrapping_add(123).wrapping_add(a ^ b),
        (a & 0xff).wrapping_add_signed((b as i16 ^ i16::MIN).into()),
        a.wrapping_add(1),
        rotated.chain(b..b + 10).fold(0, |hash, value| hash.rotate_left(1) ^ value),
    ]
}

#[test]
fn every_kind_of_operand() {
    for kernel in Kernel::in_both_profiles("asm") {
        let mut dpu = kernel.load();
        for [a, b] in [[1, 0], [7, 7], [0xdead_beef, 100], [5, 1000], [u32::MAX, 1]] {
            dpu.set("INPUT", [a, b]).unwrap();
            kernel.finishes(&mut dpu);
            let output = dpu.get::<[u32; 13]>(0, "OUTPUT").unwrap();
            assert_eq!(output, expected(a, b), "{} of {a} and {b}", kernel.label);
        }
    }
}

#[test]
fn a_block_that_does_not_return() {
    let kernel = Kernel::new("asm");
    let place = Source::of("asm").place("noreturn");
    assert_says(&kernel.fails(&mut kernel.load()).to_string(), &["4321", &place]);
}

fn report(feature: &str) -> String {
    refusal(builder("refused_asm").feature(feature))
}

#[test]
fn mistakes_name_their_function_and_line() {
    for (feature, cause) in [
        ("unknown-mnemonic", "frobnicate"),
        ("unknown-label", "nowhere"),
        ("wide-immediate", "99"),
        ("stack-pointer", "r22"),
        ("call", "`call`"),
        ("riscv-register", "`reg`"),
        ("crowded", "registers"),
    ] {
        let line = Source::of("refused_asm").line(&format!("feature = \"{feature}\"")).0 + 1;
        let place = format!("src/bin/refused_asm.rs:{line}");
        assert_says(&report(feature), &["cannot compile `refused_asm::mistaken`", cause, &place]);
    }
}

#[test]
fn rustc_refuses_named_and_wide_operands() {
    assert_says(&report("named-operand"), &["invalid register `r0`"]);
    assert_says(&report("wide-operand"), &["type `u64` cannot be used with this register class"]);
}

#[test]
fn assembly_outside_a_function_is_refused() {
    assert_says(&report("global-dpu"), &["lsl_add"]);
    assert_says(&report("global-data"), &["refused_asm", "`global_asm!`"]);
    assert_says(&report("naked"), &["refused_asm", "naked functions"]);
}
