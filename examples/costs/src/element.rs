//! The types that are measured, and their random values.

use std::fmt::{self, Debug, Display};

use crate::operations::Operands;

/// SplitMix64, so that every run has the same operands.
#[derive(Default)]
pub struct Random(u64);

impl Random {
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ z >> 31
    }
}

/// A number in a block.
pub trait Element: dpu_host::Plain + Debug + PartialEq {
    const NAME: &str;

    fn random(random: &mut Random, operands: Operands, is_k: bool) -> Self;

    fn to_word(self) -> u64;
}

macro_rules! integers {
    ($($type:ident)*) => {$(
        impl Element for $type {
            const NAME: &str = stringify!($type);

            fn random(random: &mut Random, operands: Operands, is_k: bool) -> Self {
                let mut draw = |bits| random.bits() as Self >> (Self::BITS - bits);
                match operands {
                    Operands::Below(bits) => draw(bits),
                    Operands::Divisor(bits) if is_k => loop {
                        let k = draw(bits);
                        if k != 0 && k != !0 {
                            break k;
                        }
                    },
                    _ => draw(Self::BITS),
                }
            }

            fn to_word(self) -> u64 {
                self as u64 & u64::MAX >> (64 - Self::BITS)
            }
        }
    )*};
}

integers!(i8 u8 u16 i32 u32 u64);

macro_rules! floats {
    ($($type:ident)*) => {$(
        impl Element for $type {
            const NAME: &str = stringify!($type);

            fn random(random: &mut Random, _: Operands, _: bool) -> Self {
                let mantissa = f64::from_bits(1f64.to_bits() | random.bits() & !(0x7ff << 52));
                (mantissa * 2f64.powi((random.bits() % 17) as i32 - 8)) as Self
            }

            fn to_word(self) -> u64 {
                self.to_bits().into()
            }
        }
    )*};
}

floats!(f32 f64);

impl Display for Operands {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Full => f.write_str("full width"),
            Self::Below(bits) => write!(f, "{bits} bits"),
            Self::Divisor(bits) => write!(f, "`k` of {bits} bits"),
            Self::Normal => f.write_str("exponents within ±8"),
        }
    }
}
