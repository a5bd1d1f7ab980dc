//! The calling convention, and sets of registers. `docs/compiler.md` gives the reasons.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

use dpu_isa::Reg;

/// How many words of arguments or results travel in registers, from `r0` up.
pub const REGISTER_WORDS: usize = 12;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct RegSet(u32);

impl RegSet {
    pub const EMPTY: Self = Self(0);
    /// `r0` to `r13`.
    pub const CALLER_SAVED: Self = Self((1 << 14) - 1);
    /// `r14` to `r21`.
    pub const CALLEE_SAVED: Self = Self(0xff << 14);
    /// All but the stack pointer and the return address.
    pub const ALLOCATABLE: Self = Self(Self::CALLER_SAVED.0 | Self::CALLEE_SAVED.0);

    pub fn contains(self, reg: Reg) -> bool {
        self.0 >> reg.number() & 1 == 1
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    pub fn iter(self) -> impl Iterator<Item = Reg> {
        (0..Reg::COUNT).filter_map(Reg::new).filter(move |&reg| self.contains(reg))
    }
}

/// `r<number>`, for a number that is known to be in range.
pub fn reg(number: usize) -> Reg {
    u8::try_from(number).ok().and_then(Reg::new).expect("there are 24 registers")
}

impl From<Reg> for RegSet {
    fn from(reg: Reg) -> Self {
        Self(1 << reg.number())
    }
}

impl FromIterator<Reg> for RegSet {
    fn from_iter<I: IntoIterator<Item = Reg>>(regs: I) -> Self {
        regs.into_iter().fold(Self::EMPTY, |set, reg| set | reg)
    }
}

impl<T: Into<Self>> BitOr<T> for RegSet {
    type Output = Self;

    fn bitor(self, other: T) -> Self {
        Self(self.0 | other.into().0)
    }
}

impl<T: Into<Self>> BitOrAssign<T> for RegSet {
    fn bitor_assign(&mut self, other: T) {
        *self = *self | other;
    }
}

impl BitAnd for RegSet {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for RegSet {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}
