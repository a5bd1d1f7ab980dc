//! Condition codes.

/// What a jump or set shape tests. `x` is the instruction's result and `a` its first source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    /// Never.
    False,
    /// Always.
    True,
    /// `x` is 0; also written `eq`.
    Z,
    /// `x` is not 0; also written `neq`.
    Nz,
    /// `x` is 0 and ZF was set.
    Xz,
    /// Not `xz`.
    Xnz,
    /// `x` is not negative.
    Pl,
    /// `x` is negative.
    Mi,
    /// `x` is even.
    E,
    /// `x` is odd.
    O,
    /// `a` is 0.
    Sz,
    /// `a` is not 0.
    Snz,
    /// `a` is not negative.
    Spl,
    /// `a` is negative.
    Smi,
    /// `a` is even.
    Se,
    /// `a` is odd.
    So,
    /// Signed overflow.
    Ov,
    /// No signed overflow.
    Nov,
    /// Carry out, which after a subtraction means no borrow; written `c` on additions.
    Geu,
    /// No carry out; written `nc` on additions.
    Ltu,
    /// Unsigned less or equal.
    Leu,
    /// Unsigned greater.
    Gtu,
    /// Signed less.
    Lts,
    /// Signed greater or equal.
    Ges,
    /// Signed less or equal.
    Les,
    /// Signed greater.
    Gts,
    /// `leu` over two words.
    Xleu,
    /// `gtu` over two words.
    Xgtu,
    /// `les` over two words.
    Xles,
    /// `gts` over two words.
    Xgts,
    /// `nc5` to `nc14`: no carry into this bit.
    NoCarryInto(u8),
    /// Bit 5 of the shift count is set.
    Sh32,
    /// Bit 5 of the shift count is clear.
    Nsh32,
    /// A bit count reached its maximum.
    Max,
    /// Not `max`.
    Nmax,
    /// Bits 15:8 of both factors are 0.
    Small,
    /// Not `small`.
    Large,
}
