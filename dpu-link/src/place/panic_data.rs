//! Finds the constants that only panics read. The host reads them from the file instead of WRAM.

use cranelift_entity::{EntitySet, SecondaryMap};

use crate::call_graph::CallGraph;
use crate::cfg::Block;
use crate::ir::{Body, DataId, ExitKind, FuncId, Op, Operand, Program, Space, Value};

/// The values and statics that may be used for something other than a panic report.
#[derive(Default)]
struct Needs {
    values: SecondaryMap<FuncId, EntitySet<Value>>,
    data: EntitySet<DataId>,
    changed: bool,
}

pub fn set_aside(program: &mut Program, graph: &CallGraph) {
    let mut needs = Needs { changed: true, ..Needs::default() };
    while std::mem::take(&mut needs.changed) {
        for &id in graph.functions.iter().rev() {
            if let Some(body) = program.functions[id].body() {
                needs.scan(program, id, body);
            }
        }
        for &id in &graph.data {
            if program.data[id].space != Space::Constant || needs.data.contains(id) {
                program.data[id].pointers.iter().for_each(|&(_, target)| needs.add_data(target));
            }
        }
    }
    for &id in graph.data.iter().filter(|&&id| !needs.data.contains(id)) {
        if program.data[id].space == Space::Constant {
            program.data[id].space = Space::PanicData;
        }
    }
}

impl Needs {
    fn add_data(&mut self, operand: Operand) {
        if let Operand::Data { id, .. } = operand {
            self.changed |= self.data.insert(id);
        }
    }

    fn add(&mut self, function: FuncId, operand: Operand) {
        self.add_data(operand);
        if let Operand::Value(value) = operand {
            self.changed |= self.values[function].insert(value);
        }
    }

    /// What is only passed on, to a parameter or a select, is needed if that is.
    fn scan(&mut self, program: &Program, id: FuncId, body: &Body) {
        for block in body.blocks.values().rev() {
            if !matches!(block.exit.kind, ExitKind::Panic(_)) {
                block.exit.args.iter().for_each(|&arg| self.add(id, arg));
            }
            for edge in &block.exit.edges {
                self.pass_on(id, &edge.args, id, &body.blocks[edge.target].params);
            }
            for inst in block.insts.iter().rev() {
                match inst.op {
                    Op::Call(callee)
                        if let Some(callee_body) = program.functions[callee].body() =>
                    {
                        self.pass_on(
                            id,
                            &inst.args,
                            callee,
                            &callee_body.blocks[Block::ENTRY].params,
                        );
                    }
                    Op::Select => {
                        self.add(id, inst.args[0]);
                        self.pass_on(id, &inst.args[1..], id, &[inst.results[0]; 2]);
                    }
                    _ => inst.args.iter().for_each(|&arg| self.add(id, arg)),
                }
            }
        }
    }

    fn pass_on(&mut self, sender: FuncId, args: &[Operand], receiver: FuncId, params: &[Value]) {
        for (&arg, &param) in args.iter().zip(params) {
            if self.values[receiver].contains(param) {
                self.add(sender, arg);
            }
        }
    }
}
