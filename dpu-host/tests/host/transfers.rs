//! Copying in and out.

use dpu_host::{DpuSet, Error, Place};

use crate::elf::Kernel;

fn dpus(count: usize) -> DpuSet {
    Kernel::new("").host("SMALL", &[9; 7]).mram("DATA", 1001).mram("NEXT", 8).load(count)
}

fn bytes(dpus: &DpuSet, dpu: usize, name: &str) -> Vec<u8> {
    let mut bytes = vec![0; dpus.program().symbol(name).unwrap().size];
    dpus.copy_from(dpu, name, &mut bytes).unwrap();
    bytes
}

#[test]
fn any_length_scatters_and_gathers() {
    let data: Vec<u8> = (0..1001_u32).map(|n| (n % 251) as u8).collect();
    let mut dpus = dpus(7);
    for part in [143, 150, 1001] {
        dpus.scatter("DATA", data.chunks(part)).unwrap();
        let mut back = vec![0_u8; data.len()];
        dpus.gather("DATA", back.chunks_mut(part)).unwrap();
        assert_eq!(back, data);
    }
    assert_eq!(dpus.get::<u8>(6, "DATA").unwrap(), data[900]);
}

#[test]
fn a_transfer_leaves_its_neighbours() {
    let mut dpus = dpus(2);
    for name in ["SMALL", "DATA"] {
        let (mut expected, other) = (bytes(&dpus, 1, name), bytes(&dpus, 0, name));
        dpus.copy_to(1, Place::symbol(name).at(1).at(2), &[0x0201_u16]).unwrap();
        expected[3..5].copy_from_slice(&[1, 2]);
        assert_eq!((bytes(&dpus, 1, name), bytes(&dpus, 0, name)), (expected, other));
    }
}

#[test]
fn the_kernel_sees_the_heap_where_the_host_does() {
    let kernel = Kernel::new("move r0, DATA + 16 + 8; move r1, OUT; ldma r1, r0, 0");
    let mut dpus = kernel.host("OUT", &[0; 8]).mram("DATA", 16).load(2);
    dpus.broadcast(Place::mram_heap(), &[1.5_f64, -2.5]).unwrap();
    dpus.launch().unwrap();
    assert_eq!(dpus.get::<f64>(1, "OUT").unwrap(), -2.5);

    let last = Place::mram_heap().at((64 << 20) - 16 - 1);
    dpus.set(last, 1_u8).unwrap();
    assert!(matches!(dpus.set(last, 1_u16), Err(Error::TransferTooLarge { .. })));
}

#[test]
fn each_dpu_starts_with_its_own_garbage() {
    let (first, second) = (dpus(2), dpus(2));
    assert_eq!(bytes(&first, 1, "DATA"), bytes(&second, 1, "DATA"));
    assert_ne!(bytes(&first, 0, "DATA"), bytes(&first, 1, "DATA"));
}

#[test]
fn refused_transfers_say_why_and_change_nothing() {
    let mut dpus = dpus(2);
    let mut out = [[5_u8; 8]; 2];
    let refusals = [
        (
            dpus.set("small", 0_u8),
            "the program has no variable `small` (did you mean `SMALL`?); it has `SMALL`, `DATA`, `NEXT`",
        ),
        (dpus.set("private", 0_u8), "the host cannot reach `private`"),
        (dpus.set("__sys_end", 0_u8), "the host cannot reach `__sys_end`"),
        (dpus.set("SMALL", 0_u64), "8 bytes at offset 0 do not fit in `SMALL`, which has 7 bytes"),
        (dpus.set(Place::symbol("SMALL").at(usize::MAX).at(2), 0_u8), "1 bytes at offset 1844"),
        (dpus.scatter("SMALL", [&[0_u8; 1][..], &[0; 8]]), "8 bytes at offset 0 do not fit"),
        (dpus.scatter("SMALL", std::iter::repeat([0_u8])), "the transfer has more parts than"),
        (dpus.copy_to(2, "SMALL", &[0_u8]), "there is no DPU 2: the set has 2"),
        (dpus.gather("SMALL", &mut out), "8 bytes at offset 0 do not fit"),
    ];
    for (result, expected) in refusals {
        let message = result.unwrap_err().to_string();
        assert!(message.starts_with(expected), "{message}");
    }
    assert_eq!([bytes(&dpus, 0, "SMALL"), bytes(&dpus, 1, "SMALL")], [[9; 7]; 2]);
    assert_eq!(out, [[5; 8]; 2]);
}
