//! The quick run of both suites, and a check that they can fail at all.

use std::path::Path;

use compiler_tests::{Case, Configuration, Runner, Summary, Symptom, catalogue, random};

const MAX_FAILURES: usize = 10;

fn run(configurations: &[Configuration], cases: &[Case]) -> Summary {
    Runner::new(configurations, MAX_FAILURES).unwrap().run(cases).unwrap()
}

fn assert_no_failures(summary: &Summary) {
    let out = Path::new(env!("CARGO_TARGET_TMPDIR")).join("compiler-failures");
    for failure in &summary.failures {
        println!("{failure}\n    saved as {}", failure.save(&out).unwrap().display());
    }
    assert!(summary.failures.is_empty(), "the DPU disagrees with this machine: see above");
}

#[test]
fn cases_agree_with_native_code() {
    let cases = catalogue::load(&catalogue::directory()).unwrap();
    let summary = run(&Configuration::QUICK, &cases);
    assert_no_failures(&summary);
    assert_eq!(summary.too_large, [""; 0]);
    assert_eq!(summary.passed, cases.len() * Configuration::QUICK.len());
}

#[test]
fn random_programs_agree_with_native_code() {
    let programs: Vec<_> =
        (0..48).flat_map(|seed| [random::program(seed), random::loops(seed)]).collect();
    let summary = run(&Configuration::QUICK, &programs);
    assert_no_failures(&summary);
    assert!(summary.too_large.len() * 20 <= summary.passed, "{:?}", summary.too_large);
}

#[test]
fn a_disagreement_names_its_case_and_inputs() {
    let source = r#"
pub fn agrees(a: u8) -> u8 { a }
pub fn differs(a: u8) -> bool { cfg!(target_os = "dpurte") && a == 0x5a }
pub fn panics(a: u8) -> u8 { assert!(!cfg!(target_os = "dpurte") || a != 0x33); a }
"#;
    let summary = run(&Configuration::QUICK[..1], &Case::all_in("planted", source).unwrap());
    assert_eq!(summary.passed, 1);
    let found: Vec<_> = (summary.failures.iter())
        .map(|failure| (failure.case.name.as_str(), failure.symptom, failure.detail.lines().next()))
        .collect();
    let expected = [
        ("planted/differs", Symptom::WrongResult, Some("inputs  0x5a")),
        ("planted/panics", Symptom::Stopped, Some("inputs  0x33")),
    ];
    assert_eq!(found, expected);
}
