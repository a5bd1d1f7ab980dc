//! Transfers of any length and alignment, made of those that DMA can do.
//!
//! DMA moves whole 8-byte *words*. The linker pads MRAM variables to words, so the word around an
//! element always belongs to that element's variable.

#![expect(unsafe_code, reason = "DMA takes raw addresses")]

use core::mem::MaybeUninit;

use dpu_sys::{
    MramAddress,
    chip::{DMA_ALIGN as WORD, DMA_MAX_BYTES},
    ldma, sdma,
};

use crate::Plain;

/// The stack buffer through which misaligned data passes. Copying out of it takes far longer than
/// filling it, so a larger one would gain little.
const BOUNCE_BYTES: usize = 64;

dpu_sys::atomic_bit! {
    /// Held while part of a word is replaced, so that writers of its other parts lose nothing.
    static PARTIAL_WORD_LOCK
}

/// A value that DMA can reach.
#[repr(C, align(8))]
pub struct Aligned<T>(pub T);

type Bounce = MaybeUninit<Aligned<[u8; BOUNCE_BYTES]>>;

/// # Safety
///
/// `from` is the address of a `T` in an MRAM variable.
#[inline(always)]
pub unsafe fn read_one<T: Plain>(from: MramAddress) -> T {
    if const { size_of::<T>() == align_of::<T>() && size_of::<T>() <= WORD } {
        let mut word = MaybeUninit::<Aligned<[u8; WORD]>>::uninit();
        let word = word.as_mut_ptr().cast::<u8>();
        // SAFETY: a value aligned to its size lies within one word, at a multiple of that size.
        unsafe {
            ldma(word, word_start(from), WORD);
            word.add(skew(from)).cast::<T>().read()
        }
    } else {
        let mut value = MaybeUninit::<Aligned<T>>::uninit();
        // SAFETY: `value` has room for a `T`, and the transfer fills it.
        unsafe {
            read(from, value.as_mut_ptr().cast::<T>(), 1);
            value.assume_init().0
        }
    }
}

/// # Safety
///
/// `into` is the address of a `T` in an MRAM variable.
#[inline(always)]
pub unsafe fn write_one<T: Plain>(into: MramAddress, value: T) {
    // SAFETY: the contracts are the same.
    unsafe { write(into, core::slice::from_ref(&Aligned(value).0)) }
}

/// # Safety
///
/// `from` is the address of `count` elements in an MRAM variable, and `into` is valid for as many.
#[inline(always)]
pub unsafe fn read<T: Plain>(from: MramAddress, into: *mut T, count: usize) {
    let (into, bytes) = (into.cast::<u8>(), count * size_of::<T>());
    // SAFETY: each function gets the alignment that it needs, and any bytes are valid `T`s.
    unsafe {
        if is_one_dma::<T>(from, into.addr(), bytes) {
            ldma(into, from, bytes);
        } else if const { align_of::<T>() >= size_of::<u32>() } {
            read_in_steps::<u32>(from, into, bytes);
        } else {
            read_in_steps::<u8>(from, into, bytes);
        }
    }
}

/// # Safety
///
/// `into` is the address of `from.len()` elements in an MRAM variable.
#[inline(always)]
pub unsafe fn write<T: Plain>(into: MramAddress, from: &[T]) {
    let (from, bytes) = (from.as_ptr().cast::<u8>(), size_of_val(from));
    // SAFETY: each function gets the alignment that it needs, and `T` has no padding to read.
    unsafe {
        if is_one_dma::<T>(into, from.addr(), bytes) {
            sdma(from, into, bytes);
        } else if const { align_of::<T>() >= size_of::<u32>() } {
            write_in_steps::<u32>(into, from, bytes);
        } else {
            write_in_steps::<u8>(into, from, bytes);
        }
    }
}

/// Folds to a constant wherever the compiler knows the length and the low address bits.
#[inline(always)]
fn is_one_dma<T>(mram: MramAddress, wram: usize, bytes: usize) -> bool {
    let is_aligned =
        align_of::<T>() >= WORD || (mram.offset() as usize | wram | bytes).is_multiple_of(WORD);
    is_aligned && (WORD..=DMA_MAX_BYTES).contains(&bytes)
}

/// The part of a transfer that one DMA moves.
#[derive(Clone, Copy, Debug)]
struct Step {
    route: Route,
    bytes: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Route {
    /// Whole words, straight to or from the caller's memory.
    Direct,
    /// Whole words, through the bounce buffer because the caller's memory is misaligned.
    Bounced,
    /// Part of one word, through the bounce buffer.
    Partial,
}

impl Step {
    #[inline(always)]
    fn first(mram: MramAddress, wram: usize, bytes: usize) -> Self {
        let whole_words = bytes - bytes % WORD;
        if skew(mram) != 0 || whole_words == 0 {
            Self { route: Route::Partial, bytes: bytes.min(WORD - skew(mram)) }
        } else if wram.is_multiple_of(WORD) {
            Self { route: Route::Direct, bytes: whole_words.min(DMA_MAX_BYTES) }
        } else {
            Self { route: Route::Bounced, bytes: whole_words.min(BOUNCE_BYTES) }
        }
    }

