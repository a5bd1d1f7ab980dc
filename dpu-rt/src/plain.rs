//! Data that means the same to the host and to the DPU.

#![expect(unsafe_code, reason = "the trait is a promise about layout")]

/// Plain data: integers, floats, arrays, and `repr(C)` structs of those.
///
/// `usize`, pointers and references are left out because the host's differ in size; `bool`,
/// `char` and enums because the host could write a value that is not valid.
///
/// ```
/// #[derive(Clone, Copy, dpu_rt::Plain)]
/// #[repr(C)]
/// struct Edge {
///     weight: f64,
///     ends: [u32; 2],
/// }
/// ```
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
pub unsafe trait Plain: Copy + Send + Sync + 'static {}

macro_rules! plain {
    ($($ty:ty)*) => {$(
        #[diagnostic::do_not_recommend]
        // SAFETY: a number of fixed size has no padding and no invalid value.
        unsafe impl Plain for $ty {}
    )*};
}

plain!(u8 u16 u32 u64 u128 i8 i16 i32 i64 i128 f32 f64);

// SAFETY: an array is its elements and nothing else.
unsafe impl<T: Plain, const N: usize> Plain for [T; N] {}

/// The value whose bytes are all 0.
#[inline(always)]
pub const fn zeroed<T: Plain>() -> T {
    // SAFETY: every bit pattern is a valid `T`.
    unsafe { core::mem::zeroed() }
}

/// `size_of`, for plain data only.
pub const fn plain_size<T: Plain>() -> usize {
    size_of::<T>()
}
