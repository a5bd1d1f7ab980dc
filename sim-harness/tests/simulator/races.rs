//! The race checker. Each verdict must hold under every schedule.

use std::collections::BTreeSet;

use dpu_isa::{Pc, executable::Address};
use sim_harness::{AccessKind, FindingKind, Memory, Schedule};

use crate::support::*;

const LOCK: &str = "acquire zero, 200, nz, .";
const UNLOCK: &str = "release zero, 200, nz, .+1";
/// Gives each tasklet a buffer of its own in `r1`, and the first MRAM address in `r2`.
const BUFFER: &str = "lsl r1, id, 6; add r1, r1, 1024; move r2, 0";

/// The addresses of the races between two tasklets that run `first` and `second`.
#[track_caller]
fn races(first: &str, second: &str) -> Vec<Address> {
    let text = format!("{}{BUFFER}; jnz id, second; {first}; jump end\nsecond: {second}", boot(2));
    let under = |schedule| {
        let mut dpu = checked(&text);
        dpu.set_schedule(schedule);
        let addresses = finish(&mut dpu).findings.into_iter().map(|finding| match finding.kind {
            FindingKind::Race { address, .. } => address,
            other => panic!("{other:?}"),
        });
        addresses.collect::<BTreeSet<_>>()
    };
    let found = under(Schedule::RoundRobin);
    for seed in 0..30 {
        assert_eq!(under(Schedule::Seeded(seed)), found, "under schedule {seed}");
    }
    found.into_iter().collect()
}

fn merge(byte: u32) -> String {
    format!("ldma r1, r2, 0; sb r1, {byte}, 7; sdma r1, r2, 0")
}

fn locked(text: &str) -> String {
    format!("{LOCK}; {text}; {UNLOCK}")
}

#[test]
fn unordered_accesses_race_if_one_writes_a_shared_byte() {
    assert_eq!(races("sw zero, 8, 1", "lbu r0, zero, 10"), [Address::Wram(10)]);
    assert_eq!(races("sd zero, 8, 1", "sw zero, 12, 1"), [Address::Wram(12)]);
    assert_eq!(races("lw r0, zero, 8", "lw r0, zero, 8"), []);
    assert_eq!(races("sb zero, 8, 1", "sb zero, 9, 1"), []);
}

#[test]
fn only_the_same_lock_orders() {
    let write = locked("sw zero, 8, 1");
    assert_eq!(races(&write, &write), []);
    assert_eq!(races(&write, &write.replace("200", "201")), [Address::Wram(8)]);
    assert_eq!(races(&write, "lw r0, zero, 8"), [Address::Wram(8)]);
}

#[test]
fn a_wake_up_orders_both_ways() {
    let waker = "sw zero, 8, 1; resume zero, 1, nz, .; lw r0, zero, 16";
    assert_eq!(races(waker, "sw zero, 16, 1; stop; lw r0, zero, 8"), []);
    assert_eq!(races(waker, "stop; sw zero, 16, 1"), [Address::Wram(16)]);
}

#[test]
fn transfers_access_wram() {
    assert_eq!(races("ldma zero, r2, 1", "lw r0, zero, 12"), [Address::Wram(12)]);
    assert_eq!(races("sdma zero, r2, 1", "sw zero, 12, 1"), [Address::Wram(12)]);
    assert_eq!(races("sdma zero, r2, 1", "lw r0, zero, 12"), []);
}

#[test]
fn a_transfer_reads_only_the_mram_that_is_used() {
    let write = "sd r1, 0, 5; move r2, 8; sdma r1, r2, 0";
    assert_eq!(races(write, "ldma r1, r2, 3; ld d4, r1, 0; lw r0, r1, 16"), []);
    assert_eq!(races(write, "ldma r1, r2, 3; lw r0, r1, 12"), [Address::Mram(12)]);
    assert_eq!(races(write, "ldma r1, r2, 3; sw r1, 12, 0; lw r0, r1, 12"), []);
    let replaced = "ldma r1, r2, 3; lw r0, r1, 12; move r2, 128; ldma r1, r2, 3";
    assert_eq!(races(write, replaced), [Address::Mram(12)]);
    assert_eq!(races(write, "ldma r1, r2, 3; move r2, 128; sdma r1, r2, 3"), [Address::Mram(8)]);
    assert_eq!(races(write, write), [Address::Mram(8)]);
}

#[test]
fn merging_into_a_word_needs_a_lock_only_among_writers() {
    let read = |byte| format!("ldma r1, r2, 0; lbu r0, r1, {byte}");
    assert_eq!(races(&locked(&merge(1)), &locked(&merge(2))), []);
    assert_eq!(races(&locked(&merge(1)), &read(2)), []);
    assert_eq!(races(&locked(&merge(1)), &read(1)), [Address::Mram(1)]);
    let in_registers =
        "ldma r1, r2, 0; lw r0, r1, 0; or r0, r0, 0x700; sw r1, 0, r0; sdma r1, r2, 0";
    assert_eq!(races(in_registers, &read(2)), []);
}

#[test]
fn an_unlocked_merge_can_lose_an_update() {
    let late_lock = format!("ldma r1, r2, 0; {}", locked("sb r1, 2, 7; sdma r1, r2, 0"));
    let text = |other: &str| {
        format!("{}{BUFFER}; jnz id, two; {}; jump end\ntwo: {other}", boot(2), locked(&merge(1)))
    };
    for other in [merge(2), late_lock] {
        let lost = findings(&text(&other)).into_iter().any(|kind| {
            matches!(kind, FindingKind::Race { access, other_access, .. }
                if [access, other_access].contains(&AccessKind::WriteBack))
        });
        assert!(lost, "{other}");
    }
}

#[test]
fn a_launch_orders_all_before_it() {
    let mut dpu = checked(&(boot(2) + "lw r0, zero, 0; jneq id, r0, end; sw zero, 8, 1"));
    for writer in [1, 0] {
        dpu.write(Memory::Wram, 0, &[writer]).unwrap();
        assert_eq!(finish(&mut dpu).findings, []);
    }
}

#[test]
fn the_host_orders_what_it_waited_for() {
    let text = "jnz id, reader; sw zero, 8, 1; jump end
                reader: lw r0, zero, 0; jz r0, reader; lw r0, zero, 8";
    let mut dpu = checked(&(boot(2) + text));
    dpu.start(CYCLE_LIMIT);
    assert_eq!(dpu.run_for(1000), None);
    dpu.write(Memory::Wram, 0, &[1]).unwrap();
    assert_eq!(dpu.run_for(1000).unwrap().findings, []);
}

#[test]
fn a_race_names_both_sites_with_their_callers_once() {
    let text = boot(8)
        + "call r23, outer; jump end
        outer: call r21, inner; jump r23
        inner: sw zero, 8, 1; jump r21";
    let [finding] = &finish(&mut checked(&text)).findings[..] else { panic!() };
    let FindingKind::Race { other, .. } = &finding.kind else { panic!() };
    assert_eq!((finding.site.tasklet.0, other.tasklet.0, finding.count), (1, 0, 28));
    for site in [&finding.site, other] {
        assert_eq!((site.pc, &site.callers[..]), (Pc(6), &[Pc(4), Pc(2)][..]));
    }
}
