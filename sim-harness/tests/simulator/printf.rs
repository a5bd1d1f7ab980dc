//! The decoder of the vendor's log.

use sim_harness::printf::{Error, decode};

fn record(conversions: &str, arguments: &[&[u8]]) -> Vec<u8> {
    let mut record = [conversions.as_bytes(), b"\0", &arguments.concat()].concat();
    record.resize((record.len() + 1).next_multiple_of(8), 0);
    record
}

#[test]
fn the_documented_record() {
    assert_eq!(decode(b"%s%d%s\0x=\0\x05\0\0\0\n\0\0\0\0\0\0\0\0\0").unwrap(), "x=5\n");
}

#[test]
fn conversions_print_as_in_c() {
    let (minus_two, long, real) = ((-2_i32).to_le_bytes(), i64::MIN.to_le_bytes(), 1234.5_f64);
    for (conversion, argument, text) in [
        ("%d", &minus_two[..], "-2"),
        ("%05i", &minus_two, "-0002"),
        ("%u", &minus_two, "4294967294"),
        ("%#X", &minus_two, "0XFFFFFFFE"),
        ("%o", &[8, 0, 0, 0], "10"),
        ("%p", &[16, 0, 0, 0], "0x10"),
        ("%ld", &long, "-9223372036854775808"),
        ("%llx", &long, "8000000000000000"),
        ("%f", &real.to_le_bytes(), "1234.500000"),
        ("%+.2e", &real.to_le_bytes(), "+1.23e+03"),
        ("%-4s", b"%d\0", "%d  "),
        ("%c", b"%", "%"),
        ("%b", &[6, 0, 0, 0], "01100000000000000000000000000000"),
        ("%n", b"%%%%", "%n"),
    ] {
        let log = [record(conversion, &[argument]), record("%c", &[b"!"])].concat();
        assert_eq!(decode(&log).unwrap(), format!("{text}!"), "{conversion}");
    }
}

#[test]
fn a_character_may_come_in_pieces() {
    let log = [record("%c", &[b"\xC3"]), record("%c%s", &[b"\xA9", "→\0".as_bytes()])].concat();
    assert_eq!(decode(&log).unwrap(), "é→");
}

#[test]
fn damage_is_named() {
    assert_eq!(decode(b"%c\0x\0\0\0\0%d\0\x01"), Err(Error::CutShort(8)));
    let huge = record("%2000000000d", &[&[0; 4]]);
    assert_eq!(decode(&huge), Err(Error::Conversion("%2000000000d".into())));
}
