//! What the kernel `memory` and the host program agree on.

/// How many numbers there are: whole blocks of 512 for 1, 2, 4, 8, 11, 16 or 24 tasklets.
pub const LEN: usize = 512 * 11 * 48;

/// A way to get at the numbers.
#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    /// The first 256 of each tasklet, read once and summed again and again.
    Wram,
    Blocks,
    Reader,
    OneByOne,
    /// Only the first of each transfer is added.
    Transfers,
}

impl Access {
    pub const ALL: [Self; 5] =
        [Self::Wram, Self::Blocks, Self::Reader, Self::OneByOne, Self::Transfers];
}
