//! The WRAM through which records pass on their way to or from MRAM.

#![expect(unsafe_code, reason = "records lie in a cache as they do in MRAM")]

use core::{error::Error, fmt, mem::MaybeUninit};

use dpu_sys::{MramAddress, chip::DMA_MAX_BYTES};

use super::split::{WORD, is_within_word, max_skew, skew_of};
use crate::Plain;

/// The WRAM of a [`Reader`](super::Reader) or [`Writer`](super::Writer): a multiple of 8 bytes, up
/// to 2048. It costs nothing to make.
///
/// They borrow it, rather than own it, so that their positions can stay in registers.
#[repr(C, align(8))]
pub struct Cache<const BYTES: usize>(MaybeUninit<[u8; BYTES]>);

impl<const BYTES: usize> Cache<BYTES> {
    /// An empty cache.
    #[inline(always)]
    pub const fn new() -> Self {
        const {
            let is_one_dma = BYTES.is_multiple_of(WORD) && BYTES >= WORD && BYTES <= DMA_MAX_BYTES;
            assert!(is_one_dma, "the size of a cache must be a multiple of 8 from 8 to 2048");
        }
        Self(MaybeUninit::uninit())
    }

    /// Whether a `T` fits, wherever in its first word it starts.
    pub(super) const fn holds<T>() -> bool {
        size_of::<T>() != 0 && max_skew::<T>() + size_of::<T>() <= BYTES
    }

    /// How many bytes of whole records to cache from `address` on, after its skew. Where it can,
    /// this makes the next cacheful start on a word, or else at the same skew.
    #[inline(always)]
    pub(super) fn room<T>(address: MramAddress) -> usize {
        if const { is_within_word::<T>() } {
            return BYTES - skew_of::<T>(address);
        }
        const {
            if Self::holds::<T>() {
                let most = (BYTES - max_skew::<T>()) / size_of::<T>() * size_of::<T>();
                let mut even = most;
                while !even.is_multiple_of(WORD) {
                    even -= size_of::<T>();
                }
                if even == 0 { most } else { even }
            } else {
                0
            }
        }
    }

    #[inline(always)]
    pub(super) fn as_mut_ptr(&mut self) -> *mut u8 {
        self.0.as_mut_ptr().cast()
    }
}

impl<const BYTES: usize> Default for Cache<BYTES> {
    #[inline(always)]
    fn default() -> Self {
        Self::new()
    }
}

impl<const BYTES: usize> fmt::Debug for Cache<BYTES> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cache").finish_non_exhaustive()
    }
}

/// A `T` in a cache, which aligns nothing to more than 8.
#[derive(Clone, Copy)]
#[repr(C, packed(8))]
pub(super) struct Cached<T>(T);

impl<T: Plain> Cached<T> {
    /// # Safety
    ///
    /// `place` holds a record.
    #[inline(always)]
    pub(super) unsafe fn read(place: *const u8) -> T {
        // SAFETY: a record has the alignment that it has in MRAM, which is that of `Self`.
        unsafe { place.cast::<Self>().read().0 }
    }

    /// # Safety
    ///
    /// `place` is that of a record.
    #[inline(always)]
    pub(super) unsafe fn write(place: *mut u8, record: T) {
        // SAFETY: as for `read`.
        unsafe { place.cast::<Self>().write(Self(record)) }
    }
}

/// The records would go past the end of the view, so none was transferred.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, defmt_lite::Format)]
pub struct PastEnd;

impl fmt::Display for PastEnd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the records go past the end of the MRAM view")
    }
}

impl Error for PastEnd {}

#[cfg(test)]
mod tests {
    use super::*;

    fn check<T, const BYTES: usize>() {
        for address in (0..16).step_by(align_of::<T>()).map(MramAddress::new) {
            let room = Cache::<BYTES>::room::<T>(address);
            assert!(room.is_multiple_of(size_of::<T>()));
            assert!(skew_of::<T>(address) + room <= BYTES);
            assert_eq!(room != 0, Cache::<BYTES>::holds::<T>());
        }
    }

    #[test]
    fn the_room_is_whole_records_and_fits_after_any_skew() {
        macro_rules! check {
            ($($ty:ty),*) => {$(
                check::<$ty, 8>();
                check::<$ty, 24>();
                check::<$ty, 256>();
                check::<$ty, 2048>();
            )*};
        }
        check!(
            u8, u16, u32, u64, u128, [u8; 3], [u16; 5], [u32; 2], [u32; 3], [u8; 249], [u64; 32]
        );
    }
}
