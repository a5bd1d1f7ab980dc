//! The arithmetic that cuts a transfer into those that DMA can do.
//!
//! DMA moves whole 8-byte *words*. Variables and allocations are padded to words, so the word
//! around an element never belongs to anything else.

pub use dpu_sys::chip::DMA_ALIGN as WORD;
use dpu_sys::{MramAddress, chip::DMA_MAX_BYTES};

/// The stack buffer through which misaligned data passes. Copying out of it takes far longer than
/// filling it, so a larger one would gain little.
pub const BOUNCE_BYTES: usize = 64;

/// How far `address` is into its word.
#[inline(always)]
pub fn skew(address: MramAddress) -> usize {
    address.offset() as usize % WORD
}

/// The same for the address of a `T`, which may be known from the type alone.
#[inline(always)]
pub fn skew_of<T>(address: MramAddress) -> usize {
    address.offset() as usize & max_skew::<T>()
}

pub const fn max_skew<T>() -> usize {
    WORD.saturating_sub(align_of::<T>())
}

#[inline(always)]
pub fn word_start(address: MramAddress) -> MramAddress {
    MramAddress::new(address.offset() & !(WORD as u32 - 1))
}

/// `bytes`, rounded up to whole words.
#[inline(always)]
pub fn padded(bytes: usize) -> usize {
    bytes.wrapping_add(WORD - 1) & !(WORD - 1)
}

/// The bytes from `start` up to `end`.
#[inline(always)]
pub fn distance(start: MramAddress, end: MramAddress) -> usize {
    end.offset().wrapping_sub(start.offset()) as usize
}

/// Whether no `T` ever crosses from one word into the next.
pub const fn is_within_word<T>() -> bool {
    size_of::<T>() == align_of::<T>() && size_of::<T>() <= WORD
}

/// Folds to a constant wherever the compiler knows the length and the low address bits.
#[inline(always)]
pub fn is_one_dma<T>(mram: MramAddress, wram: usize, bytes: usize) -> bool {
    let is_aligned =
        align_of::<T>() >= WORD || (mram.offset() as usize | wram | bytes).is_multiple_of(WORD);
    is_aligned && bytes != 0 && bytes <= DMA_MAX_BYTES
}

/// The part of a transfer that one DMA moves.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub route: Route,
    pub bytes: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Route {
    /// Whole words, straight to or from the caller's memory.
    Direct,
    /// Whole words, through the bounce buffer because the caller's memory is misaligned.
    Bounced,
    /// Part of one word, through the bounce buffer.
    Partial,
}

impl Step {
    #[inline(always)]
    pub fn first(mram: MramAddress, wram: usize, bytes: usize) -> Self {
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
    pub fn dma_bytes(self) -> usize {
        if self.route == Route::Partial { WORD } else { self.bytes }
    }
}

/// The settings of this module's property tests, and of those beside it.
#[cfg(test)]
pub fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn steps_are_legal_and_cover_the_transfer(
            start in 0..32u32,
            wram_start in 0..32usize,
            total in prop_oneof![1..40usize, 1..10_000usize],
        ) {
            let (mut done, mut partial_steps, mut direct_steps) = (0, 0, 0);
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
                prop_assert!(step.route != Route::Bounced || skew(mram) != wram % WORD);
                partial_steps += usize::from(step.route == Route::Partial);
                direct_steps += usize::from(step.route == Route::Direct);
                done += step.bytes;
            }
            prop_assert!(partial_steps <= 2);
            prop_assert!(direct_steps <= total.div_ceil(DMA_MAX_BYTES));
        }
    }
}
