//! The three memories, and how ELF addresses name places in them.

use std::fmt;

use super::abi::{INSTRUCTION_BYTES, IRAM_BASE, MRAM_BASE, PANIC_DATA_BASE};
use crate::{Chip, Pc};

/// One of a DPU's memories.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Memory {
    /// Instructions.
    Iram,
    /// Working memory.
    Wram,
    /// The DRAM bank.
    Mram,
}

impl Memory {
    /// Its size in bytes. An instruction counts as the 8 bytes that it takes in a file.
    pub const fn capacity(self, chip: Chip) -> u32 {
        match self {
            Self::Iram => chip.iram_instructions() * INSTRUCTION_BYTES,
            Self::Wram => chip.wram_bytes(),
            Self::Mram => chip.mram_bytes(),
        }
    }

    /// The unit, in bytes, in which the hardware lets the host read and write it.
    pub const fn granule(self) -> u32 {
        match self {
            Self::Wram => 4,
            Self::Iram | Self::Mram => 8,
        }
    }
}

impl fmt::Display for Memory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Iram => "IRAM",
            Self::Wram => "WRAM",
            Self::Mram => "MRAM",
        })
    }
}

/// A place in a memory, as instructions name it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Address {
    /// An instruction.
    Iram(Pc),
    /// A byte of WRAM.
    Wram(u32),
    /// A byte of MRAM.
    Mram(u32),
}

impl Address {
    /// The place that an ELF address names. It may lie past the end of its memory.
    ///
    /// Atomic bits, data that is never loaded and addresses inside an instruction give `None`.
    pub fn from_elf(address: u32) -> Option<Self> {
        const MRAM_END: u32 = 2 * MRAM_BASE;
        match address {
            ..PANIC_DATA_BASE => Some(Self::Wram(address)),
            MRAM_BASE..MRAM_END => Some(Self::Mram(address - MRAM_BASE)),
            IRAM_BASE.. => Pc::from_elf_address(address).map(Self::Iram),
            _ => None,
        }
    }

    /// The memory that it is in.
    pub const fn memory(self) -> Memory {
        match self {
            Self::Iram(_) => Memory::Iram,
            Self::Wram(_) => Memory::Wram,
            Self::Mram(_) => Memory::Mram,
        }
    }

    /// Its distance from the start of that memory, in the bytes of [`Memory::capacity`].
    pub const fn offset(self) -> u32 {
        match self {
            Self::Iram(pc) => pc.elf_address() - IRAM_BASE,
            Self::Wram(offset) | Self::Mram(offset) => offset,
        }
    }
}
