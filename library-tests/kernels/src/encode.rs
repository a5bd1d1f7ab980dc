//! Arguments and results as bytes, which are the same on the host and on the DPU.
//!
//! Everything here is inlined and calls nothing, so that it adds nothing to a measured size.

use core::{cmp::Ordering, hint::black_box};

/// A value that crosses between the host and the DPU.
pub trait Encode {
    /// Passes the value's bytes to `emit`.
    fn encode(&self, emit: &mut impl FnMut(u8));
}

/// Integers all take 8 bytes, so the width of `usize` does not show.
macro_rules! encode_integers {
    ($($ty:ty)*) => {$(
        impl Encode for $ty {
            #[inline(always)]
            fn encode(&self, emit: &mut impl FnMut(u8)) {
                (*self as u64).to_le_bytes().encode(emit);
            }
        }
    )*};
}
encode_integers!(bool u8 u16 u32 u64 usize i32 i64 Ordering);

/// All NaNs are one value.
macro_rules! encode_floats {
    ($($ty:ty)*) => {$(
        impl Encode for $ty {
            #[inline(always)]
            fn encode(&self, emit: &mut impl FnMut(u8)) {
                // Opaque, or LLVM turns the test below into a call of a float routine.
                let bits = black_box(self.to_bits());
                let is_nan = bits << 1 > <$ty>::INFINITY.to_bits() << 1;
                (if is_nan { <$ty>::NAN.to_bits() } else { bits }).encode(emit);
            }
        }
    )*};
}
encode_floats!(f32 f64);

impl Encode for () {
    #[inline(always)]
    fn encode(&self, _: &mut impl FnMut(u8)) {}
}

impl Encode for [u8] {
    #[inline(always)]
    fn encode(&self, emit: &mut impl FnMut(u8)) {
        for &byte in self {
            emit(byte);
        }
    }
}

macro_rules! encode_as_bytes {
    ($($ty:ty $(, $length:ident)?;)*) => {$(
        impl$(<const $length: usize>)? Encode for $ty {
            #[inline(always)]
            fn encode(&self, emit: &mut impl FnMut(u8)) {
                AsRef::<[u8]>::as_ref(self).encode(emit);
            }
        }
    )*};
}
encode_as_bytes! {
    str;
    [u8; N], N;
    heapless::Vec<u8, N>, N;
    heapless::String<N>, N;
}

impl<T: Encode + ?Sized> Encode for &T {
    #[inline(always)]
    fn encode(&self, emit: &mut impl FnMut(u8)) {
        T::encode(self, emit);
    }
}

impl<T: Encode> Encode for Option<T> {
    #[inline(always)]
    fn encode(&self, emit: &mut impl FnMut(u8)) {
        emit(self.is_some().into());
        if let Some(value) = self {
            value.encode(emit);
        }
    }
}

macro_rules! encode_tuple {
    ($($ty:ident $index:tt),*) => {
        impl<$($ty: Encode),*> Encode for ($($ty,)*) {
            #[inline(always)]
            fn encode(&self, emit: &mut impl FnMut(u8)) {
                $(self.$index.encode(emit);)*
            }
        }
    };
}
encode_tuple!(A 0, B 1);
encode_tuple!(A 0, B 1, C 2);
encode_tuple!(A 0, B 1, C 2, D 3);
