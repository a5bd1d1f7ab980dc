//! A kernel of a few tests: its source, and the verdict on each launch.

use std::fmt::Write;

use anyhow::Result;
use dpu_host::{DpuSet, Error, FailureKind, Program};

use crate::{Outcome, Test, Verdict};

/// About a hundred million instructions of one tasklet.
const CYCLE_LIMIT: u64 = 1_100_000_000;

/// Parts of the names of tests that may meet the limit. For any other, that is a failure.
const LONG_TESTS: &[&str] = &[
    "slice::brute_force_rotate_test_0",
    "::test_lots_of_isqrt",
    "num::u128::test_lots_of_extract_deposit",
    "num::flt2dec::random::",
    "::exact_sanity_test",
];

/// Panics of `device/std` that say nothing of the compiler.
const EXCUSES: [(&str, Outcome); 2] =
    [("the test needs std", Outcome::NeedsStd), ("the test's heap is full", Outcome::TooMuchData)];

/// The kernel's entry 0 is an empty test, and `tests` follow.
pub fn source(tests: &[Test]) -> String {
    let (mut declarations, mut entries) = (String::new(), String::new());
    for (index, Test { symbol, .. }) in tests.iter().enumerate() {
        let _ = writeln!(declarations, "#[link_name = {symbol:?}] safe fn test{index}();");
        let _ = write!(entries, ", test{index}");
    }
    format!(
        r#"#![no_main]
        extern crate coretests;
        unsafe extern "Rust" {{ {declarations} }}
        #[unsafe(no_mangle)]
        extern "C" fn __dpu_main() {{ std::run(&[|| () {entries}]) }}"#
    )
}

/// Launches the kernel of `tests` once for each, on a fresh DPU.
pub fn run(elf: &[u8], tests: &[Test]) -> Result<Vec<Verdict>> {
    let program = Program::from_bytes(elf)?;
    let empty = launch(&program, 0)?.instructions;
    let verdict = |(test, entry)| Ok(judge(test, &launch(&program, entry)?, empty));
    tests.iter().zip(1..).map(verdict).collect()
}

struct Launch {
    instructions: u64,
    has_returned: bool,
    failure: Option<dpu_host::Failure>,
}

fn launch(program: &Program, entry: u32) -> Result<Launch> {
    let mut dpu = DpuSet::new(program, 1)?;
    dpu.set_cycle_limit(CYCLE_LIMIT);
    dpu.set("TEST", entry)?;
    let (report, failure) = match dpu.launch() {
        Ok(report) => (report, None),
        Err(Error::Launch(mut error)) => (error.report.clone(), error.failures.pop()),
        Err(error) => return Err(error.into()),
    };
    let has_returned = dpu.get::<u32>(0, "RETURNED")? == 1;
    Ok(Launch { instructions: report.instructions(), has_returned, failure })
}

fn judge(test: &Test, launch: &Launch, instructions_of_empty_test: u64) -> Verdict {
    let is_folded = launch.instructions <= instructions_of_empty_test;
    let pass = if is_folded { Outcome::Folded } else { Outcome::Passed };
    let Some(failure) = &launch.failure else {
        return match (&test.expected_panic, launch.has_returned) {
            (None, true) => {
                Verdict::new(test, pass, format!("{} instructions", launch.instructions))
            }
            (Some(_), true) => Verdict::new(test, Outcome::Failed, "it did not panic"),
            (_, false) => Verdict::new(test, Outcome::Failed, "it stopped without returning"),
        };
    };
    let panic = failure.cause.strip_prefix("panicked at ").and_then(|rest| rest.split_once(": "));
    let outcome = match panic {
        Some((_, message)) => match EXCUSES.iter().find(|(text, _)| *text == message) {
            Some(&(_, outcome)) => outcome,
            None if test.expected_panic.as_ref().is_some_and(|text| shows(message, text)) => pass,
            None => Outcome::Failed,
        },
        None if failure.kind == FailureKind::Timeout
            && LONG_TESTS.iter().any(|part| test.name.contains(part)) =>
        {
            Outcome::TooLong
        }
        None => Outcome::Failed,
    };
    Verdict::new(test, outcome, failure)
}

/// Whether `message` says `expected`. The device keeps no values, so a placeholder in the message
/// may stand for a number, or for the end of the expected text.
fn shows(message: &str, expected: &str) -> bool {
    let words = expected.split(' ');
    let words = words.map(|word| if word.parse::<u64>().is_ok() { "{}" } else { word });
    let before_values = message.split_once('{').map(|(text, _)| text);
    message.contains(expected)
        || message.contains(&words.collect::<Vec<_>>().join(" "))
        || before_values.is_some_and(|text| !text.is_empty() && expected.starts_with(text))
}

#[cfg(test)]
mod tests {
    use super::shows;

    #[test]
    fn an_expected_message_must_agree_except_for_values() {
        assert!(shows("attempt to divide by zero", ""));
        assert!(shows("the index {} is past {}", "index 20 is past"));
        assert!(shows("expected an error: {:?}", "expected an error: \"fine\""));
        assert!(!shows("the index {} is past {}", "index 20 is odd"));
        assert!(!shows("the index 3 is past 2", "index 20 is past"));
        assert!(!shows("{}", "anything"));
    }
}
