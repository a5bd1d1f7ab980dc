//! Changes of one value that several tasklets make at once.

#![expect(unsafe_code, reason = "the locks make a read and a write one step")]

use core::slice;

use super::{
    Mram,
    split::{WORD, is_within_word},
    transfer::Window,
    word_lock,
};
use crate::Plain;

/// Each of these is one step to the others, as on an atomic integer. [`get`](Self::get),
/// [`set`](Self::set), `read` and `write` of the *same* value take no part in that: while updates
/// may be under way, use [`load`](Self::load) and [`swap`](Self::swap). Neighbouring values can be
/// accessed in any way.
impl<T: Plain> Mram<'_, T> {
    /// Replaces the value with `change(value)`, and returns the old one. No update is lost.
    ///
    /// `change` runs under no lock, so it may use MRAM, update other values and take locks. It runs
    /// again, with the new value, whenever another tasklet got in first.
    ///
    /// ```no_run
    /// # use dpu_rt::prelude::*;
    /// #[mram]
    /// static WEIGHTS: [f32; 1000];
    ///
    /// WEIGHTS.at(7).update(|weight| weight * 0.5);
    /// ```
    #[inline]
    pub fn update(self, mut change: impl FnMut(T) -> T) -> T {
        let (Ok(old) | Err(old)) = self.try_update(|value| Some(change(value)));
        old
    }

    /// Like [`update`](Self::update), but `change` can leave the value as it is.
    ///
    /// # Errors
    ///
    /// The value, if `change` returned `None` for it.
    #[inline]
    pub fn try_update(self, mut change: impl FnMut(T) -> Option<T>) -> Result<T, T> {
        let mut seen = self.load();
        while let Some(new) = change(seen) {
            match self.compare_exchange(seen, new) {
                Ok(old) => return Ok(old),
                Err(other) => seen = other,
            }
        }
        Err(seen)
    }

    /// The value, between two updates.
    #[inline]
    pub fn load(self) -> T {
        self.exchange(|_| None)
    }

    /// Replaces the value, and returns the old one.
    #[inline]
    pub fn swap(self, new: T) -> T {
        // The race checker knows an update by its read, which must stay even if nobody wants it.
        self.exchange(|old| {
            core::hint::black_box(old);
            Some(new)
        })
    }

    /// Replaces the value if it has the same bits as `current`, and returns the old one.
    ///
    /// # Errors
    ///
    /// The value, if it differs.
    #[inline]
    pub fn compare_exchange(self, current: T, new: T) -> Result<T, T> {
        let old = self.exchange(|old| same_bits(&old, &current).then_some(new));
        if same_bits(&old, &current) { Ok(old) } else { Err(old) }
    }

    /// `change` runs under the locks, so it is never a caller's code.
    #[inline(always)]
    fn exchange(self, change: impl FnOnce(T) -> Option<T>) -> T {
        let address = self.address();
        let mut window = Window::<T>::new();
        // SAFETY: this is the address of a `T`, and both transfers run under its words' locks.
        let access = || unsafe {
            let old = window.load(address);
            if let Some(new) = change(old) {
                window.store(address, new);
            }
            old
        };
        if const { is_within_word::<T>() } {
            word_lock::with_word(address, access)
        } else {
            word_lock::with_words(address, Window::<T>::bytes(address) / WORD, access)
        }
    }
}

/// Unlike `==`, this holds for a NaN, which could otherwise never be replaced.
#[inline(always)]
fn same_bits<T: Plain>(a: &T, b: &T) -> bool {
    #[inline(always)]
    fn units<T: Plain, Unit: Plain>(value: &T) -> slice::Iter<'_, Unit> {
        assert!(align_of::<Unit>() <= align_of::<T>());
        let len = size_of::<T>() / size_of::<Unit>();
        // SAFETY: the units are aligned and within the value, which has no padding.
        unsafe { slice::from_raw_parts((&raw const *value).cast(), len) }.iter()
    }
    match const { align_of::<T>() } {
        1 => units::<T, u8>(a).eq(units::<T, u8>(b)),
        2 => units::<T, u16>(a).eq(units::<T, u16>(b)),
        _ => units::<T, u32>(a).eq(units::<T, u32>(b)),
    }
}

macro_rules! fetch_methods {
    ($($ty:ty)*) => {$(
        /// Each is faster than [`update`](Self::update), and never has to try again.
        impl Mram<'_, $ty> {
            fetch_methods! { @each $ty:
                fetch_add <$ty>::wrapping_add, "Adds `operand`, wrapping,";
                fetch_sub <$ty>::wrapping_sub, "Subtracts `operand`, wrapping,";
                fetch_and core::ops::BitAnd::bitand, "Clears the bits that `operand` lacks,";
                fetch_or core::ops::BitOr::bitor, "Sets the bits of `operand`,";
                fetch_xor core::ops::BitXor::bitxor, "Flips the bits of `operand`,";
                fetch_min Ord::min, "Lowers the value to at most `operand`,";
                fetch_max Ord::max, "Raises the value to at least `operand`,";
            }
        }
    )*};
    (@each $ty:ty: $($name:ident $operation:expr, $doc:literal;)*) => {$(
        #[doc = concat!($doc, " and returns the old value.")]
        #[inline]
        pub fn $name(self, operand: $ty) -> $ty {
            self.exchange(|old| Some($operation(old, operand)).filter(|&new| new != old))
        }
    )*};
}

fetch_methods!(u8 u16 u32 u64 i8 i16 i32 i64);
