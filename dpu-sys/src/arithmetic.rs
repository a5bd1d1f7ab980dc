//! The steps from which multiplication and division are built.

/// `mul_step`: if the high half of `pair` is odd, adds `a << SHIFT` to the low half. Then shifts
/// the high half right by one.
#[inline(always)]
pub fn mul_step<const SHIFT: u32>(pair: u64, a: u32) -> u64 {
    const { assert!(SHIFT < 32, "the shift must be below 32") };
    on_dpu!([pair, a] { crate::intrinsics::__dpu_mul_step(pair, a, SHIFT) })
}

/// `div_step`: doubles the high half of `pair`. If the low half is at least `a << SHIFT`, takes
/// that from it and adds 1 to the high half.
#[inline(always)]
pub fn div_step<const SHIFT: u32>(pair: u64, a: u32) -> u64 {
    const { assert!(SHIFT < 32, "the shift must be below 32") };
    on_dpu!([pair, a] { crate::intrinsics::__dpu_div_step(pair, a, SHIFT) })
}
