//! Levels, failures, and the sorting of cells into lines.

use std::panic::{AssertUnwindSafe, catch_unwind};

use defmt_lite::{
    __private::{buffer_bytes, is_enabled, record, room_for_lines},
    Format, Formatter, Level,
    decoder::{self, Line, State},
    println,
};
use proptest::prelude::*;

use crate::{config, decode, log, texts};

#[test]
fn lines_carry_tasklet_level_and_place() {
    let first_line = line!() + 2;
    let lines = log(|| {
        defmt_lite::info!("i");
        defmt_lite::warn!("w");
        defmt_lite::error!("e");
        println!("p");
        println!();
    })
    .lines;
    let shown: Vec<_> = lines.iter().map(Line::to_string).collect();
    assert_eq!(shown, ["[0] INFO i", "[0] WARN w", "[0] ERROR e", "[0] p", "[0] "]);
    assert_eq!((lines[0].file.as_str(), lines[0].line), (file!(), first_line));
}

#[test]
fn the_longest_path_of_the_filter_wins() {
    let rules = [("a::b", Some(Level::Trace)), ("a", None), ("", Some(Level::Warn))];
    let least = |module, rules| {
        let levels = [Level::Trace, Level::Debug, Level::Info, Level::Warn, Level::Error];
        levels.into_iter().find(|&level| is_enabled(level, module, rules))
    };
    assert_eq!(least("a", &[]), Some(Level::Info));
    let found = ["a::b", "a::b::c", "a::bc", "a", "ab"].map(|module| least(module, &rules));
    assert_eq!(found, [Some(Level::Trace), Some(Level::Trace), None, None, Some(Level::Warn)]);
}

struct Noisy;

impl Format for Noisy {
    fn format(&self, f: Formatter<'_>) {
        defmt_lite::write!(f, "before ");
        println!("inside {}", [1u64]);
        defmt_lite::write!(f, "after");
    }
}

#[test]
fn arguments_are_evaluated_once_and_anything_may_log() {
    let argument = || {
        println!("argument");
        Noisy
    };
    let lines = texts(|| println!("{0}, {0}", argument()));
    assert_eq!(lines, ["argument", "inside [1]", "before after, before after"]);
}

#[test]
fn failures_have_the_messages_of_std() {
    macro_rules! fails_as_std {
        ($($name:ident!($($arguments:tt)*);)*) => {$(
            let expected = catch_unwind(|| { std::$name!($($arguments)*); }).unwrap_err();
            let logged = failure(|| { defmt_lite::$name!($($arguments)*); });
            assert_eq!(logged.as_ref(), expected.downcast_ref::<String>());
        )*};
    }
    let n = std::hint::black_box(3);
    fails_as_std! {
        panic!("{n} {{left}}");
        assert!(n < 2, "n is {n:#x}");
        assert_eq!(Some(n), None,);
        assert_eq!("a", "b", "{} of {n}", n - 1);
        assert_ne!([n], [3], "plain");
        unreachable!("{n}");
        todo!("{n}");
        unimplemented!("{n}");
    }
    assert_eq!(failure(|| defmt_lite::debug_assert_eq!(n, 4)).is_some(), cfg!(debug_assertions));

    let parse = |text: &str| text.parse::<u8>().or(Err(text.len()));
    assert_eq!(defmt_lite::unwrap!(parse("7")), 7);
    let unwrap = || _ = defmt_lite::unwrap!(parse("?").ok());
    assert_eq!(failure(unwrap).unwrap(), "unwrap failed: None");
    assert_eq!(failure(|| _ = defmt_lite::expect!(parse("??"), "row {n}")).unwrap(), "row 3: 2");
}

fn failure(code: impl FnOnce()) -> Option<String> {
    log(|| _ = catch_unwind(AssertUnwindSafe(code))).failure(0).map(String::from)
}

#[test]
fn the_size_of_the_buffer_is_checked() {
    let sizes = [None, Some(""), Some("4096"), Some("16777216")].map(buffer_bytes);
    assert_eq!(sizes, [1 << 20, 1 << 20, 4096, 16 << 20]);
    for bad in ["0", "4088", "4100", "16777224", "64k", "-8"] {
        assert!(catch_unwind(|| buffer_bytes(Some(bad))).is_err(), "{bad}");
    }
}

#[test]
fn an_unfinished_line_counts_as_dropped_only_in_a_full_buffer() {
    const CAPACITY: usize = 4096;
    const CELLS: usize = room_for_lines(CAPACITY) / 8;
    let recording = record(|| {
        println!("whole");
        println!("{}", vec![0u8; CELLS]);
    });
    let state = State::new([0, 0, 0, 0, 5, 0, 0, 0], CAPACITY);
    for (cells, dropped) in [(3, 5), (CELLS, 6)] {
        let log = decoder::decode(&recording.table, state, &recording.buffer[..cells * 8]).unwrap();
        assert_eq!((log.lines.len(), log.dropped), (1, dropped));
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn cells_of_tasklets_may_come_in_any_order(turns in prop::collection::vec(0..24u8, 400)) {
        let mut recording = record(|| println!("{} {:?}", u128::MAX, (Noisy, "some text")));
        let expected: Vec<_> = decode(&recording).unwrap().lines;
        let cells: Vec<[u8; 8]> = recording.buffer.as_chunks().0.to_vec();
        let mut streams = vec![cells.iter(); 24];
        recording.buffer.clear();
        for tasklet in turns.into_iter().chain((0..24).cycle().take(24 * cells.len())) {
            if let Some(cell) = streams[usize::from(tasklet)].next() {
                recording.buffer.extend([cell[0], tasklet].iter().chain(&cell[2..]));
            }
        }
        let lines = decode(&recording).unwrap().lines;
        for tasklet in 0..24 {
            let own = lines.iter().filter(|line| line.tasklet == tasklet);
            prop_assert!(own.map(|line| &line.text).eq(expected.iter().map(|line| &line.text)));
        }
    }
}
