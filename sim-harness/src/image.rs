//! A program, decoded and ready to load.

use std::{fmt, sync::Arc};

use dpu_isa::{
    Chip, Dest, EncodeError, Instruction, Operand, Pc, Reg, Source,
    executable::{Address, Executable, abi},
};

use crate::{Dpu, Memory, OutOfRange, code::Code};

/// The host variable in which the loader leaves the clock rate.
const CLOCK_SYMBOL: &str = "CLOCKS_PER_SEC";

const FITS: &str = "an `Executable` fits its chip";

/// A program, decoded once. The DPUs that load it and its clones share the code.
#[derive(Clone)]
pub struct Image {
    chip: Chip,
    code: Arc<Code>,
    end: Option<Pc>,
    /// The source of the data segments.
    executable: Option<Executable>,
}

/// Why a list of instructions is no program.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CodeError {
    /// One of them has no encoding.
    #[error(transparent)]
    Encode(#[from] EncodeError),
    /// There are too many.
    #[error(transparent)]
    TooLong(#[from] OutOfRange),
}

impl Image {
    /// Decodes a program, with the changes that the vendor's loader makes to it.
    pub fn new(executable: &Executable) -> Self {
        let mut code = Code::new(executable.chip());
        for segment in executable.segments().filter(|s| s.address.memory() == Memory::Iram) {
            let mut bytes = segment.data.to_vec();
            bytes.resize(segment.size as usize, 0);
            remove_profiling_calls(executable, &mut bytes);
            code.write(segment.address.offset(), &bytes).expect(FITS);
        }
        Self {
            chip: executable.chip(),
            code: Arc::new(code),
            end: code_symbol(executable, abi::END_SYMBOL),
            executable: Some(executable.clone()),
        }
    }

    /// A program without data or boot code. A tasklet has finished when it rests at the last
    /// instruction.
    pub fn from_instructions(chip: Chip, instructions: &[Instruction]) -> Result<Self, CodeError> {
        let words =
            instructions.iter().map(|instruction| instruction.encode().map(u64::to_le_bytes));
        let mut code = Code::new(chip);
        code.write(0, words.collect::<Result<Vec<_>, _>>()?.as_flattened())?;
        let end = instructions.len().checked_sub(1).map(|last| Pc(last as u16));
        Ok(Self { chip, code: Arc::new(code), end, executable: None })
    }

    /// The chip that the program is for.
    pub fn chip(&self) -> Chip {
        self.chip
    }

    pub(crate) fn code(&self) -> Arc<Code> {
        Arc::clone(&self.code)
    }

    /// Loads the program on a DPU of its chip.
    pub(crate) fn install(&self, dpu: &mut Dpu) {
        dpu.code = self.code();
        dpu.end = self.end;
        let Some(executable) = &self.executable else { return };
        for segment in executable.segments() {
            let size = segment.size as usize;
            match segment.address {
                Address::Iram(_) => continue,
                Address::Wram(start) => dpu.wram.get_mut(start, size).expect(FITS).fill(0),
                Address::Mram(start) => dpu.mram.zero(start, size).expect(FITS),
            }
            dpu.write(segment.address.memory(), segment.address.offset(), segment.data)
                .expect(FITS);
        }
        let clock = executable.host_symbol(CLOCK_SYMBOL).filter(|symbol| symbol.size == 4);
        if let Some(Address::Wram(address)) = clock.and_then(|symbol| symbol.address) {
            dpu.write(Memory::Wram, address, &self.chip.clock_hz().to_le_bytes()).expect(FITS);
        }
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Image").field("chip", &self.chip).finish_non_exhaustive()
    }
}

fn code_symbol(executable: &Executable, name: &str) -> Option<Pc> {
    match executable.symbol(name)?.address? {
        Address::Iram(pc) => Some(pc),
        Address::Wram(_) | Address::Mram(_) => None,
    }
}

/// A program that the vendor's compiler built with `-pg` calls `mcount` in every function. Unless
/// it is asked to profile, the loader makes each such call a `nop`.
fn remove_profiling_calls(executable: &Executable, code: &mut [u8]) {
    let Some(mcount) = code_symbol(executable, "mcount") else { return };
    if executable.symbol("ret_mcount").and(executable.symbol("thread_profiling")).is_none() {
        return;
    }
    let target = Operand::Imm(mcount.0.into());
    let call = Instruction::Call { link: Dest::Reg(Reg::LINK), a: Source::ZERO, b: target };
    let [call, nop] = [call, Instruction::Nop]
        .map(|instruction| instruction.encode().expect("both forms exist").to_le_bytes());
    for word in code.as_chunks_mut().0.iter_mut().filter(|word| **word == call) {
        *word = nop;
    }
}
