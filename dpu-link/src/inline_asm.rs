//! `asm!` blocks: their operands, and their text with registers filled in.

use std::fmt::{self, Write};

use dpu_isa::{Dest, Instruction, Pc, Reg};

use crate::convention::RegSet;
use crate::legalize::Refusal;

/// What `core::hint::spin_loop` leaves on RISC-V. The DPU has no such hint.
const PAUSE: [&str; 4] = [".option push", ".option arch, +zihintpause", "pause", ".option pop"];

#[derive(Debug, PartialEq, Eq, Hash)]
enum Piece {
    Text(String),
    /// Outputs are numbered first, then inputs.
    Operand(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Output {
    /// May share a register with an input.
    Late,
    Early,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    Register,
    /// In the register of this output.
    Tied(usize),
    /// The address of a `sym`, written as a number.
    Symbol,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct InlineAsm {
    pieces: Vec<Piece>,
    /// With `label` operands, one more than the source has: 0, or the number of the label taken.
    pub outputs: Vec<Output>,
    pub inputs: Vec<Input>,
    /// The registers that the text names. No operand gets one, and no value survives in one.
    pub named: RegSet,
    /// The number of instructions.
    pub len: usize,
    /// Its outputs depend on its inputs alone, and nothing else happens.
    pub is_pure: bool,
}

impl InlineAsm {
    /// Reads LLVM's form of a block, and assembles it once so that mistakes show with their line.
    pub fn parse(template: &str, constraints: &str) -> Result<Self, Refusal> {
        let mut asm = Self {
            pieces: Vec::new(),
            outputs: Vec::new(),
            inputs: Vec::new(),
            named: RegSet::EMPTY,
            len: 0,
            is_pure: false,
        };
        let mut labels = 0;
        for constraint in
            constraints.split(',').filter(|text| !text.is_empty() && !text.starts_with('~'))
        {
            match (constraint, constraint.parse()) {
                ("=r", _) => asm.outputs.push(Output::Late),
                ("=&r", _) => asm.outputs.push(Output::Early),
                ("r", _) => asm.inputs.push(Input::Register),
                ("s" | "i", _) => asm.inputs.push(Input::Symbol),
                ("!i", _) => labels += 1,
                (_, Ok(output)) if output < asm.outputs.len() => {
                    asm.inputs.push(Input::Tied(output))
                }
                _ => {
                    return Err(format!(
                        "the `asm!` operand `{constraint}`; the DPU has only the class `reg`"
                    ));
                }
            }
        }
        if !template.lines().map(str::trim).eq(PAUSE) {
            asm.split(template, labels)?;
        }
        asm.inspect()?;
        Ok(asm)
    }

    /// One of the linker's own sequences, which computes so many outputs from so many inputs.
    pub fn pure(template: &str, outputs: usize, inputs: usize) -> Self {
        let asm = Self::parse(template, &("=&r,".repeat(outputs) + &"r,".repeat(inputs)));
        Self { is_pure: true, ..asm.expect("the linker's own assembly text is valid") }
    }

    fn split(&mut self, mut template: &str, labels: usize) -> Result<(), Refusal> {
        let (outputs, operands) = (self.outputs.len(), self.outputs.len() + self.inputs.len());
        while let Some((text, rest)) = template.split_once('$') {
            self.pieces.push(Piece::Text(text.into()));
            let malformed = || format!("the `asm!` placeholder at `${rest}`");
            let (piece, rest) = match rest.strip_prefix('$') {
                Some(rest) => (Piece::Text("$".into()), rest),
                None => {
                    let (inside, rest) = rest
                        .strip_prefix('{')
                        .and_then(|rest| rest.split_once('}'))
                        .ok_or_else(malformed)?;
                    let piece =
                        match inside.split(':').next().and_then(|number| number.parse().ok()) {
                            Some(number) if number < outputs => Piece::Operand(number),
                            Some(number) if number < operands => {
                                Piece::Operand(number + labels.min(1))
                            }
                            Some(number) if number < operands + labels => {
                                Piece::Text(format!(".Llabel{}", number - operands + 1))
                            }
                            _ => return Err(malformed()),
                        };
                    (piece, rest)
                }
            };
            self.pieces.push(piece);
            template = rest;
        }
        self.pieces.push(Piece::Text(template.into()));

        if labels > 0 {
            self.outputs.push(Output::Late);
            for label in 0..=labels {
                self.pieces.push(Piece::Text(format!("\n.Llabel{label}: move ")));
                self.pieces.push(Piece::Operand(outputs));
                self.pieces.push(Piece::Text(format!(", {label}, true, .Llabels_end")));
            }
            self.pieces.push(Piece::Text("\n.Llabels_end:".into()));
        }
        Ok(())
    }

    /// A register that shows with two different choices for the operands is one that the text names.
    fn inspect(&mut self) -> Result<(), Refusal> {
        let trial = |register: &str| {
            let is_symbol = |number: usize| {
                number
                    .checked_sub(self.outputs.len())
                    .is_some_and(|i| self.inputs[i] == Input::Symbol)
            };
            self.assemble(
                Pc(0),
                |number| if is_symbol(number) { "0".into() } else { register.into() },
            )
        };
        let trials = [trial("r0")?, trial("r1")?];
        let written = trials
            .each_ref()
            .map(|code| code.iter().flat_map(Instruction::registers_written).collect::<RegSet>());
        let read = trials
            .each_ref()
            .map(|code| code.iter().flat_map(Instruction::registers_read).collect::<RegSet>());
        if written[0].contains(Reg::STACK) || written[0].contains(Reg::LINK) {
            return Err("`asm!` that writes r22 or r23, which hold the stack pointer and the return address".into());
        }
        if trials[0].iter().any(|instruction| matches!(instruction, Instruction::Call { link, .. } if *link != Dest::Zero)) {
            return Err("a `call` inside `asm!`, whose stack and registers the linker cannot account for".into());
        }
        self.named = (written[0] | read[0]) & (written[1] | read[1]) & RegSet::ALLOCATABLE;
        self.len = trials[0].len();
        Ok(())
    }

    pub fn assemble(
        &self,
        origin: Pc,
        operand: impl Fn(usize) -> String,
    ) -> Result<Vec<Instruction>, Refusal> {
        let mut text = String::new();
        for piece in &self.pieces {
            match piece {
                Piece::Text(part) => text.push_str(part),
                Piece::Operand(number) => text.push_str(&operand(*number)),
            }
        }
        dpu_isa::assemble(&text, origin, &|_| None)
            .map_err(|error| format!("`asm!` that does not assemble: {error}"))
    }
}

impl fmt::Display for InlineAsm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        for piece in &self.pieces {
            match piece {
                Piece::Text(text) => write!(f, "{}", text.escape_debug())?,
                Piece::Operand(number) => write!(f, "{{{number}}}")?,
            }
        }
        f.write_char('"')
    }
}
