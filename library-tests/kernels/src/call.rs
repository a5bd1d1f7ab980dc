//! Calls a function of any signature with arguments that are given as bytes.

use core::hint::black_box;

use crate::encode::Encode;

/// How many arguments a function can take.
pub const SLOTS: usize = 4;
/// The most bytes in an argument or a result.
pub const SLOT_BYTES: usize = 2048;

/// The bytes of one argument. The function changes them if it takes a `&mut` slice.
#[repr(C, align(8))]
pub struct Slot {
    pub bytes: [u8; SLOT_BYTES],
    pub len: usize,
}

impl Slot {
    pub const EMPTY: Self = Self { bytes: [0; SLOT_BYTES], len: 0 };

    #[inline(always)]
    pub fn contents(&mut self) -> &mut [u8] {
        &mut self.bytes[..self.len.min(SLOT_BYTES)]
    }
}

/// A parameter type. It reads what [`Encode`] writes.
pub trait Argument<'a> {
    fn decode(slot: &'a mut Slot) -> Self;
}

macro_rules! arguments {
    ($($($ty:ty),+ = |$slot:ident| $value:expr;)*) => {$($(
        impl<'a> Argument<'a> for $ty {
            #[inline(always)]
            fn decode($slot: &'a mut Slot) -> Self {
                $value
            }
        }
    )+)*};
}
arguments! {
    u64 = |slot| slot.bytes.first_chunk().map_or(0, |bytes| Self::from_le_bytes(*bytes));
    u8, u32, usize, i32, i64 = |slot| u64::decode(slot) as Self;
    f32, f64 = |slot| Self::from_bits(Argument::decode(slot));
    &'a [u8], &'a mut [u8] = |slot| slot.contents();
    &'a [u32], &'a mut [u32] =
        |slot| bytemuck::try_cast_slice_mut(slot.contents()).unwrap_or_default();
}

impl<'a> Argument<'a> for &'a str {
    /// The ASCII at the start. `from_utf8` would bring its code into every kernel with text.
    #[inline(always)]
    #[expect(unsafe_code)]
    fn decode(slot: &'a mut Slot) -> Self {
        let bytes = slot.contents();
        let end = bytes.iter().position(|byte| !byte.is_ascii()).unwrap_or(bytes.len());
        // SAFETY: ASCII is UTF-8.
        unsafe { str::from_utf8_unchecked(bytes.get(..end).unwrap_or_default()) }
    }
}

/// A function whose parameters are [`Argument`]s, and whose result is [`Encode`].
pub trait Call<'a, Parameters> {
    fn call(self, slots: &'a mut [Slot; SLOTS], emit: &mut impl FnMut(u8));
}

macro_rules! call {
    ($($ty:ident $slot:ident),*) => {
        impl<'a, F, R, $($ty),*> Call<'a, ($($ty,)*)> for F
        where
            F: FnOnce($($ty),*) -> R,
            R: Encode,
            $($ty: Argument<'a>,)*
        {
            #[inline(always)]
            fn call(self, [$($slot,)* ..]: &'a mut [Slot; SLOTS], emit: &mut impl FnMut(u8)) {
                /// Keeps the function's code apart from its caller's, to be measured.
                #[inline(never)]
                fn measured<R, $($ty),*>(function: impl FnOnce($($ty),*) -> R, $($slot: $ty),*) -> R {
                    function($($slot),*)
                }
                measured(self, $(black_box($ty::decode($slot))),*).encode(emit);
            }
        }
    };
}
call!(A a);
call!(A a, B b);
call!(A a, B b, C c);
call!(A a, B b, C c, D d);
