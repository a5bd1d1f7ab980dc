//! Transfers between WRAM and MRAM.

/// A byte offset in MRAM. It cannot be dereferenced, and 0 is valid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct MramAddress(u32);

impl MramAddress {
    /// What the address of a static in an MRAM section adds to its offset.
    pub const ELF_BASE: usize = 0x0800_0000;

    /// The address `offset` bytes into MRAM.
    #[inline(always)]
    pub const fn new(offset: u32) -> Self {
        Self(offset)
    }

    /// The address that `pointer` stands for, if it points into a static in an MRAM section.
    #[inline(always)]
    pub fn of_static<T>(pointer: *const T) -> Self {
        Self(pointer.addr().wrapping_sub(Self::ELF_BASE) as u32)
    }

    /// The distance from the start of MRAM.
    #[inline(always)]
    pub const fn offset(self) -> u32 {
        self.0
    }

    /// The address `bytes` further on.
    #[inline(always)]
    #[must_use]
    pub const fn byte_add(self, bytes: usize) -> Self {
        Self(self.0.wrapping_add(bytes as u32))
    }
}

/// `ldma`: copies `bytes` from MRAM to WRAM. Only this thread waits. The hardware ignores the low
/// three bits of both addresses.
///
/// # Safety
///
/// `wram` must be 8-aligned and valid for writing `bytes`, a multiple of 8 in `8..=2048`.
#[inline(always)]
pub unsafe fn ldma(wram: *mut u8, mram: MramAddress, bytes: usize) {
    on_dpu!([wram, mram, bytes] {
        // SAFETY: the caller's contract is the instruction's.
        unsafe { crate::intrinsics::__dpu_ldma(wram, mram.0, bytes as u32) }
    })
}

/// `sdma`: copies `bytes` from WRAM to MRAM. Only this thread waits. The hardware ignores the low
/// three bits of both addresses.
///
/// # Safety
///
/// `wram` must be 8-aligned and valid for reading `bytes`, a multiple of 8 in `8..=2048`. The
/// caller must be entitled to overwrite that part of MRAM.
#[inline(always)]
pub unsafe fn sdma(wram: *const u8, mram: MramAddress, bytes: usize) {
    on_dpu!([wram, mram, bytes] {
        // SAFETY: the caller's contract is the instruction's.
        unsafe { crate::intrinsics::__dpu_sdma(wram, mram.0, bytes as u32) }
    })
}
