//! Gives the loops over `a..=b` a counter. So as not to overflow, they step by the flag `i < b`, which
//! is 1 in every round that goes on.

use super::shape::{Loop, Survey};
use crate::cfg::Block;
use crate::ir::{BinaryOp, Body, Inst, Op, Operand};

pub fn step_by_one(body: &mut Body) {
    let survey = Survey::new(body);
    for header in survey.loops.headers(&survey.cfg) {
        let Some(of) = Loop::new(body, &survey, header) else { continue };
        let latch = &body.blocks[of.latch].exit;
        let Some(back) = latch.edges.iter().position(|edge| edge.target == header) else {
            continue;
        };
        let mut params = body.blocks[header].params.iter().zip(&latch.edges[back].args).enumerate();
        let Some((index, param, next, guard)) = params.find_map(|(index, (&param, &next))| {
            let flag = of.added_flag(body, param.into(), next)?;
            let mut passed =
                of.blocks.iter().filter(|&&block| survey.cfg.dominates(block, of.latch));
            Some((index, param, next, *passed.find(|&&block| of.stays_only_if(body, block, flag))?))
        }) else {
            continue;
        };

        let last_test = latch.args.first().and_then(|&condition| of.definition(body, condition));
        let last_test = last_test.filter(|test| matches!(test.op, Op::Compare(_))).cloned();
        let stepped =
            body.push(of.latch, Op::Binary(BinaryOp::Add), &[param.into(), 1.into()], of.source);
        body.blocks[of.latch].exit.edges[back].args[index] = stepped;
        if let Some(Inst { op, mut args, source, .. }) = last_test.filter(|_| guard != of.latch) {
            args.iter_mut().filter(|arg| **arg == next).for_each(|arg| *arg = stepped);
            body.blocks[of.latch].exit.args[0] = body.push(of.latch, op, &args, source);
        }
    }
}

impl Loop<'_> {
    /// The comparison whose result `next` adds to `param`.
    fn added_flag<'b>(&self, body: &'b Body, param: Operand, next: Operand) -> Option<&'b Inst> {
        let step = self.sums.of(next).minus(&self.sums.of(param));
        let (&[(flag, 1)], 0) = (&step.terms[..], step.constant) else { return None };
        self.definition(body, flag).filter(|flag| matches!(flag.op, Op::Compare(_)))
    }

    /// Whether the block leaves the loop unless that comparison holds.
    fn stays_only_if(&self, body: &Body, block: Block, flag: &Inst) -> bool {
        self.staying_comparison(body, block).is_some_and(|(_, comparison, args)| {
            flag.op == Op::Compare(comparison) && flag.args[..] == *args
        })
    }
}
