//! The number of each operation within its group.

use super::conditions::{Class, Shapes};
use crate::{AluOp, BitOp, DmaOp, Factor, ShiftAddOp, Size, StepOp, UnaryOp};

/// Operations and their codes, for look-up in both directions.
#[derive(Clone, Copy)]
pub struct Table<T: 'static>(&'static [(T, u32)]);

impl<T: Copy + PartialEq> Table<T> {
    pub fn code(self, operation: T) -> Option<u32> {
        self.0.iter().find(|entry| entry.0 == operation).map(|entry| entry.1)
    }

    /// The code, from a table that lists every operation of its type.
    pub fn code_of_any(self, operation: T) -> u32 {
        self.code(operation).expect("the table is complete")
    }

    pub fn operation(self, code: u32) -> Option<T> {
        self.0.iter().find(|entry| entry.1 == code).map(|entry| entry.0)
    }
}

/// Group W, and group V with the destination `zero`.
pub const WIDE: Table<AluOp> = {
    use AluOp::*;
    Table(&[(Add, 0), (Addc, 1), (Rsub, 2), (Rsubc, 3), (Xor, 4), (And, 5), (Or, 6)])
};
/// Group V with a pair as the destination.
pub const WIDE_INTO_PAIR: Table<AluOp> = Table(&[(AluOp::Add, 0), (AluOp::And, 1), (AluOp::Or, 2)]);

/// Group A.
pub mod a {
    use super::{AluOp, AluOp::*, Factor::*, Table};

    /// In `F_TOP`.
    pub const ARITHMETIC: Table<AluOp> =
        Table(&[(Add, 0), (Addc, 1), (Rsub, 2), (Rsubc, 3), (Sub, 4), (Subc, 5)]);
    /// In `X`, when [`ARITHMETIC`] has a second register.
    pub const ARITHMETIC_X: u32 = 12;
    /// In `X`, with `F_TOP` = 0.
    pub const MULTIPLY: Table<AluOp> = Table(&[
        (Mul(Ul, Ul), 0),
        (Mul(Ul, Uh), 1),
        (Mul(Uh, Ul), 2),
        (Mul(Uh, Uh), 3),
        (Mul(Sl, Sl), 4),
        (Mul(Sl, Sh), 5),
        (Mul(Sh, Sl), 6),
        (Mul(Sh, Sh), 7),
        (Mul(Sl, Ul), 8),
        (Mul(Sl, Uh), 9),
        (Mul(Sh, Ul), 10),
        (Mul(Sh, Uh), 11),
    ]);
    pub const TIME_F_TOP: u32 = 1;
    pub const TIME_X: u32 = 8;
    pub const TIME_A: u32 = 24;
    pub const TIME_CFG_A: u32 = 25;
}

/// Group L.
pub mod l {
    use super::{AluOp, AluOp::*, ShiftAddOp, StepOp, Table, UnaryOp};

    /// In `F` with an immediate, and in `X` with a register.
    pub const LOGIC: Table<AluOp> = Table(&[
        (Hash, 1),
        (Xor, 8),
        (Nxor, 9),
        (And, 10),
        (Or, 11),
        (Andn, 12),
        (Orn, 13),
        (Nor, 14),
        (Nand, 15),
    ]);
    /// The logic code of `call`.
    pub const CALL: u32 = 0;
    pub const SHIFT: Table<AluOp> = Table(&[
        (Rol, 2),
        (Lsl, 4),
        (Lslx, 5),
        (Lsl1, 6),
        (Lsl1x, 7),
        (Asr, 8),
        (Ror, 10),
        (Lsr, 12),
        (Lsrx, 13),
        (Lsr1, 14),
        (Lsr1x, 15),
    ]);
    /// In `X`, with [`UNARY_F`].
    pub const UNARY: Table<UnaryOp> = {
        use UnaryOp::*;
        Table(&[
            (Cao, 0),
            (Clo, 1),
            (Cls, 2),
            (Clz, 3),
            (Extub, 4),
            (Extsb, 5),
            (Extuh, 6),
            (Extsh, 7),
        ])
    };
    /// In `F_TOP`.
    pub const SHIFT_ADD: Table<ShiftAddOp> = {
        use ShiftAddOp::*;
        Table(&[(RolAdd, 0), (LsrAdd, 1), (LslAdd, 2), (LslSub, 3)])
    };
    /// In `F_TOP`, with a pair in `B`.
    pub const STEP: Table<StepOp> = Table(&[(StepOp::Mul, 2), (StepOp::Div, 3)]);
    pub const MOVD_F_TOP: u32 = 1;
    pub const SWAPD_F_TOP: u32 = 5;

    // Values of `F` without a second register.
    pub const SATS_F: u32 = 2;
    pub const UNARY_F: u32 = 3;
    /// Its two low bits belong to the count and to the condition.
    pub const CONSTANT_SHIFT_F: u32 = 0b0100;

    // Values of `F` with one.
    pub const CMPB4_F: u32 = 8;
    pub const LOGIC_F: u32 = 12;
    /// Its bit 1 belongs to the condition.
    pub const SHIFT_F: u32 = 0b1101;
}

/// Group M.
pub mod m {
    use super::{BitOp, DmaOp, Size, Table};

    pub const SIZE: Table<Size> =
        Table(&[(Size::Byte, 0), (Size::Half, 1), (Size::Word, 2), (Size::Double, 3)]);
    /// In `P`.
    pub const DMA: Table<DmaOp> = Table(&[(DmaOp::Ldma, 0), (DmaOp::Ldmai, 1), (DmaOp::Sdma, 2)]);
    pub const ACCESS_F_TOP: u32 = 2;
    /// A load that extends into a pair, or a store that ORs in `id`.
    pub const EXTENDED_ACCESS_F_TOP: u32 = 3;

    /// In `CONTROL`.
    pub const RUN: Table<BitOp> = Table(&[
        (BitOp::ClrRun, control(2, 25)),
        (BitOp::Resume, control(2, 26)),
        (BitOp::Boot, control(2, 27)),
        (BitOp::ReadRun, control(3, 24)),
    ]);
    pub const FAULT: u32 = control(2, 28);
    pub const STOP: u32 = control(2, 29);
    /// `nop` is `tell` with `zero` as its source.
    pub const TELL: u32 = control(0, 24);

    const fn control(f: u32, c: u32) -> u32 {
        (c << 4) | f
    }
}

/// The shapes of an operation of group A.
pub fn arithmetic_shapes(op: AluOp) -> Shapes {
    match op {
        AluOp::Sub | AluOp::Subc => Shapes::SUB,
        AluOp::Rsub | AluOp::Rsubc => Shapes::with_set(Class::SUB),
        AluOp::Mul(..) => Shapes::with_set(Class::MULTIPLY),
        _ => Shapes::with_set(Class::ADD),
    }
}

pub fn unary_shapes(op: UnaryOp) -> Shapes {
    use UnaryOp::*;
    Shapes::with_set(match op {
        Cao | Clo | Cls | Clz => Class::COUNT,
        Extub | Extsb | Extuh | Extsh | Sats => Class::LOGIC,
    })
}

pub fn step_class(op: StepOp) -> Class {
    match op {
        StepOp::Mul => Class::MUL_STEP,
        StepOp::Div => Class::DIV_STEP,
    }
}
