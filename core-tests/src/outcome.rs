//! How a test ends, and the counts of a run.

use std::fmt;

use crate::Test;

/// How a test ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    /// It ran, and ended as it should.
    Passed,
    /// It passed in no more instructions than an empty test: the optimisers did all its work.
    Folded,
    /// A wrong result, a fault, or an error of the linker.
    Failed,
    /// Alone in a kernel, it needs more IRAM than there is.
    TooMuchCode,
    /// Its statics, stack or heap need more WRAM than there is.
    TooMuchData,
    /// It is known to be long, and met the cycle limit.
    TooLong,
    /// Its name, or a refusal of the linker, says that it uses the unstable `f16` or `f128`.
    UnstableFloat,
    /// It needs unwinding, threads or the C library's mathematics.
    NeedsStd,
    /// Its source says `#[ignore]`.
    Ignored,
}

impl Outcome {
    const ALL: [Self; 9] = [
        Self::Passed,
        Self::Folded,
        Self::Failed,
        Self::TooMuchCode,
        Self::TooMuchData,
        Self::TooLong,
        Self::UnstableFloat,
        Self::NeedsStd,
        Self::Ignored,
    ];
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Passed => "pass",
            Self::Folded => "pass, folded to nothing",
            Self::Failed => "FAIL",
            Self::TooMuchCode => "do not fit in IRAM",
            Self::TooMuchData => "do not fit in WRAM",
            Self::TooLong => "run too long",
            Self::UnstableFloat => "need f16 or f128",
            Self::NeedsStd => "need std",
            Self::Ignored => "are ignored",
        })
    }
}

/// The end of one test.
#[derive(Clone, Debug)]
pub struct Verdict {
    /// The test's name.
    pub name: String,
    /// How it ended.
    pub outcome: Outcome,
    /// What the linker or the host said.
    pub detail: String,
}

impl Verdict {
    pub(crate) fn new(test: &Test, outcome: Outcome, detail: impl ToString) -> Self {
        Self { name: test.name.clone(), outcome, detail: detail.to_string() }
    }
}

/// The verdicts of a run, by name. It displays as the count of each outcome.
#[derive(Clone, Debug)]
pub struct Summary(pub Vec<Verdict>);

impl Summary {
    /// The tests that ended in this way.
    pub fn with(&self, outcome: Outcome) -> impl Iterator<Item = &Verdict> {
        self.0.iter().filter(move |verdict| verdict.outcome == outcome)
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for outcome in Outcome::ALL {
            writeln!(f, "{:5} {outcome}", self.with(outcome).count())?;
        }
        write!(f, "{:5} in all", self.0.len())
    }
}
