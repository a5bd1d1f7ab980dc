//! Chooses a loop's counters for this machine, whose addresses have wide offsets and whose
//! additions can test their result for zero.

use cranelift_entity::SecondaryMap;

use super::shape::{Counter, Loop, Series, Survey};
use crate::ir::{BinaryOp, Body, Comparison, Frequencies, Op, Operand};

/// An access that runs in fewer of the rounds is not worth a counter of its own.
const OFTEN: f64 = 0.45;

/// Keeps one of the counters that stay a constant apart, in the loops around others. There a
/// register is worth more than an addition.
pub fn merge_outer_counters(body: &mut Body) {
    let (survey, mut replacements) = (Survey::new(body), SecondaryMap::new());
    for header in survey.loops.headers(&survey.cfg) {
        let is_outer = |of: &Loop<'_>| {
            of.blocks.iter().any(|&block| survey.loops.innermost(block) != Some(header))
        };
        let Some(of) = Loop::new(body, &survey, header).filter(is_outer) else { continue };
        for (index, counter) in of.counters.iter().enumerate() {
            let twin = |other: &Counter| Some((other.param, counter.series.above(&other.series)?));
            if let Some((twin, offset)) = of.counters[..index].iter().find_map(twin) {
                let sum = body.insert(
                    (header, 0),
                    Op::Binary(BinaryOp::Add),
                    &[twin.into(), offset.into()],
                    of.source,
                );
                replacements[counter.param] = Some(sum);
            }
        }
    }
    body.substitute(&replacements);
}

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
                let parallel = |(pointer, other): &(Operand, Series)| {
                    Some([*pointer, series.above(other)?.into()])
                };
                let args = match pointers.iter().find_map(parallel) {
                    Some(args) => args,
                    None if frequencies.of(block) > OFTEN * frequencies.of(header) => {
                        let [pointer, _] = of.add_counter(body, &series);
                        pointers.push((pointer, series));
                        [pointer, Operand::ZERO]
                    }
                    None => continue,
                };
                let address = body.insert((block, index), Op::Binary(BinaryOp::Add), &args, source);
                body.blocks[block].insts[index + 1].args[0] = address;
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
