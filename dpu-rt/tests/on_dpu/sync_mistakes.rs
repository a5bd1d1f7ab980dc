//! What a misused primitive reports, and what survives a launch.

use dpu_build::Chip;
use dpu_host::{DpuSet, FailureKind};

use crate::{failure, launch, load, read};

const SOURCE: &str = include_str!("../kernels/src/bin/sync_mistakes.rs");

fn loaded(case: u32) -> DpuSet {
    let mut dpu = load("sync_mistakes", Chip::V1A);
    dpu.set("CASE", case).unwrap();
    dpu
}

fn place(case: u32) -> String {
    let arm = format!("{case} =>");
    let index = SOURCE.lines().position(|line| line.trim_start().starts_with(&arm)).unwrap();
    format!("sync_mistakes.rs:{}:", index + 1)
}

#[test]
fn a_mistake_panics_at_the_callers_line() {
    for (case, message) in [
        (1, "take both with `lock_many`"),
        (2, "no such number"),
        (3, "too many permits"),
        (4, "cannot wait for itself"),
        (5, "a tasklet that does not run"),
        (6, "two tasklets wait for the same notifier"),
        (7, "already borrowed"),
        (8, "the len is 1 but the index is 1"),
        (9, "still borrows the phased array"),
        (11, "v1A counts cycles or instructions"),
    ] {
        let cause = failure(&mut loaded(case)).cause;
        assert!(cause.contains(message) && cause.contains(&place(case)), "{case}: {cause}");
    }
}

#[test]
fn a_deadlock_shows_the_line_that_waits() {
    for case in 20..=30 {
        let failure = failure(&mut loaded(case));
        assert_eq!(failure.kind, FailureKind::Deadlock, "{failure}");
        assert!(failure.to_string().contains(&place(case)), "{case}: {failure}");
    }
}

#[test]
fn halting_is_a_fault() {
    let failure = failure(&mut loaded(13));
    assert!(failure.kind == FailureKind::Fault && failure.cause.contains("aborted"), "{failure}");
}

#[test]
fn a_forgotten_phase_is_not_lent_again_in_the_next_launch() {
    let mut dpu = loaded(10);
    launch(&mut dpu);
    assert!(failure(&mut dpu).cause.contains("still borrows the phased array"));
}

#[test]
fn locks_stay_held_across_launches_and_a_load_frees_them_even_after_a_fault() {
    let mut dpu = loaded(12);
    assert_eq!(failure(&mut dpu).kind, FailureKind::Fault);
    for _load in 0..2 {
        dpu.load(&dpu.program().clone()).unwrap();
        for free in [5, 0, 0] {
            launch(&mut dpu);
            assert_eq!(read::<u32>(&dpu, "FOUND_FREE"), [free]);
        }
    }
}
