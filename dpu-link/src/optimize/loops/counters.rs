//! Chooses a loop's counters for this machine, whose addresses have wide offsets and whose
//! additions can test their result for zero.

use super::shape::{Loop, Series, Survey};
use crate::ir::{BinaryOp, Body, Comparison, Frequencies, Inst, Op, Operand};

/// An access that runs in fewer of the rounds is not worth a counter of its own.
const OFTEN: f64 = 0.45;

/// Makes every address that steps evenly a counter plus a constant, with one counter for all the
/// addresses that stay a constant apart, as those in a function's locals or in statics do.
pub fn share_pointers(body: &mut Body) {
    let survey = Survey::new(body);
    let frequencies = Frequencies::estimate(body, &survey.cfg, &survey.loops);
    for header in survey.loops.headers(&survey.cfg) {
        let Some(of) = Loop::new(body, &survey, header) else { continue };
        let mut pointers: Vec<(Operand, Series)> = of
            .counters
            .iter()
            .map(|counter| (counter.param.into(), counter.series.clone()))
            .collect();
        // The tested counter has to stay anyway.
        if let Some(test) = of.test_in(body, of.latch) {
            let tested = of.sums.of(test.tested);
            pointers.sort_by_key(|(param, _)| tested.terms.iter().all(|(term, _)| term != param));
        }
        for &block in
            of.blocks.iter().filter(|&&block| survey.loops.innermost(block) == Some(header))
        {
            for index in (0..body.blocks[block].insts.len()).rev() {
                let inst = &body.blocks[block].insts[index];
                let (Op::Load { .. } | Op::Store(..), source) = (&inst.op, inst.source) else {
                    continue;
                };
                let Some(series) = of.series(inst.args[0]).filter(|series| series.step != 0) else {
                    continue;
                };
                let is_parallel = |(_, other): &(Operand, Series)| {
                    other.step == series.step && other.start.terms == series.start.terms
                };
                if !pointers.iter().any(is_parallel)
                    && frequencies.of(block) > OFTEN * frequencies.of(header)
                {
                    pointers.push((of.add_counter(body, &series)[0], series.clone()));
                }
                let Some((pointer, other)) = pointers.iter().find(|pointer| is_parallel(pointer))
                else {
                    continue;
                };
                let (address, offset) = (
                    body.values.push(()),
                    series.start.constant.wrapping_sub(other.start.constant),
                );
                let insts = &mut body.blocks[block].insts;
                insts[index].args[0] = address.into();
                let args = [*pointer, offset.into()][..].into();
                insts.insert(
                    index,
                    Inst {
                        op: Op::Binary(BinaryOp::Add),
                        args,
                        results: [address][..].into(),
                        source,
                    },
                );
            }
        }
    }
}

/// Lets a counter that only ends its loop run to zero, where its addition can carry the jump.
pub fn count_to_zero(body: &mut Body) {
    let (survey, uses) = (Survey::new(body), body.use_counts());
    for header in survey.loops.headers(&survey.cfg) {
        let Some(of) = Loop::new(body, &survey, header) else { continue };
        let Some(test) = of.test_in(body, of.latch) else { continue };
        let exit = &body.blocks[of.latch].exit;
        let count = |operand: Operand| operand.as_value().map_or(0, |value| uses[value]);
        // Its uses are then the addition, the comparison and the way back.
        let only_counts = of.counters.iter().any(|counter| {
            let (param, next) =
                (counter.param.into(), exit.edges[test.staying].args[counter.index]);
            [param, next].contains(&test.tested) && count(param) + count(next) == 3
        });
        if test.comparison != Comparison::Ne || !only_counts || count(exit.args[0]) != 1 {
            continue;
        }
        let start = test
            .series
            .start
            .minus(&of.sums.of(test.bound))
            .offset(test.series.step.wrapping_neg());
        let [_, next] = of.add_counter(body, &Series { start, step: test.series.step });
        let comparison = if test.staying == 0 { Comparison::Ne } else { Comparison::Eq };
        body.blocks[of.latch].exit.args[0] =
            body.push(of.latch, Op::Compare(comparison), &[next, Operand::ZERO], of.source);
    }
}
