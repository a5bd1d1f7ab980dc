//! Launches that do not finish, and what follows them.

use dpu_build::{Chip, Profile};
use dpu_host::{DpuSet, FailureKind};

use crate::{failure, launch, load_with, on_both_chips, read};

const SOURCE: &str = include_str!("../kernels/src/bin/failures.rs");

fn reload(dpu: &mut DpuSet, case: u32, number: u32) {
    dpu.load(&dpu.program().clone()).unwrap();
    dpu.set("CASE", case).unwrap();
    dpu.set("NUMBER", number).unwrap();
}

#[track_caller]
fn assert_panics(dpu: &mut DpuSet, case: u32, number: u32, message: &str) {
    reload(dpu, case, number);
    let failure = failure(dpu);
    let arm = format!("{case} =>");
    let line = SOURCE.lines().position(|line| line.trim_start().starts_with(&arm)).unwrap() + 1;
    let report = failure.to_string();
    assert_eq!(failure.kind, FailureKind::Fault, "{report}");
    assert!(report.starts_with("DPU 0, tasklet 1: "), "{report}");
    assert!(failure.cause.contains(message), "{report}");
    assert!(failure.cause.contains(&format!("failures.rs:{line}:")), "{report}");
    assert_eq!(dpu.log(0).unwrap(), [format!("[1] WARN about to try case {case}")]);
}

#[test]
fn a_panic_reports_its_tasklet_message_and_line() {
    for mut dpu in on_both_chips("failures") {
        for (case, number, message) in [
            (2, 0, "a plain message"),
            (3, 42, "the number is "),
            (4, 97, "range end index 101 out of range for slice of length 100"),
            (4, u32::MAX - 1, "range start index 4294967294 out of range"),
            (5, 97, "range end index 101 out of range for slice of length 100"),
            (6, 100, "the len is 100 but the index is 100"),
            (7, 4, "the len is 4 but the index is 4"),
            (8, 3, "range end index 5 out of range for slice of length 4"),
            (9, 0, "a positive number"),
        ] {
            assert_panics(&mut dpu, case, number, message);
        }
    }
}

#[test]
fn the_dev_profile_reports_values() {
    let mut dpu = load_with("failures", Chip::V1A, Profile::Dev);
    assert_panics(&mut dpu, 3, 42, "the number is 42");
    assert_panics(&mut dpu, 6, 100, "the len is 100 but the index is 100");

    reload(&mut dpu, 11, 0);
    let long = failure(&mut dpu);
    assert!(
        long.cause.contains(&"x".repeat(256)) && !long.cause.contains(&"x".repeat(257)),
        "{long}"
    );

    reload(&mut dpu, 12, 0);
    let nested = failure(&mut dpu);
    assert!(nested.kind == FailureKind::Fault && nested.cause.contains("inner "), "{nested}");
}

#[test]
fn after_an_unfinished_launch_only_a_load_helps() {
    for mut dpu in on_both_chips("failures") {
        for (case, kind) in [
            (1, FailureKind::Deadlock),
            (13, FailureKind::Deadlock),
            (2, FailureKind::Fault),
            (10, FailureKind::Fault),
        ] {
            reload(&mut dpu, case, 0);
            assert_eq!(failure(&mut dpu).kind, kind);

            dpu.set("CASE", 0u32).unwrap();
            for _ in 0..2 {
                let again = failure(&mut dpu);
                assert!(
                    again.kind == FailureKind::Fault && again.cause.contains("load"),
                    "{again}"
                );
            }

            // The locks that the failed launch held are free again.
            reload(&mut dpu, 0, 0);
            launch(&mut dpu);
            launch(&mut dpu);
        }
    }
}

#[test]
fn recursion_stays_within_its_stack() {
    for mut dpu in on_both_chips("recursion") {
        dpu.set("DEPTH", 50u32).unwrap();
        launch(&mut dpu);
        assert_eq!(read::<u32>(&dpu, "DEPTH"), [100]);

        let [shallow, deep] = [1024u32, 64].map(|margin| {
            dpu.set("DEPTH", 1000u32).unwrap();
            dpu.set("MARGIN", margin).unwrap();
            launch(&mut dpu);
            read::<u32>(&dpu, "DEPTH")[0]
        });
        assert!(shallow > 0 && (19 * shallow / 10..=21 * shallow / 10).contains(&deep));

        dpu.set("MARGIN", 0u32).unwrap();
        dpu.set("DEPTH", 1000u32).unwrap();
        let overflow = failure(&mut dpu);
        assert!(overflow.cause.contains("stack"), "{overflow}");
    }
}
