//! Arithmetic and conditions, apart from any machine state.

use dpu_isa::{Condition, Factor};

/// What an instruction computed: all that a condition can ask about, except the old ZF.
#[derive(Clone, Copy)]
pub(crate) struct Computed {
    /// The value of `ra`.
    pub a: u32,
    /// The second source.
    pub b: u32,
    /// The result.
    pub x: u32,
    pub carry: bool,
    pub overflow: bool,
    /// A bit count reached its maximum.
    pub maximal: bool,
}

impl Computed {
    #[inline(always)]
    pub fn new(a: u32, b: u32, x: u32) -> Self {
        Self { a, b, x, carry: false, overflow: false, maximal: false }
    }

    /// With the result `p + q + carry`. Subtraction passes the complement as `q`.
    #[inline(always)]
    pub fn sum(a: u32, b: u32, (p, q, carry): (u32, u32, bool)) -> Self {
        let (x, carry) = p.carrying_add(q, carry);
        let overflow = is_negative((p ^ x) & (q ^ x));
        Self { carry, overflow, ..Self::new(a, b, x) }
    }

    #[inline(always)]
    pub fn count(a: u32, x: u32, maximum: u32) -> Self {
        Self { maximal: x == maximum, ..Self::new(a, 0, x) }
    }

    /// `zero_flag` is ZF as it was before the instruction.
    #[inline(always)]
    pub fn satisfies(self, condition: Condition, zero_flag: bool) -> bool {
        let Self { a, b, x, carry, overflow, maximal } = self;
        let zero = x == 0;
        let both_zero = zero & zero_flag;
        let less = is_negative(x) != overflow;
        match condition {
            Condition::False => false,
            Condition::True => true,
            Condition::Z => zero,
            Condition::Nz => !zero,
            Condition::Xz => both_zero,
            Condition::Xnz => !both_zero,
            Condition::Pl => !is_negative(x),
            Condition::Mi => is_negative(x),
            Condition::E => x & 1 == 0,
            Condition::O => x & 1 != 0,
            Condition::Sz => a == 0,
            Condition::Snz => a != 0,
            Condition::Spl => !is_negative(a),
            Condition::Smi => is_negative(a),
            Condition::Se => a & 1 == 0,
            Condition::So => a & 1 != 0,
            Condition::Ov => overflow,
            Condition::Nov => !overflow,
            Condition::Geu => carry,
            Condition::Ltu => !carry,
            Condition::Leu => !carry | zero,
            Condition::Gtu => carry & !zero,
            Condition::Lts => less,
            Condition::Ges => !less,
            Condition::Les => less | zero,
            Condition::Gts => !less & !zero,
            Condition::Xleu => !carry | both_zero,
            Condition::Xgtu => carry & !both_zero,
            Condition::Xles => less | both_zero,
            Condition::Xgts => !less & !both_zero,
            Condition::NoCarryInto(bit) => (a ^ b ^ x).wrapping_shr(bit.into()) & 1 == 0,
            Condition::Sh32 => b & 32 != 0,
            Condition::Nsh32 => b & 32 == 0,
            Condition::Max => maximal,
            Condition::Nmax => !maximal,
            Condition::Small => (a | b) & 0xFF00 == 0,
            Condition::Large => (a | b) & 0xFF00 != 0,
        }
    }
}

#[inline(always)]
fn is_negative(x: u32) -> bool {
    x.cast_signed() < 0
}

/// The bits that `lsl` drops.
#[inline(always)]
pub(crate) fn lslx(a: u32, count: u32) -> u32 {
    (u64::from(a) << (count & 31) >> 32) as u32
}

/// The bits that `lsr` drops.
#[inline(always)]
pub(crate) fn lsrx(a: u32, count: u32) -> u32 {
    (u64::from(a) << 32 >> (count & 31)) as u32
}

/// The leading bits that repeat the sign, which is not counted.
#[inline(always)]
pub(crate) fn cls(a: u32) -> u32 {
    if is_negative(a) { a.leading_ones() - 1 } else { a.leading_zeros() - 1 }
}

#[inline(always)]
pub(crate) fn cmpb4(a: u32, b: u32) -> u32 {
    u32::from_le_bytes((a ^ b).to_le_bytes().map(|difference| u8::from(difference == 0)))
}

/// The byte of `value` that a multiplication reads, extended.
#[inline(always)]
pub(crate) fn factor(which: Factor, value: u32) -> u32 {
    match which {
        Factor::Ul => value & 0xFF,
        Factor::Uh => value >> 8 & 0xFF,
        Factor::Sl => value as i8 as u32,
        Factor::Sh => (value >> 8) as i8 as u32,
    }
}
