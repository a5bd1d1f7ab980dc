//! The tests by which a loop ends, where it can be known beforehand how long they pass.

use super::shape::{Loop, Series};
use crate::cfg::Block;
use crate::ir::{Body, Comparison, ExitKind, KnownBits, Op, Operand};
use crate::optimize::sums::Sum;

/// Larger steps could overflow when a loop is unrolled.
const LARGEST_STEP: u32 = 1 << 20;

/// A branch that stays in the loop while `tested` compares so with `bound`.
pub struct Test {
    pub block: Block,
    /// The index of the edge that stays.
    pub staying: usize,
    pub comparison: Comparison,
    pub tested: Operand,
    pub series: Series,
    pub bound: Operand,
    /// The size of the series' step.
    pub stride: u32,
    /// If the test passes in round 0, it passes in every round `n` with `n * stride <= slack`.
    pub slack: Sum,
}

impl Loop<'_> {
    /// If the block leaves the loop unless a comparison holds: the index of the edge that stays, that
    /// comparison, and its arguments.
    pub fn staying_comparison<'b>(
        &self,
        body: &'b Body,
        block: Block,
    ) -> Option<(usize, Comparison, &'b [Operand])> {
        let exit = Some(&body.blocks[block].exit).filter(|exit| exit.kind == ExitKind::Branch)?;
        let staying = match [0, 1].map(|edge| self.blocks.contains(&exit.edges[edge].target)) {
            [true, false] => 0,
            [false, true] => 1,
            _ => return None,
        };
        let inst = self.definition(body, exit.args[0])?;
        let Op::Compare(comparison) = inst.op else { return None };
        Some((staying, if staying == 0 { comparison } else { comparison.negated() }, &inst.args))
    }

    pub fn test_in(&self, body: &Body, block: Block) -> Option<Test> {
        let (staying, comparison, args) = self.staying_comparison(body, block)?;
        let (comparison, tested, bound) = match *args {
            [a, b] if !self.defines(b) => (comparison, a, b),
            [a, b] if !self.defines(a) => (comparison.mirrored(), b, a),
            _ => return None,
        };
        let series = self.series(tested)?;
        let (rises, stride) = (series.step as i32 > 0, (series.step as i32).unsigned_abs());
        let (start, end) = (series.start.clone(), self.sums.of(bound));
        let distance = if rises { end.minus(&start) } else { start.clone().minus(&end) };
        use Comparison::*;
        let slack = match (comparison, rises) {
            _ if !(1..=LARGEST_STEP).contains(&stride) => return None,
            (Ne, _) | (Ltu | Lts, true) | (Gtu | Gts, false) => distance.offset(u32::MAX),
            (Leu | Les, true) | (Geu | Ges, false) => distance,
            // An index that falls passes its bounds check until it wraps.
            (Ltu | Leu, false) => start,
            _ => return None,
        };
        Some(Test { block, staying, comparison, tested, series, bound, stride, slack })
    }

    /// The test at the latch, and the others whose strides differ from its by a power of two.
    pub fn tests(&self, body: &Body) -> Option<(Test, Vec<Test>)> {
        let last = self.test_in(body, self.latch)?;
        let odd_part = |test: &Test| test.stride >> test.stride.trailing_zeros();
        let others = self.blocks.iter().filter(|&&block| block != self.latch);
        let others = others.filter_map(|&block| self.test_in(body, block));
        let others = others.filter(|test| odd_part(test) == odd_part(&last)).collect();
        Some((last, others))
    }
}

impl Test {
    /// At most `stride` times the rounds that certainly run if this is the only test, at the latch.
    pub fn span(&self) -> Sum {
        self.slack.clone().offset(1 + self.stride)
    }

    /// Whether this test, at the latch, passes until a multiple of `rounds` have run.
    pub fn ends_after_multiple(&self, rounds: u32, known: &KnownBits) -> bool {
        let (span, unit) = (self.span(), rounds * self.stride);
        self.comparison == Comparison::Ne
            && match span.as_const() {
                Some(span) => span != 0 && span % unit == 0,
                None => unit.is_power_of_two() && span.trailing_zeros(known) >= unit.ilog2(),
            }
    }
}
