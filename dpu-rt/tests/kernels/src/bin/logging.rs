//! Logs every kind of value, floods the log, or fails with values.

#![no_std]
#![no_main]

use dpu_rt::{Formatter, prelude::*, sync::Channel};

#[host]
static SEED: i64;
/// Lines for each tasklet.
#[host]
static FLOOD: u32;
/// Which way tasklet 1 fails after the flood, if not 0.
#[host]
static FAILURE: u32;

static FLOODED: Barrier = Barrier::new(2);

#[derive(Format, PartialEq)]
enum Shape<T> {
    Point,
    Line(T, T),
    Circle { radius: f32 },
}

struct Volts(u8);

impl Format for Volts {
    fn format(&self, f: Formatter<'_>) {
        dpu_rt::write!(f, "{}", self.0);
        dpu_rt::assert!(self.0 < 100, "{} V is too much", self.0);
        dpu_rt::write!(f, " V");
    }
}

#[entry(tasklets = 2)]
fn main(me: Tasklet) {
    (0..FLOOD.get()).for_each(|line| println!("{line} {}", me.id()));
    FLOODED.wait();
    let seed = SEED.get();
    match FAILURE.get() {
        _ if me.id() != 1 => {}
        0 if FLOOD.get() > 0 => {}
        0 => every_kind(seed),
        1 => dpu_rt::assert_eq!(Shape::Line(seed, 2), Shape::Point, "try {}", me.id()),
        2 => unwrap!(Err(seed)),
        3 => dpu_rt::panic!("{seed:#x} {{is}} bad"),
        4 => dpu_rt::panic!("no {{values}}"),
        5 => info!("{}", Volts(seed as u8)),
        _ => dpu_rt::debug_assert_ne!(seed, seed),
    }
}

fn every_kind(seed: i64) {
    let (byte, half, word) = (seed as u8, seed as u16, seed as u32);
    info!("{} {} {} {}", seed as i8, seed as i16, seed as i32, seed);
    info!("{byte:x} {half:#x} {word:#010x} {:b}", seed as u64);
    info!("{} {:#x} {:5}|{:<5}|", i128::from(seed) << 64, seed as u128, 1usize, -1isize);
    warn!("{} {:?} {:.2} {} {:?}", 1.5f32, f64::from_bits(1 << 62), 0.125, seed < 0, 'é');
    error!("{} {:?} {}", "", "eight by", "nine byte");
    println!("{seed} {:?} {:02x} {name}", DmaBuf::new([1u8, 2]), &[10u64, 11][1..], name = "n");
    let shapes = [Shape::Point, Shape::Line(byte, 2), Shape::Circle { radius: 0.5 }];
    println!("{shapes} {}", (Some(Volts(5)), 1..byte));
    println!("{} {}", Mutex::new(byte).lock(), Channel::<u8, 1>::new().try_recv());
}
