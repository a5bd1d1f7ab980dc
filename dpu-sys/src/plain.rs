//! Data that means the same to the host and to the DPU.

use crate::data::{DataType, Number};

/// Plain data: integers, floats, arrays, and `repr(C)` structs of those.
///
/// `usize`, pointers and references are left out because the host's differ in size; `bool`,
/// `char` and enums because the host could write a value that is not valid. Structs implement it
/// with `#[derive(Plain)]`.
///
/// # Safety
///
/// The type has no padding, every bit pattern is a valid value, and its layout is the same on
/// every target. The derive checks all three.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not plain data",
    label = "the host and the DPU cannot share this type",
    note = "plain data is integers other than `usize` and `isize`, floats, arrays, and structs with `#[derive(Plain)]`"
)]
pub unsafe trait Plain: Copy + Send + Sync + 'static {
    /// The type's structure, which a kernel records and the host checks.
    const TYPE: DataType;
}

macro_rules! numbers {
    ($($ty:ty => $number:ident),*) => {$(
        #[diagnostic::do_not_recommend]
        // SAFETY: a number of fixed size has no padding and no invalid value.
        unsafe impl Plain for $ty {
            const TYPE: DataType = DataType::Number(Number::$number);
        }
    )*};
}

numbers!(u8 => U8, u16 => U16, u32 => U32, u64 => U64, u128 => U128);
numbers!(i8 => I8, i16 => I16, i32 => I32, i64 => I64, i128 => I128);
numbers!(f32 => F32, f64 => F64);

// SAFETY: an array is its elements and nothing else.
unsafe impl<T: Plain, const N: usize> Plain for [T; N] {
    const TYPE: DataType = DataType::Array { element: &T::TYPE, len: N };
}

/// The value whose bytes are all 0.
#[inline(always)]
pub const fn zeroed<T: Plain>() -> T {
    // SAFETY: every bit pattern is a valid `T`.
    unsafe { core::mem::zeroed() }
}

/// The bytes of `values`.
#[inline(always)]
pub const fn bytes_of<T: Plain>(values: &[T]) -> &[u8] {
    // SAFETY: there is no padding, so every byte is initialised.
    unsafe { core::slice::from_raw_parts(values.as_ptr().cast(), size_of_val(values)) }
}

/// The bytes of `values`, to overwrite.
#[inline(always)]
pub const fn bytes_of_mut<T: Plain>(values: &mut [T]) -> &mut [u8] {
    // SAFETY: there is no padding, and whatever is written leaves valid values.
    unsafe { core::slice::from_raw_parts_mut(values.as_mut_ptr().cast(), size_of_val(values)) }
}
