//! Logs every type and level, or else a flood of lines.

#![no_std]
#![no_main]

use dpu_rt::prelude::*;

#[host]
static FLOOD: u32;
#[host]
static SEED: i64;

#[entry(tasklets = 2)]
fn main(me: Tasklet) {
    if FLOOD.get() > 0 {
        (0..FLOOD.get()).for_each(|line| println!("{line} {}", me.id()));
    } else if me.id() == 1 {
        let seed = SEED.get();
        trace!("{} {} {} {}", seed as i8, seed as i16, seed as i32, seed);
        debug!("{:x} {:#x} {:#010x} {:b}", seed as u8, seed as u16, seed as u32, seed as u64);
        info!("{} {:#x} {:5}|{:<5}|", i128::from(seed) << 64, seed as u128, 1usize, -1isize);
        warn!("{} {:?} {:.2} {} {:?}", 1.5f32, f64::from_bits(1 << 62), 0.125, seed < 0, 'é');
        error!("{} {:?} {}", "", "eight by", "nine byte");
        println!("{seed} {:?} {:02x} {name}", DmaBuf::new([1u8, 2]), &[10u64, 11][1..], name = "n");
    }
}
