//! Lines go through the macros, a transport in memory and the decoder.

/// `std::format!` is the oracle.
macro_rules! same_as_std {
    ($($line:tt)*) => {
        assert_eq!(crate::texts(|| defmt_lite::println!($($line)*)), [format!($($line)*)])
    };
}

mod damage;
mod lines;
mod placeholders;
mod types;

use defmt_lite::{
    __private::{Recording, buffer_bytes, record},
    decoder::{self, Error, Log, State},
};
use proptest::test_runner::{Config, RngSeed};

const BUFFER_BYTES: usize = buffer_bytes(None);

fn decode(recording: &Recording) -> Result<Log, Error> {
    decoder::decode(&recording.table, State::new([0; 8], BUFFER_BYTES), &recording.buffer)
}

fn log(code: impl FnOnce()) -> Log {
    decode(&record(code)).unwrap()
}

fn texts(code: impl FnOnce()) -> Vec<String> {
    log(code).lines.into_iter().map(|line| line.text).collect()
}

fn config() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
