//! Switches, as jump tables where the cases are dense and as trees of comparisons elsewhere.

use std::ops::RangeInclusive;

use itertools::Itertools;

use super::{Int, Legalizer};
use crate::ir::{BinaryOp, Comparison, Edge, ExitKind, Operand};

/// Up to this many tests in a row are as quick as a tree.
const MAX_CHAIN: usize = 3;
const MIN_TABLE: usize = 5;

/// Neighbouring values that go the same way.
struct Run {
    first: u32,
    last: u32,
    edge: Edge,
}

impl Legalizer<'_> {
    /// Ends the current block. Without a default, `x` is one of the cases.
    pub fn switch(&mut self, x: &Int, cases: Vec<(Int, Edge)>, default: Option<Edge>) {
        let exhaustive = default.is_none();
        let Some(default) = default.or_else(|| Some(cases.last()?.1.clone())) else {
            return;
        };
        if x.words.len() == 1 {
            return self.switch_on_word(x, cases, &default, exhaustive);
        }
        // The words above the lowest pick a group of cases.
        let high = self.extract(x, 32, x.bits - 32);
        let key = |(value, _): &(Int, Edge)| -> Vec<_> {
            value.words[1..].iter().map(|word| word.as_const()).collect()
        };
        for (_, group) in &cases.into_iter().sorted_by_key(key).chunk_by(key) {
            let group: Vec<_> = group.collect();
            let wanted = self.extract(&group[0].0, 32, x.bits - 32);
            let (differs, others) =
                (self.compare(Comparison::Ne, &high, &wanted), self.b.new_block());
            self.leave_if(differs, Edge::to(others));
            self.switch_on_word(x, group, &default, exhaustive);
            self.b.block = others;
        }
        if !exhaustive {
            self.b.exit(ExitKind::Jump, &[], vec![default]);
        }
    }

    /// Looks at the lowest word only.
    fn switch_on_word(
        &mut self,
        x: &Int,
        cases: Vec<(Int, Edge)>,
        default: &Edge,
        exhaustive: bool,
    ) {
        let single = |(value, edge): (Int, Edge)| {
            value.low().as_const().map(|first| Run { first, last: first, edge })
        };
        let join = |a: Run, b: Run| {
            let adjacent = exhaustive || a.last + 1 == b.first;
            if adjacent && a.edge == b.edge { Ok(Run { last: b.last, ..a }) } else { Err((a, b)) }
        };
        let runs: Vec<_> = cases
            .into_iter()
            .filter_map(single)
            .sorted_by_key(|run| run.first)
            .coalesce(join)
            .collect();
        let possible = match &runs[..] {
            [first, .., last] if exhaustive => first.first..=last.last,
            _ => 0..=self.b.bits(x.low()).max(),
        };
        let runs: Vec<_> = runs.into_iter().filter(|run| run.first <= *possible.end()).collect();
        self.decide(x.low(), &runs, possible, default);
    }

    /// Takes `edge` if the condition holds, and else goes on in a new block.
    fn leave_if(&mut self, condition: Operand, edge: Edge) {
        let rest = self.b.new_block();
        self.b.exit(ExitKind::Branch, &[condition], vec![edge, Edge::to(rest)]);
        self.b.block = rest;
    }

    fn decide(
        &mut self,
        x: Operand,
        runs: &[Run],
        mut possible: RangeInclusive<u32>,
        default: &Edge,
    ) {
        if runs.len() <= MAX_CHAIN {
            for run in runs {
                let inside = self.is_within(x, run.first..=run.last, &possible);
                self.leave_if(inside, run.edge.clone());
                if run.first == *possible.start() {
                    possible = run.last.saturating_add(1)..=*possible.end();
                }
            }
            return self.b.exit(ExitKind::Jump, &[], vec![default.clone()]);
        }

        let span = runs[0].first..=runs[runs.len() - 1].last;
        if runs.len() >= MIN_TABLE && u64::from(span.end() - span.start()) < 2 * runs.len() as u64 {
            let inside = self.is_within(x, span.clone(), &possible);
            let outside = self.b.binary(BinaryOp::Xor, inside, 1);
            self.leave_if(outside, default.clone());
            let mut edges = vec![default.clone(); span.clone().count()];
            for run in runs {
                edges[(run.first - span.start()) as usize..=(run.last - span.start()) as usize]
                    .fill(run.edge.clone());
            }
            let index = self.b.binary(BinaryOp::Sub, x, *span.start());
            return self.b.exit(ExitKind::Table, &[index], edges);
        }

        let (lower, upper) = runs.split_at(runs.len() / 2);
        let (pivot, lower_block) = (upper[0].first, self.b.new_block());
        let below = self.b.compare(Comparison::Ltu, x, pivot);
        self.leave_if(below, Edge::to(lower_block));
        self.decide(x, upper, pivot..=*possible.end(), default);
        self.b.block = lower_block;
        self.decide(x, lower, *possible.start()..=pivot - 1, default);
    }

    fn is_within(
        &mut self,
        x: Operand,
        range: RangeInclusive<u32>,
        possible: &RangeInclusive<u32>,
    ) -> Operand {
        let (first, last) = range.into_inner();
        match (first <= *possible.start(), last >= *possible.end()) {
            (true, true) => Operand::Const(1),
            _ if first == last => self.b.compare(Comparison::Eq, x, first),
            (true, false) => self.b.compare(Comparison::Leu, x, last),
            (false, true) => self.b.compare(Comparison::Geu, x, first),
            (false, false) => {
                let offset = self.b.binary(BinaryOp::Sub, x, first);
                self.b.compare(Comparison::Leu, offset, last - first)
            }
        }
    }
}
