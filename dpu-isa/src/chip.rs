//! The two DPU chips and their sizes.

use std::{fmt, ops::Range, str::FromStr};

/// A generation of the DPU. Both share one instruction encoding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Chip {
    /// 24 tasklets at 350 MHz.
    #[default]
    V1A,
    /// 16 tasklets at 400 MHz, with slightly smaller IRAM and WRAM.
    V1B,
}

impl Chip {
    /// The number of hardware threads.
    pub const fn tasklets(self) -> u32 {
        match self {
            Self::V1A => 24,
            Self::V1B => 16,
        }
    }

    /// How many instructions IRAM holds.
    pub const fn iram_instructions(self) -> u32 {
        match self {
            Self::V1A => 4096,
            Self::V1B => 3968,
        }
    }

    /// The size of WRAM.
    pub const fn wram_bytes(self) -> u32 {
        match self {
            Self::V1A => 65536,
            Self::V1B => 63488,
        }
    }

    /// The size of MRAM.
    pub const fn mram_bytes(self) -> u32 {
        64 << 20
    }

    /// The atomic bits that programs may use. On v1A the lower ones have a hardware defect.
    pub const fn usable_atomic_bits(self) -> Range<u32> {
        match self {
            Self::V1A => 200..256,
            Self::V1B => 0..64,
        }
    }

    /// The nominal clock.
    pub const fn clock_hz(self) -> u32 {
        match self {
            Self::V1A => 350_000_000,
            Self::V1B => 400_000_000,
        }
    }
}

impl fmt::Display for Chip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::V1A => "v1A",
            Self::V1B => "v1B",
        })
    }
}

/// A chip name other than `v1a` and `v1b`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown chip `{0}`: the chips are v1a and v1b")]
pub struct UnknownChip(String);

impl FromStr for Chip {
    type Err = UnknownChip;

    fn from_str(name: &str) -> Result<Self, UnknownChip> {
        match name {
            "v1a" | "v1A" => Ok(Self::V1A),
            "v1b" | "v1B" => Ok(Self::V1B),
            _ => Err(UnknownChip(name.to_owned())),
        }
    }
}
