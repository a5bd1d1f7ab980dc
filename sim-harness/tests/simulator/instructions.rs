//! Each instruction against values worked out from the ISA's description.

use sim_harness::FaultKind;

use crate::support::{check, fault, registers, run};

/// Checks `r0 = r10 op r11`.
#[track_caller]
fn binary(mnemonic: &str, a: u32, b: u32, x: u32) {
    check(&format!("move r10, {a:#x}; move r11, {b:#x}; {mnemonic} r0, r10, r11"), &[x]);
}

#[test]
fn constant_registers() {
    check(
        "move r0, zero; move r1, one; move r2, lneg; move r3, mneg",
        &[0, 1, 0xFFFF_FFFF, 0x8000_0000],
    );
    let dpu = run("boot zero, 5; move r0, id; move r1, id2; move r2, id4; move r3, id8");
    assert_eq!(registers(&dpu, 5)[..4], [5, 10, 20, 40]);
    check("add zero, one, 7; move r0, zero", &[0]);
}

#[test]
fn addition_and_subtraction() {
    binary("add", 0xFFFF_FFFE, 5, 3);
    binary("sub", 3, 5, 0xFFFF_FFFE);
    binary("rsub", 3, 5, 2);
    check("move r9, 3; sub r0, 10, r9; sub r1, r9, 10, false; neg r2, r9", &[7, !6, !2]);
}

#[test]
fn carry_joins_two_words() {
    check("add r1, lneg, 1; addc r0, zero, 7", &[8, 0]);
    check("add r1, lneg, 0; addc r0, zero, 7", &[7, !0]);
    // 0x5_00000000 - 0x2_00000001, and the same with equal low words.
    let operands = "move r4, 5; move r5, 0; move r6, 2; move r7, 1";
    check(&format!("{operands}; sub r1, r5, r7; subc r0, r4, r6"), &[2, !0]);
    check(&format!("{operands}; sub r1, r7, r7; subc r0, r4, r6"), &[3, 0]);
    check(&format!("{operands}; rsub r1, r7, r5; rsubc r0, r6, r4"), &[2, !0]);
    check(&format!("{operands}; sub r1, 0, r7; subc r0, 5, r6"), &[2, !0]);
}

#[test]
fn flags_survive_what_does_not_set_them() {
    let untouched = "sw zero, 0, 1; lw r9, zero, 0; ld d8, zero, 0; sd zero, 0, d8";
    check(&format!("add zero, lneg, 1; or r9, one, 0; {untouched}; addc r0, zero, 0"), &[1]);
    check(&format!("or r9, zero, 0; {untouched}; or r0, zero, 0, xz"), &[1]);
    check(&format!("or r9, one, 0; {untouched}; or r0, zero, 0, xz"), &[0]);
}

#[test]
fn logic() {
    for (mnemonic, x) in [
        ("and", 0b1000),
        ("or", 0b1110),
        ("xor", 0b0110),
        ("nand", !0b1000),
        ("nor", !0b1110),
        ("nxor", !0b0110),
        ("andn", 0b0010),
        ("orn", !0b0100),
    ] {
        binary(mnemonic, 0b1100, 0b1010, x);
    }
    binary("cmpb4", 0x1122_3344, 0x1100_33FF, 0x0100_0100);
    check("nor r0, zero, -16; not r1, one", &[15, !1]);
}

#[test]
fn shifts() {
    for (mnemonic, by_eight, by_zero) in [
        ("lsl", 0x2345_6700, 0x8123_4567),
        ("lsr", 0x0081_2345, 0x8123_4567),
        ("asr", 0xFF81_2345, 0x8123_4567),
        ("rol", 0x2345_6781, 0x8123_4567),
        ("ror", 0x6781_2345, 0x8123_4567),
        ("lsl1", 0x2345_67FF, 0x8123_4567),
        ("lsr1", 0xFF81_2345, 0x8123_4567),
        ("lslx", 0x0000_0081, 0),
        ("lsrx", 0x6700_0000, 0),
        ("lsl1x", 0xFFFF_FF81, !0),
        ("lsr1x", 0x67FF_FFFF, !0),
    ] {
        for (count, x) in [(8, by_eight), (40, by_eight), (0, by_zero), (32, by_zero)] {
            binary(mnemonic, 0x8123_4567, count, x);
        }
        check(&format!("move r9, 0x81234567; {mnemonic} r0, r9, 8"), &[by_eight]);
    }
    binary("lsr1", 0x10, 4, 0xF000_0001);
}

#[test]
fn shift_and_add() {
    check(
        "move r8, 0x1000; move r9, 0x80000011
         lsl_add r0, r8, r9, 4; lsl_sub r1, r8, r9, 4; lsr_add r2, r8, r9, 4; rol_add r3, r8, r9, 4",
        &[0x1110, 0x0EF0, 0x0800_1001, 0x1118],
    );
}

