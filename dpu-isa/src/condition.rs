//! Condition codes.

use std::fmt;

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

/// Every condition but `ncN`, with its name and beside its opposite.
const OPPOSITES: [[(Condition, &str); 2]; 18] = {
    use Condition::*;
    [
        [(False, "false"), (True, "true")],
        [(Z, "z"), (Nz, "nz")],
        [(Xz, "xz"), (Xnz, "xnz")],
        [(Pl, "pl"), (Mi, "mi")],
        [(E, "e"), (O, "o")],
        [(Sz, "sz"), (Snz, "snz")],
        [(Spl, "spl"), (Smi, "smi")],
        [(Se, "se"), (So, "so")],
        [(Ov, "ov"), (Nov, "nov")],
        [(Geu, "geu"), (Ltu, "ltu")],
        [(Leu, "leu"), (Gtu, "gtu")],
        [(Lts, "lts"), (Ges, "ges")],
        [(Les, "les"), (Gts, "gts")],
        [(Xleu, "xleu"), (Xgtu, "xgtu")],
        [(Xles, "xles"), (Xgts, "xgts")],
        [(Sh32, "sh32"), (Nsh32, "nsh32")],
        [(Max, "max"), (Nmax, "nmax")],
        [(Small, "small"), (Large, "large")],
    ]
};

impl Condition {
    /// The condition that holds exactly when this one does not; `ncN` has none.
    ///
    /// An instruction that can test a condition cannot always test its opposite.
    pub fn opposite(self) -> Option<Self> {
        OPPOSITES.iter().find_map(|&[(first, _), (second, _)]| {
            (self == first).then_some(second).or((self == second).then_some(first))
        })
    }

    pub(crate) fn from_name(name: &str) -> Option<Self> {
        match name {
            "t" => Some(Self::True),
            "eq" => Some(Self::Z),
            "neq" => Some(Self::Nz),
            "nsz" => Some(Self::Snz),
            "c" => Some(Self::Geu),
            "nc" => Some(Self::Ltu),
            _ => match name.strip_prefix("nc") {
                Some(bit) => (5..=14).find(|n| n.to_string() == bit).map(Self::NoCarryInto),
                None => {
                    OPPOSITES.iter().flatten().find(|entry| entry.1 == name).map(|entry| entry.0)
                }
            },
        }
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Self::NoCarryInto(bit) = self {
            return write!(f, "nc{bit}");
        }
        let named = OPPOSITES.iter().flatten().find(|entry| entry.0 == *self);
        f.write_str(named.expect("every other condition has an opposite").1)
    }
}
