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

#[test]
fn a_slice_of_any_length_splits_and_joins() {
    let mut dpus = Kernel::new("").host("LEN", &[0; 4]).mram("DATA", 144).load(7);
    for (len, lengths) in [
        (1001, [143; 7]),
        (1003, [144, 144, 143, 143, 143, 143, 143]),
        (3, [1, 1, 1, 0, 0, 0, 0]),
        (0, [0; 7]),
    ] {
        let data: Vec<u8> = (0..len).map(|n: u32| (n % 251) as u8).collect();
        let split = dpus.split("DATA", "LEN", &data).unwrap();
        assert_eq!(dpus.get_all::<u32>("LEN").unwrap(), lengths);
        assert_eq!(dpus.join::<u8>("DATA", &split).unwrap(), data);
    }
    let before = bytes(&dpus, 0, "DATA");
    assert!(dpus.split("DATA", "LEN", &[9_u8; 1009]).is_err());
    assert!(dpus.split("DATA", "LENGTH", &[9_u8; 7]).is_err());
    assert_eq!((bytes(&dpus, 0, "DATA"), dpus.get::<u32>(0, "LEN").unwrap()), (before, 0));
}

#[test]
fn only_a_near_name_is_suggested() {
    let mut dpus = dpus(1);
    for (name, nearest) in [("DAT", "DATA"), ("NETX", "NEXT"), ("smal", "SMALL"), ("OUTPUT", "")] {
        let message = dpus.set(name, 0_u8).unwrap_err().to_string();
        assert_eq!(
            message.split("did you mean `").nth(1).map_or("", |s| &s[..nearest.len().max(1)]),
            nearest
        );
    }
}

#[test]
fn a_launch_reports_the_transfers_before_it() {
    let mut dpus = dpus(4);
    dpus.broadcast("DATA", &[0_u8; 1000]).unwrap();
    let first = dpus.launch().unwrap();
    dpus.get_all::<u64>("NEXT").unwrap();
    let second = dpus.launch().unwrap();
    let moved = |t: dpu_host::Transfers| (t.to_dpus.bytes, t.from_dpus.bytes);
    assert_eq!(
        [first.transfers(), second.transfers(), dpus.transfers()].map(moved),
        [(4000, 0), (0, 32), (4000, 32)]
    );
    assert_eq!(first.transfer_time() + second.transfer_time(), dpus.transfers().time());
    assert!(!first.transfer_time().is_zero());
}
