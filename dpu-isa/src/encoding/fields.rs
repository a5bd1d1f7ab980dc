//! Where each field lies in a word.

use super::EncodeError;
use crate::{Constant, Dest, Pair, Reg, Shape, Size, Source};

/// Adjacent bits of a word, given by where the lowest and the highest bit of a value go.
/// `Run(15, 12)` holds its four bits in reverse.
#[derive(Clone, Copy)]
struct Run(u32, u32);

impl Run {
    const fn width(self) -> u32 {
        self.0.abs_diff(self.1) + 1
    }

    fn position(self) -> u32 {
        self.0.min(self.1)
    }

    /// The run's share of `bits`, taken from value order to word order or back.
    fn cut(self, bits: u32) -> u32 {
        let unused = u32::BITS - self.width();
        if self.0 <= self.1 { bits & (u32::MAX >> unused) } else { bits.reverse_bits() >> unused }
    }
}

/// The runs that hold a value, least significant first.
#[derive(Clone, Copy)]
pub struct Field(&'static [Run]);

impl Field {
    fn width(self) -> u32 {
        self.0.iter().map(|run| run.width()).sum()
    }

    /// A word that holds the low bits of `value` here, and zeros elsewhere.
    pub fn put(self, value: impl Into<u32>) -> u64 {
        let mut rest = value.into();
        let mut word = 0;
        for run in self.0 {
            word |= u64::from(run.cut(rest)) << run.position();
            rest >>= run.width();
        }
        word
    }

    pub fn put_signed(self, operand: &'static str, value: i32) -> Result<u64, EncodeError> {
        let unused = u32::BITS - self.width();
        self.put_within(operand, value, i32::MIN >> unused, i32::MAX >> unused)
    }

    pub fn put_unsigned(self, operand: &'static str, value: i32) -> Result<u64, EncodeError> {
        self.put_within(operand, value, 0, (1 << self.width()) - 1)
    }

    pub fn put_within(
        self,
        operand: &'static str,
        value: i32,
        min: i32,
        max: i32,
    ) -> Result<u64, EncodeError> {
        if (min..=max).contains(&value) {
            Ok(self.put(value.cast_unsigned()))
        } else {
            Err(EncodeError::OutOfRange { operand, value, min, max })
        }
    }

    pub fn get(self, word: u64) -> u32 {
        self.0
            .iter()
            .rev()
            .fold(0, |value, run| (value << run.width()) | run.cut((word >> run.position()) as u32))
    }

    pub fn get_signed(self, word: u64) -> i32 {
        let unused = u32::BITS - self.width();
        (self.get(word) << unused).cast_signed() >> unused
    }
}

// Fields that all groups share.

/// The group, or in group W the operation.
pub const T: Field = Field(&[Run(44, 47)]);
/// The destination.
pub const C: Field = Field(&[Run(39, 43)]);
/// The top of `C`, which is [`ABSENT`] when `C` names no general register.
pub const C_TOP: Field = Field(&[Run(42, 43)]);
/// The first source.
pub const A: Field = Field(&[Run(34, 38)]);
/// The top of `A`.
pub const A_TOP: Field = Field(&[Run(37, 38)]);
/// The second source.
pub const B: Field = Field(&[Run(17, 19), Run(32, 33)]);
/// The top of `B`, which is [`ABSENT`] when there is no second register.
pub const B_TOP: Field = Field(&[Run(32, 33)]);
/// Set when `B` names a pair.
pub const B_IS_PAIR: Field = Field(&[Run(16, 16)]);
/// The opcode.
pub const F: Field = Field(&[Run(28, 31)]);
/// The opcode, where its lowest bit has another use.
pub const F_TOP: Field = Field(&[Run(29, 31)]);
/// The condition.
pub const K: Field = Field(&[Run(24, 27)]);
/// The sub-opcode.
pub const X: Field = Field(&[Run(20, 23)]);
/// The jump target.
pub const P: Field = Field(&[Run(0, 15)]);
/// A shift count.
pub const SHIFT: Field = Field(&[Run(20, 23), Run(28, 28)]);

/// No general register's number has these top two bits, which frees the rest of its field.
pub const ABSENT: u32 = 3;

// The standard immediate, at its widths. The destination `zero` lends it the bits it has spare.

const IMM_3_0: Run = Run(20, 23);
const IMM_7_4: Run = Run(16, 19);
const IMM_11_8: Run = Run(15, 12);
const IMM_23_12: Run = Run(0, 11);
const IMM_31_24: Run = Run(24, 31);
const SPARE_C: Run = Run(39, 41);
const SPARE_L: Run = Run(44, 44);

pub const IMM8: Field = Field(&[IMM_3_0, IMM_7_4]);
const IMM11: Field = Field(&[IMM_3_0, IMM_7_4, SPARE_C]);
const IMM12: Field = Field(&[IMM_3_0, IMM_7_4, SPARE_C, SPARE_L]);
pub const IMM24: Field = Field(&[IMM_3_0, IMM_7_4, IMM_11_8, IMM_23_12]);
const IMM27: Field = Field(&[IMM_3_0, IMM_7_4, IMM_11_8, IMM_23_12, SPARE_C]);
const IMM28: Field = Field(&[IMM_3_0, IMM_7_4, IMM_11_8, IMM_23_12, SPARE_C, SPARE_L]);
pub const IMM32: Field = Field(&[IMM_3_0, IMM_7_4, IMM_11_8, IMM_23_12, IMM_31_24]);

/// Group V: a 32-bit immediate, with a pair or `zero` as the destination.
pub mod v {
    use super::{Field, IMM_3_0, IMM_11_8, IMM_23_12, IMM_31_24, Run};

    /// The operation for a pair, or [`ZERO_KIND`].
    pub const KIND: Field = Field(&[Run(45, 47)]);
    pub const ZERO_KIND: u32 = 3;
    pub const ZERO_OPERATION: Field = Field(&[Run(40, 43)]);
    pub const PAIR_IMM: Field =
        Field(&[IMM_3_0, Run(34, 36), Run(44, 44), IMM_11_8, IMM_23_12, IMM_31_24]);
    pub const ZERO_IMM: Field =
        Field(&[IMM_3_0, Run(34, 36), Run(39, 39), IMM_11_8, IMM_23_12, IMM_31_24]);
}

/// Group A: add, subtract, multiply, time.
pub mod a {
    use super::{Dest, Field, Run, Shape};

    pub const DEST: Field = Field(&[Run(39, 41), Run(44, 45)]);
    pub const DEST_IS_PAIR: Field = Field(&[Run(46, 46)]);
    pub const CONDITION: Field = Field(&[Run(24, 28)]);
    /// `sub` and `subc` take a sixth condition bit from their opcode.
    pub const SUB_CONDITION: Field = Field(&[Run(24, 28), Run(30, 30)]);

    /// The immediate gives way to a jump target, and gains what the destination `zero` has spare.
    pub fn immediate(dest: Dest, shape: Shape) -> Field {
        match (dest, shape) {
            (Dest::Zero, Shape::Jump(_)) => super::IMM11,
            (Dest::Zero, _) => super::IMM27,
            (_, Shape::Jump(_)) => super::IMM8,
            _ => super::IMM24,
        }
    }
}

/// Group L: logic, shifts, calls.
pub mod l {
    use super::{Dest, Field, Run, Shape};

    pub const MARK: Field = Field(&[Run(47, 47)]);
    pub const DEST_IS_PAIR: Field = Field(&[Run(44, 44)]);
    pub const SHIFT_CONDITION: Field = Field(&[Run(24, 27), Run(29, 29)]);
    pub const CONSTANT_SHIFT_OPERATION: Field = Field(&[Run(16, 19)]);

    /// As in group A, but `zero` has one more bit spare.
    pub fn immediate(dest: Dest, shape: Shape) -> Field {
        match (dest, shape) {
            (Dest::Zero, Shape::Jump(_)) => super::IMM12,
            (Dest::Zero, _) => super::IMM28,
            (_, Shape::Jump(_)) => super::IMM8,
            _ => super::IMM24,
        }
    }
}

/// Group M: memory and control.
pub mod m {
    use super::{Field, IMM_3_0, IMM_7_4, IMM_11_8, IMM_23_12, Run, SPARE_C, Size};

    /// The value of `T`.
    pub const GROUP: u32 = 7;

    pub const SAFE: Field = Field(&[Run(28, 28)]);
    pub const BIG_ENDIAN: Field = Field(&[Run(27, 27)]);
    pub const SIZE: Field = Field(&[Run(25, 26)]);
    pub const SIGNED_LOAD: Field = Field(&[Run(24, 24)]);

    pub const STORE_OFFSET12: Field = Field(&[IMM_3_0, SPARE_C, Run(24, 24), IMM_11_8]);
    pub const STORE_OFFSET24: Field = Field(&[IMM_3_0, SPARE_C, Run(24, 24), IMM_11_8, IMM_23_12]);
    const STORED8: Field = Field(&[Run(16, 19), Run(0, 3)]);
    const STORED16: Field = Field(&[Run(16, 19), Run(0, 11)]);

    pub const DMA_LENGTH: Field = Field(&[Run(24, 31)]);

    /// `F` and `C`, which together name a control instruction.
    pub const CONTROL: Field = Field(&[Run(28, 31), Run(39, 43)]);

    pub const LOCK_MARK: Field = Field(&[Run(31, 31)]);
    pub const LOCK_CONDITION: Field = Field(&[Run(24, 25)]);
    pub const LOCK_OFFSET: Field = Field(&[IMM_3_0, IMM_7_4, Run(26, 30), SPARE_C]);

    /// The immediate that a store of this size writes.
    pub fn stored(size: Size) -> Field {
        if size == Size::Byte { STORED8 } else { STORED16 }
    }
}

/// The 5-bit code of a destination. Whether it means a pair is said elsewhere in the word.
pub fn dest_code(dest: Dest) -> u8 {
    match dest {
        Dest::Zero => Constant::Zero as u8,
        Dest::Reg(reg) => reg.number(),
        Dest::Signed(pair) => pair.low().number(),
        Dest::Unsigned(pair) => pair.high().number(),
    }
}

/// The inverse of [`dest_code`]. Codes above that of `zero` are `zero` with spare bits in use.
pub fn dest_from_code(code: u32, is_pair: bool) -> Dest {
    match Reg::new(code as u8) {
        None => Dest::Zero,
        Some(reg) if !is_pair => Dest::Reg(reg),
        Some(reg) if reg == reg.pair().low() => Dest::Signed(reg.pair()),
        Some(reg) => Dest::Unsigned(reg.pair()),
    }
}

pub fn put_a(a: impl Into<Source>) -> u64 {
    A.put(a.into().number())
}

pub fn put_b(b: Reg) -> u64 {
    B.put(b.number())
}

pub fn put_b_pair(b: Pair) -> u64 {
    put_b(b.high()) | B_IS_PAIR.put(true)
}

pub fn put_no_b() -> u64 {
    B_TOP.put(ABSENT)
}
