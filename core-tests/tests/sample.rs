//! A sample of `core`'s tests that is quick enough for every change.

use core_tests::{Configuration, Outcome, Runner};
use dpu_build::Chip;

/// Nothing fails, and the DPU does the work of at least `passes` tests.
fn check(configuration: Configuration, prefixes: &[&str], passes: usize) {
    let summary = Runner::new(configuration).unwrap().run(prefixes, &|_| {}).unwrap();
    let failures = summary.with(Outcome::Failed);
    let failures: Vec<_> = failures.map(|test| format!("{}: {}", test.name, test.detail)).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(summary.with(Outcome::Passed).count() >= passes, "{summary}");
}

#[test]
fn with_opaque_constants_on_v1a() {
    let configuration = Configuration { chip: Chip::V1A, has_checks: false, is_opaque: true };
    check(configuration, &["num::i64::", "array::", "pattern::", "iter::range::"], 95);
}

#[test]
fn as_written_with_checks_on_v1b() {
    let configuration = Configuration { chip: Chip::V1B, has_checks: true, is_opaque: false };
    check(configuration, &["any::", "cell::", "str_lossy::"], 10);
}
