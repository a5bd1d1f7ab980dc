//! Removes the instructions and block parameters whose values nothing needs.

use cranelift_entity::SecondaryMap;

use super::flow::retain_params;
use crate::ir::{Body, Operand, Value};

pub fn remove(body: &mut Body) {
    let mut inputs = SecondaryMap::<Value, Vec<Operand>>::new();
    let mut pending = Vec::new();
    for block in body.blocks.values() {
        for inst in &block.insts {
            inst.results.iter().for_each(|&result| inputs[result] = inst.args.to_vec());
            if inst.op.has_effect() {
                pending.extend_from_slice(&inst.args);
            }
        }
        pending.extend_from_slice(&block.exit.args);
        for edge in &block.exit.edges {
            body.blocks[edge.target]
                .params
                .iter()
                .zip(&edge.args)
                .for_each(|(&param, &arg)| inputs[param].push(arg));
        }
    }

    let mut needed = SecondaryMap::<Value, bool>::new();
    while let Some(operand) = pending.pop() {
        if let Operand::Value(value) = operand {
            needed[value] = true;
            pending.append(&mut inputs[value]);
        }
    }
    for block in body.blocks.values_mut() {
        block.insts.retain(|inst| {
            inst.op.has_effect() || inst.results.iter().any(|&result| needed[result])
        });
    }
    retain_params(body, |param| needed[param]);
}
