//! Shrinks a failing case by deleting lines and blocks.

use std::ops::Range;

use anyhow::Result;

use crate::{Case, Failure, Runner};

/// The smallest case found that fails as this one does.
pub fn reduce(mut failure: Failure) -> Result<Failure> {
    let runner = Runner::new(&[failure.configuration.clone()], usize::MAX)?;
    shrink(failure.case.source.clone(), |source| {
        // An error means that the candidate is no longer a valid program.
        let summary = runner.run(&[Case { source: source.to_owned(), ..failure.case.clone() }]);
        let found = summary.ok().and_then(|mut summary| summary.failures.pop());
        found
            .filter(|found| found.symptom == failure.symptom)
            .map(|found| failure = found)
            .is_some()
    });
    Ok(failure)
}

fn shrink(source: String, mut still_fails: impl FnMut(&str) -> bool) -> String {
    let mut smallest = source;
    loop {
        let before = smallest.len();
        // Backwards, so that uses go before their definitions.
        let mut end = smallest.lines().count();
        while end > 0 {
            let lines: Vec<_> = smallest.lines().collect();
            let deleted = statement_before(&lines, end);
            let kept = lines[..deleted.start].iter().chain(&lines[deleted.end..]);
            let candidate: String = kept.flat_map(|line| [line, "\n"]).collect();
            if still_fails(&candidate) {
                (smallest, end) = (candidate, deleted.start);
            } else {
                end -= 1;
            }
        }
        if smallest.len() == before {
            return smallest;
        }
    }
}

/// The line before `end`, or the whole block if that line closes one.
fn statement_before(lines: &[&str], end: usize) -> Range<usize> {
    let mut open = 0;
    let start = (0..end).rev().find(|&index| {
        open += lines[index].matches('}').count() as isize;
        open -= lines[index].matches('{').count() as isize;
        open <= 0
    });
    start.unwrap_or(0)..end
}

#[cfg(test)]
mod tests {
    #[test]
    fn keeps_only_what_the_failure_needs() {
        let source = "a\nif {\nb\n} else {\nc\n}\nfor {\nbug\nd\n}\n".to_owned();
        let fails = |s: &str| s.contains("bug") && s.matches('{').count() == s.matches('}').count();
        assert_eq!(super::shrink(source, fails), "for {\nbug\n}\n");
    }
}
