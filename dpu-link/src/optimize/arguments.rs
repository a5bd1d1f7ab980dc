//! Tells each function what all its callers know of the bits of their arguments, such as that a
//! pointer is aligned.

use cranelift_entity::SecondaryMap;

use crate::call_graph::CallGraph;
use crate::ir::{Bits, FuncId, KnownBits, Op, Program};

pub fn propagate(program: &mut Program, graph: &CallGraph) {
    let mut passed = SecondaryMap::<FuncId, Option<Vec<Bits>>>::new();
    for component in graph.components.iter().rev() {
        for &id in component {
            let Some(body) = program.functions[id].body_mut() else { continue };
            if !graph.is_recursive(component) && !graph.address_taken.contains(&id) {
                let passed = passed[id].iter().flatten();
                body.arguments
                    .iter_mut()
                    .zip(passed)
                    .for_each(|(own, &passed)| *own = own.and(passed));
            }
            let known = KnownBits::analyze(body, &body.cfg());
            for inst in body.insts() {
                let Op::Call(callee) = inst.op else { continue };
                let here = inst.args.iter().map(|&arg| known.of(arg));
                passed[callee] = Some(match &passed[callee] {
                    Some(before) => here.zip(before).map(|(a, &b)| a.either(b)).collect(),
                    None => here.collect(),
                });
            }
        }
    }
}
