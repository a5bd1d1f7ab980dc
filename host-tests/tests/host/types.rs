//! Generated handles, and the checks of lookups by name.

use dpu_host::{Handle, Place, Plain, Timer};
use host_tests::kernel;
use host_tests_shared::{Line, job};

use crate::dpus_for;

#[test]
fn structs_and_odd_names_have_handles() {
    let mut dpus = dpus_for(job::ODD, 1);
    let mut shape: kernel::Shape = dpu_host::zeroed();
    (shape.r#type, shape.corner.0, shape.sides[1]) = (77, -4, Line { factor: 5, offset: 1 });
    dpus.set(kernel::r#type, shape).unwrap();
    dpus.launch().unwrap();
    assert_eq!(dpus.get(0, kernel::self_).unwrap(), kernel::Tight { tag: 11, value: 77 });
    assert_eq!(dpus.get(0, kernel::r#type).unwrap().corner.1, -4);
    assert_eq!(dpus.get(0, kernel::program_).unwrap().x, 0.5);
}

#[test]
fn handles_reach_into_arrays() {
    let mut dpus = dpus_for(job::MAP, 2);
    dpus.set(kernel::WORDS, [[0; 2]; kernel::WORDS.len()]).unwrap();
    dpus.scatter(kernel::WORDS.skip(6), [vec![[1, 2]], vec![[3, 4], [5, 6]]]).unwrap();
    assert_eq!(dpus.get_all(kernel::WORDS.at(7).at(1)).unwrap(), [0, 6]);
    assert!(dpus.broadcast(kernel::WORDS.skip(7), &[[0; 2]; 2]).is_err());
}

#[test]
fn timers_are_read_and_cleared() {
    let mut dpus = dpus_for(job::MAP, 1);
    dpus.split(kernel::BYTES, kernel::LEN, &[0; 50]).unwrap();
    let cycles = dpus.launch().unwrap().cycles() + dpus.launch().unwrap().cycles();
    let timer = dpus.timer(0, kernel::MAPPING).unwrap();
    assert_eq!((timer.runs(), timer.runs_by_tasklet()[0]), (2, 2));
    assert!((cycles * 8 / 10..cycles).contains(&timer.cycles()), "{timer} of {cycles}");

    dpus.set(kernel::MAPPING, Timer::default()).unwrap();
    dpus.set(kernel::JOB, job::ODD).unwrap();
    dpus.launch().unwrap();
    let mut runs: Vec<_> =
        dpus.timers(0).unwrap().iter().map(|(n, t)| format!("{n} {}", t.runs())).collect();
    runs.sort();
    assert_eq!(runs, ["MAPPING 0", "STEPS[0] 0", "STEPS[1] 1"]);
    assert_eq!(dpus.timer(0, kernel::STEPS.at(1)).unwrap().runs(), 1);
}

#[derive(Clone, Copy, Plain)]
#[repr(C)]
struct Renamed {
    factor: u16,
    offset: u16,
}

#[derive(Clone, Copy, Plain)]
#[repr(C)]
struct Swapped {
    offset: u16,
    factor: u16,
}

#[test]
fn names_accept_the_recorded_type_its_parts_and_bytes() {
    let mut dpus = dpus_for(job::MAP, 1);
    let shape = Place::symbol("type");
    dpus.set("LINE", Renamed { factor: 1, offset: 2 }).unwrap();
    dpus.broadcast("WORDS", &[1_u32, 2, 3]).unwrap();
    dpus.broadcast("WORDS", &[[1_u32, 2]]).unwrap();
    dpus.broadcast(shape.at(4), &[Line { factor: 1, offset: 2 }; 2]).unwrap();
    dpus.set(shape.at(14), -1_i16).unwrap();
    dpus.broadcast("LEN", &[0_u8, 0, 0x80, 0x3F]).unwrap();
    assert_eq!(dpus.get::<f32>(0, Place::symbol("LEN").untyped()).unwrap(), 1.0);
    assert_eq!(dpus.get::<[u8; 4]>(0, "LINE").unwrap(), [1, 0, 2, 0]);
}

#[test]
fn names_refuse_other_types_and_change_nothing() {
    let mut dpus = dpus_for(job::MAP, 1);
    let before: [u8; 1024] = dpus.get(0, Place::wram()).unwrap();
    let shape = Place::symbol("type");
    for (result, expected) in [
        (dpus.set("LEN", 1.0_f32), "`LEN` has the type `u32`, but the host uses `f32`"),
        (dpus.set("LEN", 1_u64), "uses `u64`"),
        (dpus.set("LEN", 1_u8), "uses `u8`"),
        (dpus.set(Handle::new("LEN"), 1_i32), "uses `i32`"),
        (dpus.broadcast("BYTES", &[1_u32]), "`[u8; 200]`, but the host uses `[u32]`"),
        (dpus.set(Place::symbol("WORDS").at(2), 1_u32), "uses `u32` at byte 2"),
        (dpus.set("LINE", Swapped { offset: 1, factor: 1 }), "`Swapped { offset: u16, factor"),
        (dpus.set("LINE", 1_u16), "has the type `Line { factor: u16, offset: u16 }`"),
        (dpus.broadcast(shape.at(0), &[1_u32, 1]), "uses `[u32]` at byte 0"),
        (dpus.send(0, "SQUARES", &[1_u64]), "uses an input FIFO of `u64`"),
        (dpus.send(0, "REQUESTS", &[1_u64]), "has the type `InputFifo<u32, 8>`"),
        (dpus.close(0, "LEN"), "uses an input FIFO"),
        (dpus.timer(0, "LEN").map(drop), "uses `Timer`"),
    ] {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
    assert_eq!(dpus.get::<[u8; 1024]>(0, Place::wram()).unwrap(), before);
}
