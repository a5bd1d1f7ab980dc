//! Every primitive of `dpu_rt::sync` under contention, over two launches.

use dpu_build::{Chip, Profile};
use dpu_host::{DpuSet, FailureKind};

use crate::{
    TASKLET_COUNTS, builder, failure, launch, link, load, load_with, read, with_each_count,
    with_each_team,
};

/// How often the kernels repeat a case in one launch.
const ROUNDS: u32 = 6;

fn results(dpu: &mut DpuSet, case: u32, size: u32) -> Vec<u32> {
    dpu.set("CASE", case).unwrap();
    launch(dpu);
    read::<u32>(dpu, "RESULTS")[..size as usize].to_vec()
}

/// `check` gets each tasklet's result, and the number of launches so far.
fn run_case(kernel: &str, case: u32, check: impl Fn(&[u32], u32)) {
    with_each_team(kernel, |dpu, size| {
        (1..=2).for_each(|launches| check(&results(dpu, case, size), launches));
    });
}

/// All tasklets saw a count to which each adds `ROUNDS` in every launch.
fn lost_no_update(results: &[u32], launches: u32) {
    assert_eq!(results, vec![launches * results.len() as u32 * ROUNDS; results.len()]);
}

fn sum(results: &[u32]) -> u32 {
    results.iter().sum()
}

#[test]
fn a_mutex_excludes_by_name_by_reference_and_by_trying() {
    run_case("locks", 0, lost_no_update);
}

#[test]
fn an_array_of_mutexes_may_outnumber_the_atomic_bits() {
    run_case("locks", 1, lost_no_update);
}

#[test]
fn a_moved_mutex_and_its_replacement_are_separate() {
    run_case("locks", 2, lost_no_update);
}

#[test]
fn mutexes_work_in_fields_and_when_made_at_run_time() {
    run_case("locks", 3, lost_no_update);
}

#[test]
fn a_pool_locks_numbers_that_collide() {
    run_case("locks", 4, lost_no_update);
}

#[test]
fn a_bitmap_holds_any_numbers_at_once() {
    run_case("locks", 5, lost_no_update);
}

#[test]
fn critical_sections_exclude_and_nest() {
    run_case("locks", 6, lost_no_update);
}

#[test]
fn each_tasklet_has_its_own_value() {
    run_case("locks", 7, lost_no_update);
}

#[test]
fn a_lock_made_of_atomics_guards_a_plain_static() {
    run_case("locks", 8, lost_no_update);
}

#[test]
fn the_checkers_that_pass_those_would_notice_a_missing_lock() {
    let mut dpu = DpuSet::checked(&link(&builder("locks", Chip::V1A)), 1).unwrap();
    dpu.set("CASE", 9u32).unwrap();
    assert_eq!(failure(&mut dpu).kind, FailureKind::Finding);
}

#[test]
fn two_hundred_static_mutexes_are_all_separate() {
    with_each_team("many_mutexes", |dpu, size| {
        launch(dpu);
        assert_eq!(read::<u32>(dpu, "RESULTS"), [size; 200]);
        assert!(dpu.log(0).unwrap()[0].ends_with(&format!("] {size} {size}")));
    });
}

#[test]
fn a_semaphore_admits_as_many_as_it_has_permits() {
    run_case("waiting", 0, |most, _| assert!(most.iter().all(|n| (1..=3).contains(n)), "{most:?}"));
}

#[test]
fn a_semaphore_keeps_signals_across_launches() {
    run_case("waiting", 1, |left, launches| assert_eq!(left, vec![300 * launches; left.len()]));
}

#[test]
fn a_semaphore_serves_in_the_order_of_arrival() {
    for size in TASKLET_COUNTS {
        let mut dpu = load("waiting", Chip::V1A);
        dpu.set("TEAM_SIZE", size).unwrap();
        assert_eq!(results(&mut dpu, 8, size), Vec::from_iter((0..size).rev()));
    }
}

#[test]
fn barriers_of_some_tasklets_have_one_leader_a_round() {
    run_case("waiting", 2, |led, _| assert_eq!(sum(led), ROUNDS));
}

#[test]
fn handshakes_carry_prefix_sums() {
    run_case("waiting", 3, |totals, _| {
        let expected = (0..totals.len() as u32).map(|id| ROUNDS * (0..id).sum::<u32>());
        assert_eq!(totals, Vec::from_iter(expected));
    });
}

#[test]
fn a_channel_delivers_each_value_once_and_in_order() {
    run_case("waiting", 4, |received, _| {
        let senders = received.len().div_ceil(2) as u32;
        assert_eq!(sum(received), senders * (1..=ROUNDS).sum::<u32>());
    });
}

#[test]
fn closing_a_channel_wakes_its_senders_and_keeps_its_values() {
    run_case("waiting", 5, |refused, _| {
        assert_eq!(refused, Vec::from_iter(0..refused.len() as u32));
    });
}

#[test]
fn initialisation_happens_once_after_a_load() {
    run_case("waiting", 6, |done, launches| assert_eq!(sum(done), [4, 0][launches as usize - 1]));
}

#[test]
fn wake_ups_of_different_primitives_do_not_mix() {
    run_case("waiting", 7, lost_no_update);
}

#[test]
fn all_tasklets_meet_and_share_arrays_in_phases() {
    with_each_count("everyone", |dpu, count| {
        for launches in 1..=2 {
            launch(dpu);
            let rounds = 4 * launches;
            assert_eq!(read::<u32>(dpu, "LEADERS"), [3 * rounds]);
            let total = count * rounds * (0..37).sum::<u32>();
            assert_eq!(read::<u32>(dpu, "SUMS"), vec![total; count as usize]);
        }
    });
}

#[test]
fn overflow_checks_change_nothing() {
    let mut dpu = load_with("waiting", Chip::V1A, Profile::Dev);
    dpu.set("TEAM_SIZE", 16u32).unwrap();
    assert_eq!(sum(&results(&mut dpu, 2, 16)), ROUNDS);
    assert_eq!(sum(&results(&mut dpu, 4, 16)), 8 * (1..=ROUNDS).sum::<u32>());
    lost_no_update(&results(&mut dpu, 7, 16), 1);
}

#[test]
fn what_a_kernel_does_not_use_costs_it_nothing() {
    let program = link(&builder("log_0", Chip::V1A));
    for symbol in program.executable().symbols() {
        let is_ours = ["sync", "critical", "CLOCKS", "counter", "atomic_bit"];
        assert!(!is_ours.iter().any(|part| symbol.name.contains(part)), "{}", symbol.name);
    }
}
