//! Tasklets that change the same words of MRAM at once.

#![no_std]
#![no_main]

#[path = "../team.rs"]
mod team;

use dpu_rt::{
    mram::{Cache, Writer},
    prelude::*,
};

const LEN: usize = 96;
const ROUNDS: u32 = 3;

#[mram]
static BYTES: [u8; LEN] = [0; LEN];
#[mram]
static WORDS: [u32; LEN] = [0; LEN];
#[mram]
static TRIPLES: [[u32; 3]; LEN] = [[0; 3]; LEN];
#[mram]
static RUNS: [u8; LEN * 11] = [0; LEN * 11];
#[mram]
static STREAMS: [u16; LEN * 7] = [0; LEN * 7];

/// Elements 0, 16 and 32 share a lock, and element 1 shares a word with the first.
#[mram]
static COUNTS: [u32; 33] = [0; 33];
#[mram]
static SMALL: [u8; 4] = [0, 0, 0xFF, 0];
#[mram]
static WIDE: [i64; 3] = [u32::MAX as i64, 0, 0];
#[mram]
static NAN: f32 = f32::NAN;
/// With the alignment of a `u32`, each shares a word with its neighbour.
#[mram]
static RECORDS: [[u32; 19]; 2] = [[0; 19]; 2];

static LOCK: Mutex<()> = Mutex::new(());

#[entry(tasklets = team::TASKLETS)]
fn main(me: Tasklet) {
    if me.id() < team::size() {
        neighbours(me.id());
        (0..ROUNDS).for_each(|round| updates(me.id(), round));
    }
}

fn neighbours(id: usize) {
    let mut cache = Cache::<8>::new();
    for index in (id..LEN).step_by(team::size()) {
        BYTES.at(index).set(index as u8);
        WORDS.at(index).set(index as u32);
        TRIPLES.at(index).set([index as u32; 3]);
        RUNS.write(index * 11, &[index as u8; 11]);
        let mut stream = Writer::new(STREAMS.slice(index * 7..).slice(..7), &mut cache);
        while stream.push(index as u16).is_ok() {}
        assert!(BYTES.at(index).get() == index as u8 && TRIPLES.at(index).get()[2] == index as u32);
    }
}

fn updates(id: usize, round: u32) {
    COUNTS.at(0).update(|count| {
        // None of this could be done under the element's lock.
        let _guard = LOCK.lock();
        COUNTS.at(16).update(|seen| seen.max(count + 1));
        COUNTS.at(17).set(7);
        count + 1
    });
    if id == 0 {
        COUNTS.at(1).set(round + 1);
    }
    let _ = COUNTS.at(32).try_update(|count| (count < 5).then_some(count + 1));
    COUNTS.at(2).fetch_or(1 << id);
    COUNTS.at(3).fetch_xor(1 << id);
    COUNTS.at(4).fetch_add(COUNTS.at(5).swap(1));

    SMALL.at(0).fetch_add(5);
    SMALL.at(1).fetch_sub(1);
    SMALL.at(2).fetch_and(!(1 << (id % 8)));
    WIDE.at(0).fetch_add(1);
    WIDE.at(1).fetch_min(-(id as i64));
    WIDE.at(2).fetch_max((id as i64) << 40);
    NAN.update(|value| f32::from_bits(value.to_bits() + 1));

    if round == 0 {
        RECORDS.at(id % 2).update(|mut record| {
            assert!(record[0] == record[18]);
            record[0] += 1;
            record[18] += 1;
            record
        });
        RECORDS.at(id % 2).at(9).fetch_add(2);
    }
}
