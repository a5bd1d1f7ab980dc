//! Sliced launches and seeded schedules.

use std::collections::BTreeSet;

use sim_harness::{Dpu, Memory, Outcome, Schedule};

use crate::support::*;

fn seeded(text: &str, seed: u64) -> Dpu {
    let mut dpu = load(text);
    dpu.write(Memory::Wram, 0, &[0; 64]).unwrap();
    dpu.set_schedule(Schedule::Seeded(seed));
    dpu
}

/// The values that the first word of WRAM ends with, over some seeds.
fn results(text: &str, seeds: u64) -> BTreeSet<u32> {
    let result = |seed| {
        let mut dpu = seeded(text, seed);
        finish(&mut dpu);
        words(&dpu, Memory::Wram, 0, 1)[0]
    };
    (0..seeds).map(result).collect()
}

#[test]
fn slicing_changes_nothing() {
    let text = boot(5)
        + "move r1, 50; move r2, 0; move r3, 32
           again: lw r0, zero, 0; ldma r3, r2, 0; add r0, id, r0; sw zero, 0, r0
           add r1, r1, -1, nz, again";
    for schedule in [Schedule::RoundRobin, Schedule::Seeded(1), Schedule::Seeded(2)] {
        let mut whole = seeded(&text, 0);
        whole.set_schedule(schedule);
        let mut sliced = whole.clone();
        sliced.start(CYCLE_LIMIT);
        let run = (0..).find_map(|slice| sliced.run_for(slice % 97));
        assert_eq!(run, Some(finish(&mut whole)));
        assert_eq!(words(&sliced, Memory::Wram, 0, 1), words(&whole, Memory::Wram, 0, 1));
    }
}

#[test]
fn the_host_reaches_memory_between_slices_and_can_abort() {
    let mut dpu = seeded("wait: lw r0, zero, 0; jz r0, wait", 0);
    dpu.start(CYCLE_LIMIT);
    assert_eq!(dpu.run_for(1000), None);
    assert_eq!(dpu.progress().unwrap().cycles, 1000);
    let aborted = dpu.clone().abort().unwrap();
    assert!(matches!(aborted.outcome, Outcome::CycleLimit(_)) && aborted.cycles == 1000);
    dpu.write(Memory::Wram, 0, &[1]).unwrap();
    assert_eq!(dpu.run_for(1000).unwrap().outcome, Outcome::Finished);
    assert_eq!(dpu.progress(), None);
}

#[test]
fn any_tasklet_can_be_first_or_last() {
    let last = boot(8) + "move r0, id; sw zero, 0, r0";
    assert_eq!(results(&last, 200).len(), 8);
    let first = boot(8) + "move r0, id; acquire zero, 200, nz, end; sw zero, 0, r0";
    assert_eq!(results(&first, 400).len(), 8);
}

#[test]
fn a_tasklet_can_be_held_up_for_long() {
    let text = boot(2)
        + "jnz id, quick; move r1, 300; slow: add r1, r1, -1, nz, slow
           quick: move r0, id; sw zero, 0, r0";
    assert_eq!(results(&text, 40), BTreeSet::from([0, 1]));
}

#[test]
fn spin_loops_end() {
    let turns = boot(16)
        + "move r1, id
           wait: lw r0, zero, 0; jneq r0, r1, wait
           add r0, r0, 1; sw zero, 0, r0; add r1, r1, 16; jltu r1, 64, wait";
    assert_eq!(results(&turns, 30), BTreeSet::from([64]));
}

#[test]
fn the_counter_can_be_preset() {
    let mut dpu = load("time r0");
    dpu.set_counter(0xF_FFFF_FFF0);
    finish(&mut dpu);
    assert_eq!(registers(&dpu, 0)[0], u32::MAX);
}
