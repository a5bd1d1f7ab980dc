//! Checks the rules of the SSA form, so that a pass that breaks one fails instead of miscompiling.

use cranelift_entity::SecondaryMap;
use dpu_isa::Size;

use super::{Body, Exit, ExitKind, Inst, Op, Operand, Signature, Value};
use crate::cfg::Block;

/// Returns the first broken rule. Unreachable blocks are not looked at.
pub fn verify(body: &Body, signature: Signature) -> Result<(), String> {
    let cfg = body.cfg();
    if !cfg.predecessors[Block::ENTRY].is_empty() {
        return Err("an edge leads to the entry block".into());
    }
    if body.blocks[Block::ENTRY].params.len() != signature.params {
        return Err("the entry block's parameters are not those of the signature".into());
    }

    // Dominators come first in this order, so a valid use finds its definition recorded.
    let mut homes = SecondaryMap::<Value, Option<Block>>::new();
    for &block in &cfg.order {
        let data = &body.blocks[block];
        let define = |homes: &mut SecondaryMap<_, Option<_>>, values: &[Value]| match values
            .iter()
            .find(|&&value| homes[value].replace(block).is_some())
        {
            Some(value) => Err(format!("{value} is defined twice")),
            None => Ok(()),
        };
        let check_use = |homes: &SecondaryMap<_, Option<_>>, operand| match operand {
            Operand::Value(value)
                if !homes[value].is_some_and(|home| cfg.dominates(home, block)) =>
            {
                Err(format!("{value} is used in {block}, where its definition may not have run"))
            }
            _ => Ok(()),
        };
        define(&mut homes, &data.params)?;
        for inst in &data.insts {
            inst.args.iter().try_for_each(|&arg| check_use(&homes, arg))?;
            define(&mut homes, &inst.results)?;
            if !has_right_shape(inst) {
                return Err(format!("`{inst}` has the wrong number of arguments or results"));
            }
        }
        data.exit.operands().try_for_each(|operand| check_use(&homes, operand))?;
        if !exit_has_right_shape(body, &data.exit, signature) {
            return Err(format!("`{}` has the wrong number of arguments or edges", data.exit));
        }
    }
    Ok(())
}

fn has_right_shape(inst: &Inst) -> bool {
    let count = inst.args.len();
    let arguments_fit = match &inst.op {
        Op::Unary(_) | Op::Load { .. } | Op::Acquire | Op::Release | Op::LockBit => count == 1,
        Op::Select | Op::Step { .. } | Op::Store(Size::Double, _) => count == 3,
        Op::Binary(_) | Op::MulWide | Op::DivRem { .. } | Op::Store(..) | Op::Dma { .. } => {
            count == 2
        }
        Op::Compare(_) | Op::AddWide | Op::SubWide => count == 2 || count == 4,
        Op::Asm(asm) => count == asm.inputs.len(),
        Op::CallIndirect => count > 0,
        Op::Call(_) => true,
    };
    arguments_fit && inst.op.result_count(count).is_none_or(|results| results == inst.results.len())
}

fn exit_has_right_shape(body: &Body, exit: &Exit, signature: Signature) -> bool {
    let counts = (exit.args.len(), exit.edges.len());
    let fits = match exit.kind {
        ExitKind::Jump => counts == (0, 1),
        ExitKind::Branch => counts == (1, 2),
        ExitKind::Table => matches!(counts, (1, 1..)),
        ExitKind::Return => counts == (signature.results, 0),
        ExitKind::Panic(_) => matches!(counts, (1.., 0)),
        ExitKind::Trap | ExitKind::Unreachable => counts == (0, 0),
    };
    fits && exit.edges.iter().all(|edge| edge.args.len() == body.blocks[edge.target].params.len())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::{BinaryOp, Bits, Builder, Edge};

    const UNARY: Signature = Signature { params: 1, results: 1 };

    /// `x + 1` on one side of a diamond; the join returns what `returned` picks of `x` and that.
    fn diamond(returned: fn(Operand, Operand) -> Operand) -> Body {
        let mut builder = Builder::new(1);
        let (side, join) = (builder.new_block(), builder.new_block());
        let x = builder.new_param(Block::ENTRY, Bits::default());
        builder.exit(ExitKind::Branch, &[x], vec![Edge::to(side), Edge::to(join)]);
        builder.block = side;
        let sum = builder.binary(BinaryOp::Add, x, 1);
        builder.exit(ExitKind::Jump, &[], vec![Edge::to(join)]);
        builder.block = join;
        builder.exit(ExitKind::Return, &[returned(x, sum)], vec![]);
        builder.body
    }

    #[test]
    fn a_valid_function_passes_and_prints() {
        let body = diamond(|x, _| x);
        assert_eq!(verify(&body, UNARY), Ok(()));
        let text = "b0(v0):\n    branch v0, b1(), b2()\nb1():\n    v1 = add v0, 1\n    jump b2()\nb2():\n    return v0\n";
        assert_eq!(body.to_string(), text);
    }

    #[test]
    fn a_use_must_be_dominated() {
        let problem = verify(&diamond(|_, sum| sum), UNARY).unwrap_err();
        assert_eq!(problem, "v1 is used in b2, where its definition may not have run");
    }

    #[test]
    fn an_edge_must_fill_the_parameters() {
        let mut body = diamond(|x, _| x);
        body.blocks[Block::ENTRY].exit.edges[1].args.push(Operand::ZERO);
        assert!(verify(&body, UNARY).unwrap_err().contains("wrong number of arguments"));
    }
}
