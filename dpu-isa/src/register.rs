//! Registers, as sources and as destinations.

use std::fmt;

/// A general register, `r0` to `r23`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Reg(u8);

impl Reg {
    /// The number of general registers.
    pub const COUNT: u8 = 24;
    /// `r22`, the stack pointer by convention.
    pub const STACK: Self = Self(22);
    /// `r23`, the return address by convention.
    pub const LINK: Self = Self(23);

    /// `r<number>`, if there is one.
    pub const fn new(number: u8) -> Option<Self> {
        if number < Self::COUNT { Some(Self(number)) } else { None }
    }

    /// The register's number.
    pub const fn number(self) -> u8 {
        self.0
    }

    /// The pair of which this register is a half.
    pub const fn pair(self) -> Pair {
        Pair(self.0 & !1)
    }
}

/// A 64-bit pair `dN`: `rN` is the high half and `rN+1` the low half.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Pair(u8);

impl Pair {
    /// `d<number>`, if there is one.
    pub const fn new(number: u8) -> Option<Self> {
        if number < Reg::COUNT && number.is_multiple_of(2) { Some(Self(number)) } else { None }
    }

    /// The even register.
    pub const fn high(self) -> Reg {
        Reg(self.0)
    }

    /// The odd register.
    pub const fn low(self) -> Reg {
        Reg(self.0 + 1)
    }
}

/// A read-only register. The discriminant is its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    /// 0.
    Zero = 24,
    /// 1.
    One,
    /// `0xFFFF_FFFF`.
    Lneg,
    /// `0x8000_0000`.
    Mneg,
    /// The tasklet's index.
    Id,
    /// Twice the tasklet's index.
    Id2,
    /// Four times the tasklet's index.
    Id4,
    /// Eight times the tasklet's index.
    Id8,
}

impl Constant {
    const ALL: [Self; 8] =
        [Self::Zero, Self::One, Self::Lneg, Self::Mneg, Self::Id, Self::Id2, Self::Id4, Self::Id8];
    const NAMES: [&str; 8] = ["zero", "one", "lneg", "mneg", "id", "id2", "id4", "id8"];

    const fn name(self) -> &'static str {
        Self::NAMES[(self as u8 - Reg::COUNT) as usize]
    }

    pub(crate) fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|constant| constant.name() == name)
    }
}

/// Any of the 32 registers, as `ra` names them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// A general register.
    Reg(Reg),
    /// A read-only register.
    Constant(Constant),
}

impl Source {
    /// The register `zero`.
    pub const ZERO: Self = Self::Constant(Constant::Zero);

    /// The register with this number, if there is one.
    pub const fn new(number: u8) -> Option<Self> {
        match number {
            0..Reg::COUNT => Some(Self::Reg(Reg(number))),
            Reg::COUNT..32 => Some(Self::Constant(Constant::ALL[(number - Reg::COUNT) as usize])),
            _ => None,
        }
    }

    /// The general register that this is, if it is one.
    pub const fn reg(self) -> Option<Reg> {
        match self {
            Self::Reg(reg) => Some(reg),
            Self::Constant(_) => None,
        }
    }

    /// The register's number, 0 to 31.
    pub const fn number(self) -> u8 {
        match self {
            Self::Reg(reg) => reg.0,
            Self::Constant(constant) => constant as u8,
        }
    }
}

impl From<Reg> for Source {
    fn from(reg: Reg) -> Self {
        Self::Reg(reg)
    }
}

impl From<Constant> for Source {
    fn from(constant: Constant) -> Self {
        Self::Constant(constant)
    }
}

/// Where a 32-bit result goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dest {
    /// Nowhere; the flags still change.
    Zero,
    /// Into a register.
    Reg(Reg),
    /// Into a pair, sign-extended (`.s`).
    Signed(Pair),
    /// Into a pair, zero-extended (`.u`).
    Unsigned(Pair),
}

impl Dest {
    /// The pair that the result is extended into, if it is.
    pub const fn pair(self) -> Option<Pair> {
        match self {
            Self::Signed(pair) | Self::Unsigned(pair) => Some(pair),
            Self::Zero | Self::Reg(_) => None,
        }
    }
}

impl From<Reg> for Dest {
    fn from(reg: Reg) -> Self {
        Self::Reg(reg)
    }
}

impl fmt::Display for Reg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "r{}", self.0)
    }
}

impl fmt::Display for Pair {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "d{}", self.0)
    }
}

impl fmt::Display for Constant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Reg(reg) => reg.fmt(f),
            Self::Constant(constant) => constant.fmt(f),
        }
    }
}

/// The operand alone: `.s` and `.u` are part of the mnemonic.
impl fmt::Display for Dest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Zero => Constant::Zero.fmt(f),
            Self::Reg(reg) => reg.fmt(f),
            Self::Signed(pair) | Self::Unsigned(pair) => pair.fmt(f),
        }
    }
}
