//! Lines go through the macros, a transport in memory and the decoder. `std::format!` is the oracle.

#![expect(unsafe_code, reason = "the transport is found by the linker")]

use std::cell::RefCell;

use defmt_lite::{
    Level,
    decoder::{Error, Line, State, decode},
};
use proptest::{prelude::*, test_runner::RngSeed};

const TASKLET: u32 = 7;

#[derive(Default)]
struct Log {
    table: Vec<u8>,
    buffer: Vec<u8>,
}

thread_local!(static LOG: RefCell<Log> = RefCell::default());

#[unsafe(no_mangle)]
fn __dpu_log_begin(entry: &'static [u8]) {
    __dpu_log_cell(LOG.with_borrow(|log| log.table.len() as u32), TASKLET);
    LOG.with_borrow_mut(|log| log.table.extend(entry));
}

#[unsafe(no_mangle)]
fn __dpu_log_cell(first: u32, second: u32) {
    LOG.with_borrow_mut(|log| log.buffer.extend([first, second].map(u32::to_le_bytes).concat()));
}

#[unsafe(no_mangle)]
fn __dpu_log_end() {}

fn take_lines() -> Vec<Line> {
    let log = LOG.take();
    decode(&log.table, &log.buffer).unwrap()
}

fn take_texts() -> Vec<String> {
    take_lines().into_iter().map(|line| line.text).collect()
}

macro_rules! same_as_std {
    ($($line:tt)*) => {{
        defmt_lite::println!($($line)*);
        assert_eq!(take_texts(), [format!($($line)*)]);
    }};
}

macro_rules! integers {
    ($($name:ident: $ty:ty,)*) => {
        proptest! {
            #![proptest_config(config())]
            $(#[test]
            fn $name(x in prop_oneof![any::<$ty>(), Just(0), Just(<$ty>::MIN), Just(<$ty>::MAX)]) {
                same_as_std!("{x} {x:?} {x:x} {x:X} {x:#x} {x:o} {x:#b} {x:e} {x:.2E} {x:x?}");
                same_as_std!("{x:12}|{x:<12}|{x:é^13}|{x:012}|{x:+}|{x:+#012x}|{x:<08}|{x:#040b}");
            })*
        }
    };
}

fn config() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() }
}

integers! {
    u8_matches_std: u8, u16_matches_std: u16, u32_matches_std: u32, u64_matches_std: u64,
    i8_matches_std: i8, i16_matches_std: i16, i32_matches_std: i32, i64_matches_std: i64,
    u128_matches_std: u128, i128_matches_std: i128,
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn floats_match_std(x in prop::num::f32::ANY, y in prop::num::f64::ANY) {
        same_as_std!("{x} {x:?} {x:e} {x:.3} {x:+012.2} {x:>20?} {x:.1E} {x:.2?}");
        same_as_std!("{y} {y:?} {y:e} {y:.3} {y:+012.2} {y:>20?} {y:.1E} {y:.2?}");
    }

    #[test]
    fn text_matches_std(text: String, c: char, truth: bool) {
        let text = text.as_str();
        same_as_std!("{text}|{text:?}|{text:20}|{text:*>20.3}|{text:20?}");
        same_as_std!("{c}|{c:?}|{c:^4}|{c:5?}|{truth}|{truth:?}|{truth:>7}");
    }

    #[test]
    fn slices_match_std(numbers: Vec<i16>, rows: [[u64; 2]; 3]) {
        let numbers = numbers.as_slice();
        same_as_std!("{numbers:?} {numbers:04x?} {rows:?} {:?}", ["a", "b\n"]);
    }

    #[test]
    fn damage_is_an_error_or_a_line(edits: Vec<(bool, prop::sample::Index, u8)>) {
        defmt_lite::info!("{:>5} {:?} {:e}", "text", [[1u8, 2], [3, 4]], 1.5f64);
        let mut log = LOG.take();
        for (in_table, index, byte) in edits.into_iter().take(3) {
            *index.get_mut(if in_table { &mut log.table } else { &mut log.buffer }) = byte;
        }
        match decode(&log.table, &log.buffer) {
            Ok(lines) => prop_assert!(!lines.is_empty()),
            Err(error) => prop_assert_ne!(error, Error::TooLong),
        }
    }
}

#[test]
fn arguments_resolve_as_in_std() {
    let (a, b) = (1, 2);
    same_as_std!("{{{}}} {1} {} {a} {c} {0} }}", a + 10, b, c = a == b,);
    same_as_std!("{a} {a:x}", a = b * 100);
    same_as_std!("nul \0 and {}", &mut &5usize);
}

#[test]
fn notations_reach_the_elements_of_a_slice() {
    defmt_lite::println!("{0} {0:#x} {1}", [10u8, 255], ["a"]);
    assert_eq!(take_texts(), [r#"[10, 255] [0xa, 0xff] ["a"]"#]);
}

#[test]
fn an_argument_is_evaluated_once_and_may_log() {
    let noisy = || {
        defmt_lite::println!("inner");
        3
    };
    defmt_lite::println!("{0} {0}", noisy());
    defmt_lite::println!();
    assert_eq!(take_texts(), ["inner", "3 3", ""]);
}

#[test]
fn lines_carry_tasklet_level_and_place() {
    let first_line = line!() + 1;
    defmt_lite::trace!("t");
    defmt_lite::debug!("d");
    defmt_lite::info!("i");
    defmt_lite::warn!("w");
    defmt_lite::error!("e");
    defmt_lite::println!("p");
    let lines = take_lines();
    assert_eq!(
        lines.iter().map(Line::to_string).collect::<Vec<_>>(),
        ["[7] TRACE t", "[7] DEBUG d", "[7] INFO i", "[7] WARN w", "[7] ERROR e", "[7] p"]
    );
    assert_eq!((lines[0].file.as_str(), lines[0].line), (file!(), first_line));
    assert_eq!(lines[0].level, Some(Level::Trace));
}

#[test]
fn each_fault_has_its_error() {
    defmt_lite::info!("{}", 1);
    defmt_lite::info!("{}", "cut short");
    let Log { mut table, buffer } = LOG.take();
    for end in 17..buffer.len() {
        assert_eq!(decode(&table, &buffer[..end]), Err(Error::DamagedLine { offset: 16 }));
    }
    assert_eq!(decode(&[], &buffer), Err(Error::DamagedTable { offset: 0 }));
    table[0] = 9;
    assert_eq!(decode(&table, &buffer), Err(Error::Version { found: 9 }));
}

#[test]
fn endless_nesting_is_refused() {
    defmt_lite::info!("{}", [0u8]);
    let Log { table, buffer } = LOG.take();
    let nested = [&buffer[..8], &buffer[8..16].repeat(100_000), &buffer[16..]].concat();
    assert_eq!(decode(&table, &nested), Err(Error::DamagedLine { offset: 0 }));
}

#[test]
fn state_is_two_words() {
    let state = State::from_bytes([16, 1, 0, 0, 3, 0, 0, 0]);
    assert_eq!((state.used, state.dropped), (272, 3));
}
