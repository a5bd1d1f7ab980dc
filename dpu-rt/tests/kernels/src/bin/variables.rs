//! Updates each kind of variable once per launch.

#![no_std]
#![no_main]

use dpu_rt::prelude::*;

#[derive(Clone, Copy, Plain)]
#[repr(C)]
struct Record {
    wide: i64,
    narrow: [u16; 2],
    real: f32,
}

const RECORD: Record = Record { wide: -1, narrow: [2, 3], real: 0.5 };

#[host(name = "byte")]
static BYTE: u8 = 7;
#[host]
static ZEROED: [u32; 3];
#[host]
static FILLED: [[u8; 3]; 5];
#[host]
static GRID: [[i16; 3]; 2] = [[1, 2, 3], [4, 5, 6]];
#[host]
static HOST_RECORD: Record = RECORD;
#[host]
static ONLY_WRITTEN: u64 = 0;
#[host]
static UNUSED: u32 = 99;

#[mram(name = "primes")]
static PRIMES: [u16; 5] = [2, 3, 5, 7, 11];
#[mram]
static MRAM_RECORD: Record = RECORD;
#[mram]
static MATRIX: [[u32; 3]; 2];
#[mram]
static UNUSED_MRAM: [u8; 3] = [1, 2, 3];

static LAUNCHES: Mutex<u64> = Mutex::new(0);

#[entry]
fn main() {
    let mut launches = LAUNCHES.lock();
    *launches += 1;
    ONLY_WRITTEN.set(*launches << 32);

    BYTE.set(BYTE.get() + 1);
    ZEROED.at(1).set(ZEROED.at(1).get() + ZEROED.len() as u32);
    FILLED.fill([1, 2, BYTE.get()]);
    GRID.at(1).at(2).set(-GRID.at(0).get()[1]);
    HOST_RECORD.set(Record { wide: HOST_RECORD.get().wide - 1, ..MRAM_RECORD.get() });
    MRAM_RECORD.set(Record { narrow: [8, 9], ..MRAM_RECORD.get() });

    let mut primes = PRIMES.get();
    primes.rotate_left(1);
    PRIMES.set(primes);
    MATRIX.at(0).set([1, 2, 3]);
    MATRIX.at(1).write(0, &[4, 5, MATRIX.len() as u32]);
}
