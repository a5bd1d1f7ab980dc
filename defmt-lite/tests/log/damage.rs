//! The decoder survives any bytes.

use defmt_lite::{
    __private::{Recording, Tag, head, record},
    Format, Formatter,
    decoder::Error,
    println,
};
use proptest::{collection::vec, prelude::*, sample::Index, test_runner::Config};

use crate::{BUFFER_BYTES, config, decode};

fn sample() -> Recording {
    record(|| {
        println!("{:é>5} {:?} {:e}", "text", [[1u8, 2], [3, 4]], 1.5f64);
        println!("{:#x} {}", Some(-1i128), std::collections::BTreeMap::from([('a', true)]));
    })
}

fn cell(tag: Tag, word: u32) -> Vec<u8> {
    [head(tag, 0), word].map(u32::to_le_bytes).concat()
}

/// Damage is named, or gives no more lines than there are cells.
fn check(recording: &Recording) -> Result<(), TestCaseError> {
    match decode(recording) {
        Ok(log) => prop_assert!(log.lines.len() <= recording.buffer.len() / 8),
        Err(Error::DamagedBuffer { offset }) => prop_assert!(offset < recording.buffer.len()),
        Err(error) => prop_assert_ne!(error, Error::TooLong),
    }
    Ok(())
}

proptest! {
    #![proptest_config(Config { cases: 2000, ..config() })]

    #[test]
    fn edited_logs(edits in vec(any::<(bool, Index, u8, bool)>(), 1..4)) {
        let mut log = sample();
        for (in_table, index, byte, is_small) in edits {
            let bytes = if in_table { &mut log.table } else { &mut log.buffer };
            *index.get_mut(bytes) = if is_small { byte % 18 } else { byte };
        }
        check(&log)?;
    }

    #[test]
    fn random_cells(cells in vec((1..18u32, prop_oneof![0..5u32, any::<u32>()]), 0..30)) {
        let mut log = sample();
        log.buffer = [cell(Tag::Line, 0), cell(Tag::List, 0)].concat();
        log.buffer.extend(cells.into_iter().flat_map(<[u32; 2]>::from).flat_map(u32::to_le_bytes));
        check(&log)?;
    }

    #[test]
    fn random_bytes(table in vec(0..4u8, 0..40), buffer in vec(any::<u8>(), 0..20)) {
        let table = [&sample().table[..1], &table].concat();
        check(&Recording { table, buffer: [cell(Tag::Line, 0), buffer].concat() })?;
    }
}

#[test]
fn each_fault_has_its_error() {
    let with = |edit: fn(&mut Recording)| {
        let mut log = sample();
        edit(&mut log);
        decode(&log).unwrap_err()
    };
    assert_eq!(with(|log| log.buffer.truncate(20)), Error::DamagedBuffer { offset: 16 });
    assert_eq!(with(|log| _ = log.buffer.drain(..8)), Error::DamagedBuffer { offset: 0 });
    assert_eq!(with(|log| log.table.clear()), Error::DamagedTable { offset: 0 });
    assert_eq!(with(|log| log.table[0] = 9), Error::Version { found: 9 });
    let too_large = with(|log| log.buffer.resize(BUFFER_BYTES + 8, 0));
    assert_eq!(too_large, Error::DamagedBuffer { offset: BUFFER_BYTES });
}

#[test]
fn nesting_is_bounded_by_nothing_but_the_buffer() {
    let mut log = record(|| println!("{}", 0));
    let nested = [Tag::List, Tag::End].map(|tag| cell(tag, 0).repeat(60_000));
    log.buffer = [cell(Tag::Line, 0), nested.concat()].concat();
    let expected = format!("{}..{}", "[".repeat(127), "]".repeat(127));
    assert_eq!(decode(&log).unwrap().lines[0].text, expected);
}

#[test]
fn text_that_doubles_at_each_level_is_refused() {
    struct Twice(u32);
    impl Format for Twice {
        fn format(&self, f: Formatter<'_>) {
            if let Some(level) = self.0.checked_sub(1) {
                defmt_lite::write!(f, "{0}{0}", Twice(level));
            }
        }
    }
    assert_eq!(decode(&record(|| println!("{}", Twice(60)))), Err(Error::TooLong));
}

#[test]
fn version_2_opens() {
    let table =
        b"\x02\x03\x07\0\0\0\x04\0\0\0a.rs\x01\x02\0\0\0n=\x02\0\0\0\0\x02\0\0\0#x\0".into();
    let buffer = b"\x01\x05\0\0\0\0\0\0\x04\x05\0\0\x02\0\0\0\x05\x05\0\0\x01\0\0\0".into();
    let line = decode(&Recording { table, buffer }).unwrap().lines.remove(0);
    assert_eq!(format!("{}:{} {line}", line.file, line.line), "a.rs:7 [5] INFO n=0x100000002");
}
