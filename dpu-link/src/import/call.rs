//! Calls: of functions, of inline assembly, and of the functions that stand for instructions.

use std::rc::Rc;

use dpu_isa::{DmaOp, StepOp};

use super::{Importer, Scalars, types};
use crate::bitcode::panic_kind;
use crate::inline_asm::InlineAsm;
use crate::ir::{BinaryOp, ExitKind, Op, Operand, Operands};
use crate::legalize::{self, Int, Refusal};
use crate::llvm::{Instruction, ValueKind};
use crate::symbol;

/// The name of the callee, if it is one that has no body.
fn declared_callee(call: Instruction<'_>) -> Option<String> {
    let callee = call.callee();
    (callee.kind() == ValueKind::Function && callee.is_declaration()).then(|| callee.name())
}

impl<'m> Importer<'m, '_> {
    /// Ends the block. What follows is imported into one that nothing reaches, with zeros for results.
    fn halt(&mut self, kind: ExitKind, args: &[Int], results: &[u32]) -> Scalars {
        self.legal.b.exit(kind, &args.iter().map(Int::low).collect::<Operands>(), Vec::new());
        self.legal.b.block = self.legal.b.new_block();
        results.iter().map(|&bits| Int::constant(bits, 0)).collect()
    }

    pub(super) fn call(&mut self, call: Instruction<'m>) -> Result<Scalars, Refusal> {
        if call.callee().kind() == ValueKind::InlineAsm {
            return self.inline_asm(call);
        }
        let name = declared_callee(call).unwrap_or_default();
        if name == "llvm.trap" {
            return Ok(self.halt(ExitKind::Trap, &[], &[]));
        }
        if let Some(intrinsic) = name.strip_prefix("llvm.") {
            return self.intrinsic(call, intrinsic);
        }
        let (_, results) = types::call_widths(call.called_type())?;
        let arguments = call.arguments();
        if (0..arguments.len()).any(|index| call.argument_has_attribute(index, "byval")) {
            return Err("a call that copies an argument onto the stack (`byval`)".into());
        }
        let args = self.all_scalars(&arguments)?;
        if let Some(kind) = panic_kind(&name) {
            return Ok(self.halt(ExitKind::Panic(kind), &args, &[]));
        }
        if name == "dpu.id" {
            return Ok(vec![Int::word(Operand::Tasklet)]);
        }
        if let Some(special) = name.strip_prefix(symbol::PREFIX) {
            return self.special_instruction(special, &args, &results);
        }
        let callee = self.word(call.callee())?;
        // Propagating a function pointer into an arm that never runs can leave a call of the wrong type.
        if let (Operand::Func(id), ValueKind::Function, "") = (callee, call.callee().kind(), &*name)
        {
            let widths: Vec<_> = args.iter().map(|arg| arg.bits).collect();
            let (wanted, given) = (
                legalize::signature(&widths, &results),
                self.legal.program.functions[id].signature,
            );
            if wanted.params != given.params
                || (wanted.results != given.results
                    && wanted.results > 0
                    && !call.callee().has_attribute("noreturn"))
            {
                return Ok(self.halt(ExitKind::Trap, &[], &results));
            }
        }
        Ok(self.legal.call(callee, &args, &results))
    }

    fn special_instruction(
        &mut self,
        name: &str,
        args: &[Int],
        results: &[u32],
    ) -> Result<Scalars, Refusal> {
        let b = &mut self.legal.b;
        match (name, args, results) {
            ("acquire", [bit], []) => b.emit(Op::Acquire, &[bit.low()]),
            ("lock_bit", [lock], [32]) => {
                return Ok(vec![Int::word(b.emit(Op::LockBit, &[lock.low()])[0])]);
            }
            ("release", [bit], []) => b.emit(Op::Release, &[bit.low()]),
            ("ldma" | "sdma", [wram, mram, bytes], []) => {
                let op = if name == "ldma" { DmaOp::Ldma } else { DmaOp::Sdma };
                // A length counts doublewords less one: in the immediate, or in the address's top byte.
                let (length, wram) = match bytes.low() {
                    Operand::Const(bytes) => ((bytes / 8).wrapping_sub(1) as u8, wram.low()),
                    bytes => {
                        let doublewords = b.binary(BinaryOp::Shl, bytes, 24 - 3);
                        let less_one = b.binary(BinaryOp::Sub, wram.low(), 1 << 24);
                        (0, b.binary(BinaryOp::Add, less_one, doublewords))
                    }
                };
                b.emit(Op::Dma { op, length }, &[wram, mram.low()])
            }
            ("mul_step" | "div_step", [pair @ Int { bits: 64, .. }, a, shift], [64]) => {
                let op = if name == "mul_step" { StepOp::Mul } else { StepOp::Div };
                let Operand::Const(shift @ 0..32) = shift.low() else {
                    return Err(format!("a `{name}` whose shift is not a constant below 32"));
                };
                let words = b.emit(
                    Op::Step { op, shift: shift as u8 },
                    &[pair.words[0], pair.words[1], a.low()],
                );
                return Ok(vec![Int { bits: 64, words }]);
            }
            _ => {
                return Err(format!(
                    "a call of `{}{name}` that this linker does not know; dpu-rt and dpu-link must be of one release",
                    symbol::PREFIX
                ));
            }
        };
        Ok(Vec::new())
    }

    /// The outputs; with `label` operands, the last says which was taken.
    pub(super) fn inline_asm(&mut self, call: Instruction<'m>) -> Result<Scalars, Refusal> {
        let (template, constraints) = call.callee().inline_asm();
        let asm = InlineAsm::parse(&template, &constraints)?;
        let (inputs, mut widths) =
            (self.all_scalars(&call.arguments())?, types::widths(call.value().ty())?);
        widths.resize(asm.outputs.len(), 32);
        if inputs.len() != asm.inputs.len()
            || inputs.iter().map(|input| input.bits).chain(widths.clone()).any(|bits| bits > 32)
        {
            return Err("an `asm!` operand wider than 32 bits".into());
        }
        let outputs = self
            .legal
            .b
            .emit(Op::Asm(Rc::new(asm)), &inputs.iter().map(Int::low).collect::<Operands>());
        Ok(widths
            .into_iter()
            .zip(outputs)
            .map(|(bits, output)| self.legal.truncated(bits, &[output]))
            .collect())
    }
}
