//! Makes the mistake with MRAM that the host asks for.

#![no_std]
#![no_main]

use dpu_rt::{
    mram::{Buffer, Cache, Reader, Writer},
    prelude::*,
};

#[host]
static CASE: u32;
#[host]
static NUMBER: u32;
#[mram]
static DATA: [u32; 100];

#[entry]
fn main(me: Tasklet) {
    let number = NUMBER.get() as usize;
    let mut cache = Cache::<8>::new();
    let block = DATA.all_blocks::<8>().next().unwrap();
    match CASE.get() {
        0 => _ = DATA.slice(number..),
        1 => _ = DATA.slice(..=number),
        2 => _ = DATA.slice(10..20).at(number),
        3 => _ = DATA.split_at(number),
        4 => _ = mram::heap().view::<u32>(number, 1),
        5 => _ = mram::heap().view::<u64>(0, number),
        6 => _ = DATA.slice(number..).aligned(),
        7 => _ = Buffer::<u32, 8>::new().load(DATA.slice(..number)),
        8 => _ = block.of(DATA.slice(..number)),
        9 => block.store(&[0; 9][..number]),
        10 => DATA.blocks::<8>(&me).map_into(DATA.slice(..number), |x| x),
        11 => DATA.blocks::<8>(&me).zip_into(DATA.slice(..number), DATA, |x, _| x),
        12 => DATA.copy_from(DATA.slice(..number)),
        13 => Reader::new(DATA, &mut cache).seek(number),
        14 => Writer::new(DATA, &mut cache).seek(number),
        _ => _ = DATA.at(0).bytes().view::<u8>(1, number),
    }
}
