//! Why a file cannot be loaded.

use super::Memory;
use super::abi::{INSTRUCTION_BYTES, MACHINE, TASKLETS_SYMBOL};
use crate::Chip;

/// Why a file is not a program that a DPU can run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// It has no bytes.
    #[error("the file is empty")]
    Empty,
    /// It does not start as ELF files do.
    #[error("the file is not an ELF file")]
    NotElf,
    /// It has this `e_machine`.
    #[error("the file is an ELF file for {}, not for a DPU (machine {MACHINE})", machine_name(*.0))]
    OtherMachine(u16),
    /// It is an object file or a shared library.
    #[error("the file is not a linked executable: its ELF type is {0}")]
    NotExecutable(u16),
    /// It ends too early.
    #[error("the file is cut short: it has {len} bytes, but {part} ends at byte {end}")]
    Truncated {
        /// What is incomplete.
        part: String,
        /// Where that ends.
        end: u64,
        /// The length of the file.
        len: u64,
    },
    /// It contradicts itself or the format.
    #[error("the file is damaged: {0}")]
    Damaged(String),
    /// It has no symbols.
    #[error("the file is stripped: a DPU program cannot be loaded without its symbol table")]
    Stripped,
    /// Its attributes name neither chip.
    #[error("the file's attributes name a chip other than v1A and v1B")]
    UnknownChip,
    /// It does not say how many tasklets it starts.
    #[error("the file does not define `{TASKLETS_SYMBOL}`")]
    NoTaskletCount,
    /// It starts no tasklets, or more than the chip has.
    #[error("the program has {count} tasklets, but {chip} runs 1 to {}", chip.tasklets())]
    TaskletCount {
        /// The program's count.
        count: u32,
        /// Its chip.
        chip: Chip,
    },
    /// It needs more of a memory than the chip has.
    #[error(
        "the program is too large for {chip}: it needs {} of {memory}, and the chip has {}",
        amount(*memory, *bytes),
        amount(*memory, memory.capacity(*chip).into())
    )]
    TooLarge {
        /// The memory.
        memory: Memory,
        /// How much it needs, in the bytes of [`Memory::capacity`].
        bytes: u64,
        /// Its chip.
        chip: Chip,
    },
    /// A segment has this ELF address, which is in no memory.
    #[error("the segment at {0:#010x} is not in IRAM, WRAM or MRAM")]
    SegmentOutsideMemory(u32),
    /// A segment's address or size is not a multiple of [`Memory::granule`].
    #[error(
        "the {memory} segment at {address:#010x} has {size} bytes: \
         address and size must be multiples of {}",
        memory.granule()
    )]
    MisalignedSegment {
        /// The memory.
        memory: Memory,
        /// The segment's ELF address.
        address: u32,
        /// Its size.
        size: u32,
    },
    /// It loads nothing at instruction 0.
    #[error("the program has no code at instruction 0, where a DPU starts")]
    NoBootCode,
}

fn amount(memory: Memory, bytes: u64) -> String {
    match memory {
        Memory::Iram => format!("{} instructions", bytes.div_ceil(INSTRUCTION_BYTES.into())),
        Memory::Wram | Memory::Mram => format!("{bytes} bytes"),
    }
}

/// Names the machines whose programs are likely to be mistaken for a kernel.
fn machine_name(machine: u16) -> String {
    use object::elf;
    match elf::Machine(machine) {
        elf::EM_X86_64 => "x86-64".to_owned(),
        elf::EM_AARCH64 => "AArch64".to_owned(),
        elf::EM_RISCV => "RISC-V".to_owned(),
        _ => format!("machine {machine}"),
    }
}
