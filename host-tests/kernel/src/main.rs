//! One kernel for all tests of the host's side. `JOB` says what a launch does.

#![no_std]
#![no_main]
#![forbid(unsafe_code)]

use dpu_rt::{
    counter::Timer,
    fifo::{InputFifo, OutputFifo},
    prelude::*,
};
use host_tests_shared::{Line, job};

#[derive(Clone, Copy, Plain)]
#[repr(C)]
struct Shape {
    r#type: u32,
    sides: [Line; 2],
    corner: Point,
}

#[derive(Clone, Copy, Plain)]
#[repr(C)]
struct Point(i16, i16);

#[derive(Clone, Copy, Plain)]
#[repr(C, packed)]
struct Tight {
    tag: u8,
    value: u64,
}

mod other {
    #[derive(Clone, Copy, dpu_rt::Plain)]
    #[repr(C)]
    pub struct Point {
        pub x: f32,
    }
}

#[host]
static JOB: u32 = job::MAP;
#[host]
static LEN: u32 = 0;
#[host]
static LINE: Line = Line { factor: 1, offset: 0 };
#[mram]
static BYTES: [u8; 200];
#[mram]
static WORDS: [[u32; 2]; 8];

#[fifo]
static REQUESTS: InputFifo<u32, 8>;
#[fifo]
static SQUARES: OutputFifo<u64, 4>;
#[host]
static MAPPING: Timer;
#[host]
static STEPS: [Timer; 2];

#[host]
static COUNT: u32 = 0;

#[host(name = "type")]
static SHAPE: Shape =
    Shape { r#type: 0, sides: [Line { factor: 0, offset: 0 }; 2], corner: Point(0, 0) };
#[host(name = "self")]
static TIGHT: Tight = Tight { tag: 0, value: 0 };
#[host(name = "program")]
static SPOT: other::Point = other::Point { x: 0.5 };

#[entry(tasklets = 2)]
fn main(me: Tasklet) {
    match JOB.get() {
        job::RACE => COUNT.set(COUNT.get() + 1),
        _ if me.id() > 0 => {}
        job::MAP => MAPPING.time(map),
        job::SERVE => REQUESTS.iter().for_each(|n| SQUARES.send(u64::from(n) * u64::from(n))),
        job::ODD => STEPS.at(1).time(|| {
            let shape = SHAPE.get();
            TIGHT.set(Tight { tag: shape.sides[1].at(2), value: shape.r#type.into() });
            SHAPE.set(Shape { corner: Point(shape.corner.1, shape.corner.0), ..shape });
        }),
        _ => panic!("no such job"),
    }
}

fn map() {
    let line = LINE.get();
    for index in 0..LEN.get() as usize {
        BYTES.at(index).set(line.at(BYTES.at(index).get()));
    }
}
