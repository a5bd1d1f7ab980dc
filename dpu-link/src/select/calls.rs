//! Arguments, results and inline assembly.

use std::rc::Rc;

use dpu_isa::{Constant, Size, Source};

use super::Selector;
use crate::convention::{REGISTER_WORDS, reg};
use crate::inline_asm::{InlineAsm, Input};
use crate::ir::{Inst, Op, Operand, Sharing, Value};
use crate::machine::{MachineOp, Src, VReg};

/// The base for a table with a word per tasklet.
const PER_TASKLET: Src = Src::Fixed(Source::Constant(Constant::Id4));

fn word_registers(count: usize) -> Vec<VReg> {
    (0..count.min(REGISTER_WORDS)).map(|number| reg(number).into()).collect()
}

impl Selector<'_> {
    pub(super) fn enter(&mut self, params: &[Value]) {
        let params: Vec<_> = params.iter().map(|&param| self.register_of(param)).collect();
        self.push(MachineOp::Enter, &word_registers(params.len()), &[]);
        self.receive(&params);
    }

    fn receive(&mut self, words: &[VReg]) {
        self.copy_out(words, &word_registers(words.len()));
        for (index, &word) in words.iter().enumerate().skip(REGISTER_WORDS) {
            let offset = self.around.system.overflow_word(index) as i32;
            self.push(
                MachineOp::Load {
                    size: Size::Word,
                    signed: false,
                    offset,
                    sharing: Sharing::Plain,
                },
                &[word],
                &[PER_TASKLET],
            );
        }
    }

    /// Puts words where the other side of a call looks for them, and returns the registers used.
    pub(super) fn send(&mut self, words: &[Operand]) -> Vec<Src> {
        for (index, &word) in words.iter().enumerate().skip(REGISTER_WORDS) {
            let (value, offset) =
                (self.register(word), self.around.system.overflow_word(index) as i32);
            self.push(
                MachineOp::Store { size: Size::Word, offset, sharing: Sharing::Plain },
                &[],
                &[PER_TASKLET, value],
            );
        }
        let registers = word_registers(words.len());
        let mut copies: Vec<_> =
            registers.iter().zip(words).map(|(&to, &word)| (to, self.anywhere(word))).collect();
        // Constants last: until then, their registers are free for the values that are copied.
        copies.sort_by_key(|(_, from)| from.as_reg().is_none());
        copies.into_iter().for_each(|(to, from)| self.copy(to, from));
        registers.into_iter().map(Src::Reg).collect()
    }

    pub(super) fn call(&mut self, inst: &Inst, results: &[VReg]) {
        let (callee, address, args) = match inst.op {
            Op::Call(callee) => (Some(callee), None, &inst.args[..]),
            _ => (None, Some(self.register(inst.args[0])), &inst.args[1..]),
        };
        let mut uses = self.send(args);
        uses.extend(address);
        let callees = (self.around.callees)(inst);
        let op =
            MachineOp::Call { callee, clobbers: callees.clobbers, recursive: callees.recursive };
        self.push(op, &word_registers(results.len()), &uses);
        self.receive(results);
    }

    pub(super) fn inline_asm(&mut self, asm: &Rc<InlineAsm>, results: &[VReg], args: &[Operand]) {
        let outputs: Vec<_> = results.iter().map(|_| self.function.new_temporary()).collect();
        let source = |(&input, &arg): (&Input, &Operand)| match input {
            Input::Register => self.register(arg),
            Input::Symbol => self.anywhere(arg),
            Input::Tied(output) => {
                let value = self.anywhere(arg);
                self.copy(outputs[output], value);
                Src::Reg(outputs[output])
            }
        };
        let uses: Vec<_> = asm.inputs.iter().zip(args).map(source).collect();
        self.push(MachineOp::Asm(asm.clone()), &outputs, &uses);
        self.copy_out(results, &outputs);
    }
}