#[test]
fn counts_and_extensions() {
    let all = "cao r0, r9; clz r1, r9; clo r2, r9; cls r3, r9
               extub r4, r9; extsb r5, r9; extuh r6, r9; extsh r7, r9";
    let of = |a: u32, expected| check(&format!("move r9, {a:#x}; {all}"), expected);
    of(0x00F0_807F, &[12, 8, 0, 7, 0x7F, 0x7F, 0x807F, 0xFFFF_807F]);
    of(0xE000_7F80, &[11, 0, 3, 2, 0x80, 0xFFFF_FF80, 0x7F80, 0x7F80]);
    of(0, &[0, 32, 0, 31, 0, 0, 0, 0]);
    of(!0, &[32, 0, 32, 31, 0xFF, !0, 0xFFFF, !0]);
}

#[test]
fn byte_products() {
    // The bytes of a are 0xFE (254, -2) and 0x83 (131, -125); of b, 0x90 (144, -112) and 0xF9 (249, -7).
    for (factors, product) in [
        ("ul_ul", 131 * 249),
        ("ul_uh", 131 * 144),
        ("uh_ul", 254 * 249),
        ("uh_uh", 254 * 144),
        ("sl_sl", 125 * 7),
        ("sl_sh", 125 * 112),
        ("sh_sl", 2 * 7),
        ("sh_sh", 2 * 112),
        ("sl_ul", -125 * 249),
        ("sl_uh", -125 * 144),
        ("sh_ul", -2 * 249),
        ("sh_uh", -2 * 144_i32),
    ] {
        binary(&format!("mul_{factors}"), 0x1234_FE83, 0x5678_90F9, product.cast_unsigned());
    }
}

#[test]
fn steps_multiply() {
    let steps: String = (0..32).map(|n| format!("mul_step d0, r2, d0, {n}, z, end\n")).collect();
    for (a, b) in [(7_u32, 6_u32), (0, 9), (0xDEAD_BEEF, 0x8765_4321)] {
        let text = format!("move r0, {a:#x}; move r1, 0; move r2, {b:#x}; {steps}");
        check(&text, &[0, a.wrapping_mul(b)]);
    }
}

#[test]
fn steps_divide() {
    for (a, b) in [(100_u32, 7_u32), (7, 7), (u32::MAX, 1), (0xDEAD_BEEF, 0x1234)] {
        let shifts = (0..=b.leading_zeros() - a.leading_zeros()).rev();
        let steps: String = shifts.map(|n| format!("div_step d0, r2, d0, {n}\n")).collect();
        check(&format!("move r0, 0; move r1, {a:#x}; move r2, {b:#x}; {steps}"), &[a / b, a % b]);
    }
}

#[test]
fn pairs_keep_the_high_half_in_the_even_register() {
    check("move.s d0, -2; move.u d2, -2; move.s d4, 2", &[!0, !1, 0, !1, 0, 2]);
    check("move r9, 2; add.u d0, lneg, r9", &[0, 1]);
    check("move r9, 2; sub.s d0, one, r9, lts; sub.u d2, one, r9, gts", &[0, 1, 0, 0]);
    check("move r2, 9; sub.s d0, zero, 1, mi, end; move r2, 0", &[!0, !0, 9]);
    check("move r4, 1; move r5, 2; movd d0, d4; swapd d2, d4; swapd d4, d4", &[1, 2, 2, 1, 2, 1]);
    check("move r2, 1; move r3, 2; movd d0, d2, true, end; move r0, 0", &[1, 2]);
}

#[test]
fn calls_count_in_instructions() {
    check("nop; call r0, there; fault 1; there: move r1, 7", &[2, 7]);
    check("move r0, 1; call r0, r0, 2; fault 1; move r1, 7", &[2, 7]);
    check("move r8, -1; move r9, 5; call r0, r8, r9; fault 1; move r1, 7", &[3, 7]);
    assert_eq!(fault("move r0, 4000; jump r0"), FaultKind::NoCode(dpu_isa::Pc(4000)));
    assert_eq!(fault("jz zero, 4000"), FaultKind::NoCode(dpu_isa::Pc(4000)));
}

#[test]
fn unpublished_instructions_are_errors_only_when_reached() {
    for text in
        ["hash r0, r1, r2", "sats r0, r1", "lws r0, r1, 0", "sws r0, 0, r1", "adds r0, r1, 4"]
    {
        assert!(matches!(fault(text), FaultKind::Unsupported(_)), "{text}");
        check(&format!("move r0, 1; jump end; {text}"), &[1]);
    }
    assert!(fault("sats r0, r1").to_string().contains("`sats r0, r1`"));
    check("move r0, 1; tell r0, 0; nop", &[1]);
}
