//! Which conditions each kind of instruction can test, and their codes.

use super::EncodeError;
use crate::Condition::{self, *};

type Codes = &'static [(Condition, u32)];

const NEVER: Codes = &[(False, 0)];
const ALWAYS: Codes = &[(True, 1)];
const ZERO: Codes = &[(Z, 2), (Nz, 3)];
const EXTENDED_ZERO: Codes = &[(Xz, 4), (Xnz, 5)];
const SIGN: Codes = &[(Pl, 8), (Mi, 9)];
const SOURCE: Codes = &[(Sz, 12), (Snz, 13), (Spl, 14), (Smi, 15)];
const OVERFLOW: Codes = &[(Ov, 18), (Nov, 19)];
const PARITY: Codes = &[(E, 24), (O, 25), (Se, 30), (So, 31)];
const CARRY: Codes = &[
    (Geu, 20),
    (Ltu, 21),
    (NoCarryInto(5), 22),
    (NoCarryInto(6), 23),
    (NoCarryInto(7), 24),
    (NoCarryInto(8), 25),
    (NoCarryInto(9), 26),
    (NoCarryInto(10), 27),
    (NoCarryInto(11), 28),
    (NoCarryInto(12), 29),
    (NoCarryInto(13), 30),
    (NoCarryInto(14), 31),
];
const ORDER: Codes = &[
    (Ltu, 20),
    (Geu, 21),
    (Lts, 22),
    (Ges, 23),
    (Les, 24),
    (Gts, 25),
    (Leu, 26),
    (Gtu, 27),
    (Xles, 28),
    (Xgts, 29),
    (Xleu, 30),
    (Xgtu, 31),
];

/// The conditions that one form of an instruction accepts.
#[derive(Clone, Copy)]
pub struct Class(&'static [Codes]);

impl Class {
    pub const NONE: Self = Self(&[]);
    pub const ADD: Self = Self(&[ALWAYS, ZERO, EXTENDED_ZERO, SIGN, SOURCE, OVERFLOW, CARRY]);
    pub const SUB: Self = Self(&[ALWAYS, ZERO, ORDER, EXTENDED_ZERO, SIGN, SOURCE, OVERFLOW]);
    pub const LOGIC: Self = Self(&[ALWAYS, ZERO, EXTENDED_ZERO, SIGN, SOURCE]);
    pub const CONSTANT_SHIFT: Self = Self(&[ALWAYS, ZERO, EXTENDED_ZERO, SIGN, SOURCE, PARITY]);
    pub const SHIFT: Self =
        Self(&[ALWAYS, ZERO, EXTENDED_ZERO, SIGN, SOURCE, PARITY, &[(Nsh32, 28), (Sh32, 29)]]);
    pub const COUNT: Self = Self(&[ALWAYS, ZERO, EXTENDED_ZERO, SOURCE, &[(Max, 8), (Nmax, 9)]]);
    pub const MULTIPLY: Self =
        Self(&[ALWAYS, ZERO, EXTENDED_ZERO, SOURCE, &[(Small, 30), (Large, 31)]]);
    pub const SHIFT_ADD: Self = Self(&[ALWAYS, SOURCE]);
    pub const MUL_STEP: Self = Self::RUN;
    pub const DIV_STEP: Self = Self(&[NEVER, ALWAYS, SOURCE]);
    pub const MOVE_PAIR: Self = Self(&[NEVER, ALWAYS]);
    pub const TIME: Self = Self(&[ALWAYS]);
    pub const RUN: Self = Self(&[NEVER, ALWAYS, ZERO, EXTENDED_ZERO, SOURCE]);
    pub const ACQUIRE: Self = Self(&[ALWAYS, ZERO]);
    pub const RELEASE: Self = Self(&[&[(Nz, 0)]]);
    /// The set shape of every operation that has one.
    pub const SET: Self = Self(&[&[(Z, 6), (Nz, 7), (Xz, 10), (Xnz, 11)]]);

    fn entries(self) -> impl Iterator<Item = (Condition, u32)> {
        self.0.iter().copied().flatten().copied()
    }

    pub fn code(self, condition: Condition) -> Result<u32, EncodeError> {
        let entry = self.entries().find(|entry| entry.0 == condition);
        entry.map(|entry| entry.1).ok_or(EncodeError::Condition(condition))
    }

    pub fn condition(self, code: u32) -> Option<Condition> {
        self.entries().find(|entry| entry.1 == code).map(|entry| entry.0)
    }
}

/// On `sub` and `subc`, this bit turns the code of a jump condition into that of a set condition.
pub const SET_INSTEAD_OF_JUMP: u32 = 32;
/// The code that marks safe-pointer arithmetic.
pub const SAFE_POINTER: u32 = 16;

/// The shapes of an ALU operation, apart from the plain one, whose code is always 0.
#[derive(Clone, Copy)]
pub struct Shapes {
    pub jump: Class,
    pub set: Class,
    /// Every jump condition can also set.
    pub sets_on_jump_conditions: bool,
}

impl Shapes {
    pub const SUB: Self = Self { sets_on_jump_conditions: true, ..Self::with_set(Class::SUB) };

    pub const fn with_set(jump: Class) -> Self {
        Self { jump, set: Class::SET, sets_on_jump_conditions: false }
    }

    pub const fn without_set(jump: Class) -> Self {
        Self { jump, set: Class::NONE, sets_on_jump_conditions: false }
    }

    pub fn set_code(self, condition: Condition) -> Result<u32, EncodeError> {
        match self.set.code(condition) {
            Err(_) if self.sets_on_jump_conditions => {
                Ok(self.jump.code(condition)? | SET_INSTEAD_OF_JUMP)
            }
            code => code,
        }
    }

    pub fn set_condition(self, code: u32) -> Option<Condition> {
        match code.checked_sub(SET_INSTEAD_OF_JUMP) {
            Some(jump_code) => self.jump.condition(jump_code),
            None => self.set.condition(code),
        }
    }
}