    #[inline(always)]
    fn dma_bytes(self) -> usize {
        if self.route == Route::Partial { WORD } else { self.bytes }
    }
}

/// # Safety
///
/// As for [`read`], and both addresses and `bytes` are multiples of the size of `Unit`.
#[inline(never)]
unsafe fn read_in_steps<Unit>(mut from: MramAddress, mut into: *mut u8, mut bytes: usize) {
    let mut bounce = Bounce::uninit();
    let bounce = bounce.as_mut_ptr().cast::<u8>();
    while bytes != 0 {
        let step = Step::first(from, into.addr(), bytes);
        // SAFETY: a step stays within the transfer, and unless it is direct, within `bounce`.
        unsafe {
            if step.route == Route::Direct {
                ldma(into, from, step.bytes);
            } else {
                ldma(bounce, word_start(from), step.dma_bytes());
                copy::<Unit>(bounce.add(skew(from)), into, step.bytes);
            }
            into = into.add(step.bytes);
        }
        from = from.byte_add(step.bytes);
        bytes -= step.bytes;
    }
}

/// # Safety
///
/// As for [`write`], and both addresses and `bytes` are multiples of the size of `Unit`.
#[inline(never)]
unsafe fn write_in_steps<Unit>(mut into: MramAddress, mut from: *const u8, mut bytes: usize) {
    let mut bounce = Bounce::uninit();
    let bounce = bounce.as_mut_ptr().cast::<u8>();
    while bytes != 0 {
        let step = Step::first(into, from.addr(), bytes);
        // SAFETY: a step stays within the transfer, and unless it is direct, within `bounce`. The
        // lock is released only where it was taken.
        unsafe {
            if step.route == Route::Direct {
                sdma(from, into, step.bytes);
            } else {
                if step.route == Route::Partial {
                    PARTIAL_WORD_LOCK.acquire();
                    ldma(bounce, word_start(into), WORD);
                }
                copy::<Unit>(from, bounce.add(skew(into)), step.bytes);
                sdma(bounce, word_start(into), step.dma_bytes());
                if step.route == Route::Partial {
                    PARTIAL_WORD_LOCK.release();
                }
            }
            from = from.add(step.bytes);
        }
        into = into.byte_add(step.bytes);
        bytes -= step.bytes;
    }
}

/// # Safety
///
/// Both pointers are aligned for `Unit` and valid for `bytes`, a positive multiple of its size.
#[inline(always)]
unsafe fn copy<Unit>(from: *const u8, into: *mut u8, mut bytes: usize) {
    loop {
        // SAFETY: the unit is within both ranges. The load is volatile so that the loop does not
        // become a call of `memcpy`, which is larger than this whole module.
        unsafe {
            bytes = bytes.unchecked_sub(size_of::<Unit>());
            into.add(bytes).cast::<Unit>().write(from.add(bytes).cast::<Unit>().read_volatile());
        }
        if bytes == 0 {
            return;
        }
    }
}

/// How far `address` is into its word.
#[inline(always)]
fn skew(address: MramAddress) -> usize {
    address.offset() as usize % WORD
}

#[inline(always)]
fn word_start(address: MramAddress) -> MramAddress {
    MramAddress::new(address.offset() & !(WORD as u32 - 1))
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn steps_are_legal_and_cover_the_transfer(
            start in 0..32u32,
            wram_start in 0..32usize,
            total in prop_oneof![1..40usize, 1..10_000usize],
        ) {
            let (mut done, mut partial_steps) = (0, 0);
            while done < total {
                let (mram, wram) = (MramAddress::new(start).byte_add(done), wram_start + done);
                let step = Step::first(mram, wram, total - done);
                prop_assert!((1..=total - done).contains(&step.bytes));
                prop_assert!(skew(mram) + step.bytes <= step.dma_bytes());
                if step.route == Route::Direct {
                    prop_assert!(is_one_dma::<u8>(mram, wram, step.bytes));
                } else {
                    prop_assert!(is_one_dma::<u8>(word_start(mram), 0, step.dma_bytes()));
                    prop_assert!(step.dma_bytes() <= BOUNCE_BYTES);
                }
                prop_assert_eq!(step.route == Route::Partial, step.bytes < WORD);
                partial_steps += usize::from(step.route == Route::Partial);
                done += step.bytes;
            }
            prop_assert!(partial_steps <= 2);
        }
    }
}
