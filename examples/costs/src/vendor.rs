//! Runs the arithmetic routines that lie in programs built by the vendor's compiler.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use anyhow::{Context, ensure};
use dpu_isa::executable::{Executable, abi};
use dpu_isa::{Instruction, Pc, assemble};
use sim_harness::{Dpu, Image, Memory, Outcome};

use crate::arithmetic::Cost;

/// Calls a routine once in each launch, with the operands in WRAM at 0 and 8, and leaves the result at 16.
const WORD_CALLER: &str = "
    move r22, 1024;  lw r0, zero, 0;  lw r1, zero, 8;  call r23, ROUTINE;  sw zero, 16, r0;  stop;  nop";
const DOUBLEWORD_CALLER: &str = "
    move r22, 1024;  ld d0, zero, 0;  ld d2, zero, 8;  call r23, ROUTINE;  sd zero, 16, d0;  stop;  nop";

/// DPU programs that the vendor's compiler built.
#[derive(Default)]
pub struct Programs(Vec<Executable>);

impl Programs {
    /// All the DPU programs in or below `folder`.
    pub fn find(folder: &Path) -> anyhow::Result<Self> {
        let mut programs = Vec::new();
        for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
            let (entry, mut magic) = (entry?, Vec::new());
            if entry.file_type().is_file() {
                let name = || format!("cannot read {}", entry.path().display());
                File::open(entry.path()).with_context(name)?.take(5).read_to_end(&mut magic)?;
                if magic == b"\x7fELF\x01" {
                    programs.extend(Executable::parse(&fs::read(entry.path())?));
                }
            }
        }
        ensure!(!programs.is_empty(), "there is no DPU program in {}", folder.display());
        Ok(Self(programs))
    }

    /// The mean instructions of `routine`, from its first to its return, on the operands of `cost`.
    pub(crate) fn measure(&self, routine: &str, cost: &Cost) -> anyhow::Result<Option<f64>> {
        let found = self.0.iter().find_map(|program| Some((program, program.symbol(routine)?)));
        let Some((program, symbol)) = found else { return Ok(None) };
        let start = symbol.value.wrapping_sub(abi::IRAM_BASE) / abi::INSTRUCTION_BYTES;
        let words = program.section(".text").context("a program has no code")?.as_chunks().0;
        let decode = |&word| Instruction::decode(u64::from_le_bytes(word));
        let mut code = words.iter().map(decode).collect::<Result<Vec<_>, _>>()?;

        // The caller goes after the code, and a jump to it in place of the first instruction.
        let text = if cost.element.ends_with("64") { DOUBLEWORD_CALLER } else { WORD_CALLER };
        let origin = code.len();
        let caller = assemble(text, Pc(origin as u16), &|_| Some(start as i32))?;
        code.splice(..origin.min(1), assemble(&format!("jump {origin}"), Pc(0), &|_| None)?);
        code.extend(&caller);
        let mut dpu = Dpu::new(&Image::from_instructions(program.chip(), &code)?, 0);

        let mut instructions = 0;
        for &[x, k, wanted] in &cost.cases {
            dpu.write(Memory::Wram, 0, [x, k, 0].map(u64::to_le_bytes).as_flattened())?;
            let (run, mut result) = (dpu.launch(1 << 20), [0; 8]);
            dpu.read(Memory::Wram, 16, &mut result)?;
            let is_right = run.outcome == Outcome::Finished && result == wanted.to_le_bytes();
            ensure!(
                is_right,
                "the vendor's `{routine}` does not give {wanted:#x} for {x:#x}, {k:#x}"
            );
            // The jump runs, and the final `nop` does not.
            instructions += run.instructions - caller.len() as u64;
        }
        Ok(Some(instructions as f64 / cost.cases.len() as f64))
    }
}
