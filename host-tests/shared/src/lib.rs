//! What the kernel and its host agree on.

#![no_std]

/// `x * factor + offset`.
#[derive(Clone, Copy, Debug, PartialEq, dpu_rt::Plain)]
#[repr(C)]
pub struct Line {
    /// The slope.
    pub factor: u16,
    /// The value at 0.
    pub offset: u16,
}

impl Line {
    /// The value at `x`, wrapped.
    pub fn at(self, x: u8) -> u8 {
        u16::from(x).wrapping_mul(self.factor).wrapping_add(self.offset) as u8
    }
}

/// What a launch does.
pub mod job {
    /// Puts each byte through the line.
    pub const MAP: u32 = 0;
    /// Answers each request with its square.
    pub const SERVE: u32 = 1;
    /// Counts the tasklets, without a lock.
    pub const RACE: u32 = 2;
    /// Changes the variables that have odd names and types.
    pub const ODD: u32 = 3;
}
