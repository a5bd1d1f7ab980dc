//! The hardware's locks.

use core::cell::UnsafeCell;

/// A hardware lock, with no owner and no queue. [`atomic_bit!`](crate::atomic_bit) declares one.
#[derive(Debug)]
#[repr(transparent)]
// The cell keeps the compiler from merging two bits as equal constants.
pub struct AtomicBit(UnsafeCell<u8>);

// SAFETY: the byte is never accessed; only its address is used.
unsafe impl Sync for AtomicBit {}

impl AtomicBit {
    /// # Safety
    ///
    /// The value must be a static in the section `.atomic`.
    #[doc(hidden)]
    pub const unsafe fn new() -> Self {
        Self(UnsafeCell::new(0))
    }

    /// `acquire`: spins until the bit is clear, and sets it. No memory access moves across it.
    #[inline(always)]
    pub fn acquire(&self) {
        on_dpu!([] {
            // SAFETY: the linker gave this bit to `self` alone.
            unsafe { crate::intrinsics::__dpu_acquire(self.index()) }
        })
    }

    /// `release`: clears the bit. No memory access moves across it.
    ///
    /// # Safety
    ///
    /// The caller must hold the bit.
    #[inline(always)]
    pub unsafe fn release(&self) {
        on_dpu!([] {
            // SAFETY: the caller holds the bit.
            unsafe { crate::intrinsics::__dpu_release(self.index()) }
        })
    }

    #[cfg(target_os = "dpurte")]
    #[inline(always)]
    fn index(&self) -> u32 {
        const ELF_BASE: u32 = 0xF000_0000;
        (self.0.get().addr() as u32).wrapping_sub(ELF_BASE)
    }
}

/// Declares a static [`AtomicBit`]. The linker chooses the bit, if any code uses it.
///
/// ```
/// dpu_sys::atomic_bit!(static QUEUE_LOCK);
/// ```
#[macro_export]
macro_rules! atomic_bit {
    ($(#[$attribute:meta])* $visibility:vis static $name:ident) => {
        $(#[$attribute])*
        #[unsafe(link_section = ".atomic")]
        // SAFETY: this is a static in `.atomic`.
        $visibility static $name: $crate::AtomicBit = unsafe { $crate::AtomicBit::new() };
    };
}
