//! Assembly text, and what instructions say of themselves.

use dpu_isa::{Condition, Instruction, Pc, assemble};

fn parse(text: &str) -> Instruction {
    text.parse().unwrap_or_else(|error| panic!("{text}: {error}"))
}

fn symbol(name: &str) -> Option<i32> {
    match name {
        "TABLE" => Some(4096),
        "_ZN4core3ptr$LT$u8$GT$E" => Some(77),
        _ => None,
    }
}

#[track_caller]
fn assert_assembles(source: &str, origin: u16, expected: &[&str]) {
    let expected: Vec<_> = expected.iter().map(|text| parse(text)).collect();
    assert_eq!(assemble(source, Pc(origin), &symbol), Ok(expected));
}

#[test]
fn each_group_has_its_known_words() {
    for (word, text) in [
        (0x6063_0000_2344, "move r0, 3425280"),
        (0x506b_ffff_ffff, "move.u d0, -1"),
        (0x1c44_10cc_0000, "adds r8, r6, r17"),
        (0x8073_b200_0017, "move r0, id, z, 0x800000b8"),
        (0x8be3_005a_4000, "call r23, 0x80001528"),
        (0x8c0f_001a_4000, "jump r3, 0x2a1"),
        (0x7c03_420f_010f, "sh r0, 0, 4351"),
        (0x704b_4e8e_f9b2, "ld !big, d0, r18, -6606872"),
        (0x700c_ff08_0000, "ldma r3, r4, 255"),
        (0x7c63_83ac_0258, "acquire zero, 202, nz, 0x800012c0"),
        (0x7e63_2010_0000, "fault 1"),
    ] {
        assert_eq!(Instruction::decode(word).unwrap().to_string(), text);
        assert_eq!(parse(text).encode(), Ok(word));
    }
}

#[test]
fn stray_bits_are_not_instructions() {
    let nop = Instruction::Nop.encode().unwrap();
    for word in [nop | 1, nop | 1 << 48, u64::MAX] {
        assert_eq!(Instruction::decode(word).unwrap_err().word, word);
    }
}

#[test]
fn other_spellings_mean_the_same() {
    for (text, canonical) in [
        ("  ADD %R1,ID4 , 0x10,?NZ,2 ", "add r1, id4, 16, nz, 0x80000010"),
        ("sub zero, r1, 0, eq, 1", "jz r1, 0x80000008"),
        ("sub r0, r1, r2, c", "sub r0, r1, r2, geu"),
        ("add r0, r1, r2, geu, 0", "add r0, r1, r2, c, 0x80000000"),
        ("or r0, r1, 0, t, 0", "move r0, r1, true, 0x80000000"),
        ("sub r0, r1, 7", "sub r0, r1, 7, false"),
        ("and r0, id, 0b11", "and r0, id, 3, false"),
        ("move r0, 0xffffffff", "move r0, -1"),
        ("move r0, 010 - -2", "move r0, 10"),
        ("sb !little, r0, 0, 255", "sb r0, 0, -1"),
        ("lws !big, r0, r1, 4", "lw !big, r0, s1, 4"),
    ] {
        assert_eq!(parse(text).to_string(), canonical);
    }
}

#[test]
fn errors_name_the_cause() {
    for (text, message) in [
        ("", "expected a mnemonic, but the instruction ends"),
        ("addi r0, r0, 1", "`addi` is not a DPU mnemonic"),
        ("nop.s", "`nop.s` is not a DPU mnemonic"),
        (".word 4", "`.word` is a directive; only instructions and labels are accepted"),
        ("add r0, r1", "expected an immediate, but the instruction ends"),
        ("add r24, r1, 1", "expected `zero` or one of r0 to r23, found `r24`"),
        ("add r0, r1, id", "expected one of r0 to r23, found `id`"),
        ("movd d1, d2", "expected one of the pairs d0, d2 to d22, found `d1`"),
        ("nop r0", "expected no more operands, found `r0`"),
        ("move r0, 2 * 3", "expected a number, a label or a sum of those, found `2 * 3`"),
        ("move r0, 0x100000000", "expected a value that fits in 32 bits, found `0x100000000`"),
        ("jump 0x80000004", "expected the index or address of an instruction, found `0x80000004`"),
        ("jump -1", "expected the index or address of an instruction, found `-1`"),
        ("jz r0, 65536", "the target 65536 is outside 0..=65535"),
        ("add r0, r1, 128, z, 0", "the immediate 128 is outside -128..=127"),
        ("jeq r0, -1025, 0", "the immediate -1025 is outside -1024..=1023"),
        ("sub r0, r1, 0x800000", "the immediate 8388608 is outside -8388608..=8388607"),
        ("lsl r0, r1, 32", "the shift count 32 is outside 0..=31"),
        ("sw r0, 2048, 1", "the offset 2048 is outside -2048..=2047"),
        ("sw r0, 0, 32768", "the immediate 32768 is outside -32768..=32767"),
        ("ldma r0, r1, 256", "the length 256 is outside 0..=255"),
        (
            "or r0, r1, r2, lts",
            "the condition `lts` is not available in this form of the instruction",
        ),
        ("mul_ul_ul r0, r1, 3", "this operation cannot take an immediate"),
        ("lbu.s d0, r1, 0", "an unsigned result has no `.s` form"),
    ] {
        assert_eq!(text.parse::<Instruction>().unwrap_err().to_string(), message);
    }
}

