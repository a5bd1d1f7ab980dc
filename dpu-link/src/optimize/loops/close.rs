//! Makes a loop pass its values on as arguments, so that a copy of it can pass its own.

use std::collections::{BTreeMap, BTreeSet};

use super::shape::Loop;
use crate::cfg::{Block, Cfg};
use crate::ir::{Body, Operand, Value};

/// Every block outside the loop in which one of its values is alive gets a parameter for it.
/// Tidying removes those that receive only one value.
pub fn close(body: &mut Body, cfg: &Cfg, of: &Loop<'_>) {
    let is_outside = |block: &Block| !of.blocks.contains(block);
    let mut users = BTreeMap::<Value, Vec<Block>>::new();
    for &block in cfg.order.iter().filter(|block| is_outside(block)) {
        let escaping = body.blocks[block].operands().filter(|&operand| of.defines(operand));
        escaping
            .filter_map(Operand::as_value)
            .for_each(|value| users.entry(value).or_default().push(block));
    }

    for (value, mut pending) in users {
        let mut params = BTreeMap::new();
        while let Some(block) = pending.pop() {
            params.entry(block).or_insert_with(|| {
                pending.extend(cfg.predecessors[block].iter().filter(|block| is_outside(block)));
                body.values.push(())
            });
        }
        let senders: BTreeSet<_> =
            params.keys().flat_map(|&block| &cfg.predecessors[block]).collect();
        for &sender in senders {
            let edges = body.blocks[sender].exit.edges.iter_mut();
            edges
                .filter(|edge| params.contains_key(&edge.target))
                .for_each(|edge| edge.args.push(value.into()));
        }
        for (block, param) in params {
            let data = &mut body.blocks[block];
            data.params.push(param);
            data.operands_mut()
                .filter(|operand| **operand == value.into())
                .for_each(|operand| *operand = param.into());
        }
    }
}
