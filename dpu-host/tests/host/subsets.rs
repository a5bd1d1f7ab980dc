//! Ranks, and sets over some of the DPUs.

use dpu_host::{DpuSet, Error, Options, Place};

use crate::elf::Kernel;

fn adding(amount: u32) -> Kernel {
    let text = format!("lw r0, zero, N; add r0, r0, {amount}; sw zero, N, r0");
    Kernel::new(&text).host("N", &[0; 4])
}

#[test]
fn ranks_launch_by_themselves() {
    let dpus = adding(1).load(130);
    let ranks = dpus.subset(60..).unwrap().ranks();
    assert_eq!(ranks.iter().map(DpuSet::dpus).collect::<Vec<_>>(), [60..64, 64..128, 128..130]);
    let launches: Vec<_> = ranks.into_iter().map(|mut rank| rank.start().unwrap()).collect();
    let counts: Vec<_> = launches.into_iter().map(|l| l.wait().unwrap().dpus().len()).collect();
    assert_eq!(counts, [4, 64, 2]);
    assert_eq!(dpus.get_all::<u32>("N").unwrap(), [vec![0; 60], vec![1; 70]].concat());
}

#[test]
fn ranks_are_allocated_whole() {
    let program = adding(1).program();
    assert_eq!(Options::new().allocate_ranks(&program, 2).unwrap().len(), 128);
    assert_eq!(Options::new().allocate_all(&program).unwrap().len(), 64);
    for count in [0, 41, usize::MAX] {
        let message = Options::new().allocate_ranks(&program, count).unwrap_err().to_string();
        assert_eq!(message, format!("a set has 1 to 40 ranks, not {count}"));
    }
}

#[test]
fn dpus_keep_their_numbers() {
    let dpus = Kernel::new("lw r0, zero, N; jz r0, end; fault 1").host("N", &[0; 4]).load(5);
    let mut some = dpus.subset(2..=3).unwrap();
    some.set_each("N", [0_u32, 9]).unwrap();
    assert_eq!(some.get::<u32>(3, "N").unwrap(), 9);
    assert!(some.launch().unwrap_err().to_string().starts_with("DPU 3, tasklet 0"));
    let message = some.get::<u32>(0, "N").unwrap_err().to_string();
    assert_eq!(message, "there is no DPU 0: the set has 2, numbered from 2");
    for (start, end) in [(1, 3), (3, 5), (3, 3), (3, 0), (2, usize::MAX)] {
        assert!(some.subset(start..end).is_err(), "{start}..{end}");
    }
}

#[test]
fn subsets_hold_programs_of_their_own() {
    let mut dpus = adding(1).load(3);
    dpus.subset(2..).unwrap().load(&adding(10).program()).unwrap();
    dpus.launch().unwrap();
    assert!(matches!(dpus.set("N", 0_u32), Err(Error::OtherProgram { dpu: 2, .. })));
    let read = |dpu| dpus.subset(dpu..=dpu).unwrap().get::<u32>(dpu, "N").unwrap();
    assert_eq!([0, 1, 2].map(read), [1, 1, 10]);
    dpus.reset().unwrap();
    assert_eq!(dpus.get_all::<u32>("N").unwrap(), [0; 3]);
}

#[test]
fn a_reset_gives_the_state_of_a_new_set() {
    let mut dpus = adding(1).load(1);
    let garbage: u64 = dpus.get(0, Place::mram_heap()).unwrap();
    dpus.set(Place::mram(), !garbage).unwrap();
    assert_eq!(dpus.get::<u64>(0, Place::mram_heap()).unwrap(), !garbage);
    dpus.reset().unwrap();
    assert_eq!(dpus.get::<u64>(0, Place::mram_heap()).unwrap(), garbage);
}