#[test]
fn labels_count_from_the_origin() {
    assert_assembles(
        "top: .Lagain : add r0, r0, -1, nz, .Lagain // to here; not a statement\r\n\
         jz r1, end; /* two\nlines */ move r2, top + 1;; jump .+2\n\
         acquire zero, 200, nz, .\n\
         end:",
        10,
        &[
            "add r0, r0, -1, nz, 10",
            "jz r1, 15",
            "move r2, 11",
            "jump 15",
            "acquire zero, 200, nz, 14",
        ],
    );
}

#[test]
fn numeric_labels_recur() {
    assert_assembles(
        "1: jump 1f; 0: jump 1b; 1: jump 1b; jump 1f+1; jump 0b; 1:",
        0,
        &["jump 2", "jump 0", "jump 2", "jump 6", "jump 1"],
    );
}

#[test]
fn symbols_stand_wherever_numbers_do() {
    assert_assembles(
        "lw r0, id4, TABLE+8; move r1, TABLE-4097; call r23, _ZN4core3ptr$LT$u8$GT$E\n\
         a: jump r0, a; sw zero, b - a, TABLE; b:",
        0,
        &["lw r0, id4, 4104", "move r1, -1", "call r23, 77", "jump r0, 3", "sw zero, 2, 4096"],
    );
    assert_assembles("TABLE: jump TABLE", 5, &["jump 5"]);
}

#[test]
fn assembly_errors_name_the_line() {
    for (source, origin, message) in [
        (
            "nop\n/*\n*/ nop; jump out",
            0,
            "line 3, `jump out`: the label or symbol `out` is not defined",
        ),
        ("1: nop\njump 1f", 0, "line 2, `jump 1f`: the label or symbol `1f` is not defined"),
        ("a: nop\na: stop", 0, "line 2, `a: stop`: the label `a` is already defined"),
        ("one: nop", 0, "line 1, `one: nop`: expected a name that a label can have, found `one`"),
        ("nop\n/* open", 0, "line 2, `/* open`: expected `*/`, but the instruction ends"),
        ("nop\nstop", u16::MAX, "line 2, `stop`: the code runs past instruction 65535"),
    ] {
        assert_eq!(assemble(source, Pc(origin), &symbol).unwrap_err().to_string(), message);
    }
}

#[test]
fn damaged_text_is_refused_or_encodes() {
    let source = "é: 1: lsl_add.u d2, r1, %id, 3, ?t, 1b+é /* c */; sb_id !big, r0, -0x1, 2 // d";
    assert_eq!(assemble(source, Pc(0), &symbol).unwrap().len(), 2);
    for (at, _) in source.char_indices() {
        for insert in ["", ",", ":", "-", ".", "/", "é", " ", "9999999999999999999999"] {
            let (before, after) = source.split_at(at);
            for text in [format!("{before}{insert}"), format!("{before}{insert}{after}")] {
                let code = assemble(&text, Pc(0), &symbol).unwrap_or_default();
                assert!(code.iter().all(|instruction| instruction.encode().is_ok()), "{text}");
            }
        }
    }
}

#[test]
fn registers_and_targets_are_listed() {
    for (text, written, read, target) in [
        ("add.s d2, r5, r4, z, 9", &[2, 3][..], &[4, 5][..], Some(9)),
        ("jeq id, 3, 1", &[], &[], Some(1)),
        ("lsl_add r1, r1, r2, 4", &[1], &[1, 2], None),
        ("mul_step d0, r7, d2, 0", &[0, 1], &[1, 2, 3, 7], None),
        ("ld d22, r22, -8", &[22, 23], &[22], None),
        ("sd r22, 0, d14", &[], &[14, 15, 22], None),
        ("sdma r0, r1, 0", &[], &[0, 1], None),
        ("call r23, 40", &[23], &[], Some(40)),
        ("jump r3, 40", &[], &[3], None),
        ("time_cfg r0, r1", &[0], &[1], None),
    ] {
        let instruction = parse(text);
        assert!(
            instruction.registers_written().map(|r| r.number()).eq(written.iter().copied()),
            "{text}"
        );
        assert!(
            instruction.registers_read().map(|r| r.number()).eq(read.iter().copied()),
            "{text}"
        );
        assert_eq!(instruction.target(), target.map(Pc), "{text}");
    }
}

#[test]
fn conditions_have_opposites() {
    use Condition::*;
    for (a, b) in [(True, False), (Ltu, Geu), (Les, Gts), (Xleu, Xgtu), (Sz, Snz), (Small, Large)] {
        assert_eq!((a.opposite(), b.opposite()), (Some(b), Some(a)));
    }
    assert_eq!(NoCarryInto(8).opposite(), None);
}

#[test]
fn elf_addresses_name_whole_instructions() {
    assert_eq!(Pc(3).elf_address(), 0x8000_0018);
    assert_eq!(Pc::from_elf_address(0x8007_fff8), Some(Pc(u16::MAX)));
    for address in [0x18, 0x8000_0019, 0x8008_0000] {
        assert_eq!(Pc::from_elf_address(address), None);
    }
}
