//! Conditions against the comparisons that they stand for.

use crate::support::{check, registers, run};

const EDGES: [u32; 7] = [0, 1, 2, 0x7FFF_FFFF, 0x8000_0000, 0x8000_0001, 0xFFFF_FFFF];

/// Whether `instruction` jumps on `condition`, with `a` in `r10` and `b` in `r11`.
fn jumps(instruction: &str, condition: &str, a: u32, b: u32) -> bool {
    let text = format!(
        "move r0, 1; move r10, {a:#x}; move r11, {b:#x}; {instruction}, {condition}, end; move r0, 0"
    );
    registers(&run(&text), 0)[0] == 1
}

/// Checks a condition and its opposite on every two edge values.
#[track_caller]
fn agrees(instruction: &str, [yes, no]: [&str; 2], oracle: impl Fn(u32, u32) -> bool) {
    for (a, b) in EDGES.into_iter().flat_map(|a| EDGES.map(|b| (a, b))) {
        let found = [yes, no].map(|condition| jumps(instruction, condition, a, b));
        assert_eq!(found, [oracle(a, b), !oracle(a, b)], "{instruction}, {yes} on {a:#x}, {b:#x}");
    }
}

#[test]
fn subtraction_compares() {
    let sub = "sub r1, r10, r11";
    agrees(sub, ["eq", "neq"], |a, b| a == b);
    agrees(sub, ["ltu", "geu"], |a, b| a < b);
    agrees(sub, ["leu", "gtu"], |a, b| a <= b);
    agrees(sub, ["lts", "ges"], |a, b| a.cast_signed() < b.cast_signed());
    agrees(sub, ["les", "gts"], |a, b| a.cast_signed() <= b.cast_signed());
    agrees(sub, ["ov", "nov"], |a, b| a.cast_signed().checked_sub(b.cast_signed()).is_none());
    agrees(sub, ["sz", "snz"], |a, _| a == 0);
    agrees(sub, ["smi", "spl"], |a, _| a.cast_signed() < 0);
    agrees("rsub r1, r10, r11", ["ltu", "geu"], |a, b| b < a);
}

#[test]
fn addition_carries() {
    let add = "add r1, r10, r11";
    agrees(add, ["c", "nc"], |a, b| a.checked_add(b).is_none());
    agrees(add, ["ov", "nov"], |a, b| a.cast_signed().checked_add(b.cast_signed()).is_none());
    agrees(add, ["mi", "pl"], |a, b| a.wrapping_add(b).cast_signed() < 0);
    for bit in 5..=14 {
        let (condition, page) = (format!("nc{bit}"), 1 << bit);
        assert!(jumps(add, &condition, 4 * page - 9, 8), "{condition}");
        assert!(!jumps(add, &condition, 4 * page - 8, 8), "{condition}");
    }
}

#[test]
fn two_words_compare() {
    let values = [0, 1, 0xFFFF_FFFF, 1 << 32, (1 << 32) + 1, i64::MAX, i64::MIN, -1 << 32, -1];
    let conditions = ["xz", "xnz", "ltu", "geu", "xleu", "xgtu", "lts", "ges", "xles", "xgts"];
    for (p, q) in values.into_iter().flat_map(|p| values.map(|q| (p, q))) {
        let mut text = format!(
            "move r20, {}; move r21, {}; move r22, {}; move r23, {}\n",
            p >> 32,
            p as i32,
            q >> 32,
            q as i32
        );
        for (n, condition) in conditions.iter().enumerate() {
            text += &format!("sub zero, r21, r23; subc r{n}, r20, r22, {condition}\n");
        }
        let (u, v) = (p.cast_unsigned(), q.cast_unsigned());
        let holds = [p == q, p != q, u < v, u >= v, u <= v, u > v, p < q, p >= q, p <= q, p > q];
        check(&text, &holds.map(u32::from));
    }
}

#[test]
fn shifts_counts_and_products() {
    agrees("lsl r1, r10, r11", ["sh32", "nsh32"], |_, b| b % 64 >= 32);
    agrees("lsr r1, r10, 1", ["so", "se"], |a, _| a % 2 == 1);
    agrees("lsr r1, r10, 1", ["o", "e"], |a, _| a / 2 % 2 == 1);
    agrees("clz r1, r10", ["max", "nmax"], |a, _| a == 0);
    agrees("mul_ul_ul r1, r10, r11", ["small", "large"], |a, b| (a as u16).max(b as u16) < 256);
}

#[test]
fn a_jump_writes_its_result_either_way() {
    check("add r0, one, 4, z, end; add r1, one, 5, nz, end; fault 1", &[5, 6]);
}

#[test]
fn a_set_writes_the_condition_and_takes_zf_from_the_result() {
    check("move r9, 5; sub r0, r9, r9, z; or r1, zero, 0, xz; xor r2, r9, 1, z", &[1, 1, 0]);
}
