//! The room of `#[mram]` variables, and the heap that follows them.

#![expect(unsafe_code, reason = "the linker decides where things are in MRAM")]

use core::{cell::UnsafeCell, hint::assert_unchecked, mem::MaybeUninit};

use dpu_sys::{
    MramAddress,
    chip::{DMA_ALIGN, MRAM_BYTES},
};

use super::Mram;
use crate::Plain;

/// All the MRAM that variables leave, from a multiple of 8 on. The host reaches it too, and
/// [`view`](Mram::view) gives its parts their types.
///
/// ```no_run
/// # use dpu_rt::prelude::*;
/// #[host]
/// static LEN: u32;
///
/// let len = LEN.get() as usize;
/// let keys = mram::heap().view::<u64>(0, len);
/// let values = mram::heap().view::<f32>(len * 8, len);
/// values.at(0).set(keys.at(0).get() as f32);
/// ```
#[inline(always)]
pub fn heap() -> Mram<'static, [u8]> {
    let address = heap_address();
    let start = address.offset() as usize;
    // SAFETY: the linker pads variables to words, fits them in MRAM, and puts nothing after them.
    unsafe {
        assert_unchecked(start.is_multiple_of(DMA_ALIGN));
        Mram::from_raw_parts(address, MRAM_BYTES.wrapping_sub(start))
    }
}

#[cfg(target_os = "dpurte")]
#[inline(always)]
fn heap_address() -> MramAddress {
    unsafe extern "C" {
        static __sys_used_mram_end: [u64; 0];
    }
    MramAddress::of_static(&raw const __sys_used_mram_end)
}

#[cfg(not(target_os = "dpurte"))]
fn heap_address() -> MramAddress {
    panic!("only a DPU has an MRAM heap")
}

/// The static that reserves the room of an `#[mram]` variable.
#[repr(transparent)]
pub struct MramStorage<T>(UnsafeCell<MaybeUninit<T>>);

// SAFETY: it gives no access to its contents.
unsafe impl<T> Sync for MramStorage<T> {}

/// Room that the loader fills with `value`.
pub const fn mram_storage<T: Plain>(value: T) -> MramStorage<T> {
    MramStorage(UnsafeCell::new(MaybeUninit::new(value)))
}

/// Room that the loader leaves alone.
pub const fn mram_uninit<T: Plain>() -> MramStorage<T> {
    MramStorage(UnsafeCell::new(MaybeUninit::uninit()))
}

impl<T> MramStorage<T> {
    /// The variable that `storage` holds.
    ///
    /// # Safety
    ///
    /// `storage` is a static in an MRAM section.
    pub const unsafe fn handle(storage: *const Self) -> Mram<'static, T> {
        // SAFETY: the linker aligns it to 8, and it belongs to this variable alone.
        unsafe { Mram::from_pointer(storage.wrapping_byte_sub(MramAddress::ELF_BASE).cast()) }
    }
}
