//! Integers on the command line, and the variables that hold them.

use std::{num::IntErrorKind, str::FromStr};

/// Any value fits that does as signed or as unsigned.
#[derive(Clone, Copy)]
pub struct Integer {
    negative: bool,
    magnitude: u128,
}

impl Integer {
    pub const MAX_BYTES: usize = size_of::<u128>();

    /// The value in `size` little-endian bytes, which is 1 to [`Self::MAX_BYTES`]; or else the range
    /// of the values that fit.
    pub fn to_bytes(self, size: usize) -> Result<Vec<u8>, String> {
        let most = u128::MAX >> (8 * (Self::MAX_BYTES - size));
        let least = most / 2 + 1;
        let bits = match self {
            Self { negative: false, magnitude } if magnitude <= most => magnitude,
            Self { negative: true, magnitude } if magnitude <= least => magnitude.wrapping_neg(),
            _ => return Err(format!("-{least} to {most}")),
        };
        Ok(bits.to_le_bytes()[..size].to_vec())
    }

    pub fn to_length(self) -> Option<usize> {
        self.magnitude.try_into().ok().filter(|_| !self.negative)
    }
}

impl FromStr for Integer {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let unsigned = text.strip_prefix('-').unwrap_or(text);
        let hex = unsigned.strip_prefix("0x").or(unsigned.strip_prefix("0X"));
        let digits = hex.unwrap_or(unsigned);
        let malformed = || format!("`{text}` is not a decimal or hexadecimal integer");
        if !digits.starts_with(|c: char| c.is_ascii_hexdigit()) {
            return Err(malformed());
        }
        match u128::from_str_radix(&digits.replace('_', ""), if hex.is_some() { 16 } else { 10 }) {
            Ok(magnitude) => Ok(Self { negative: text.starts_with('-'), magnitude }),
            Err(error) if *error.kind() == IntErrorKind::PosOverflow => {
                Err(format!("`{text}` does not fit in {} bytes", Self::MAX_BYTES))
            }
            Err(_) => Err(malformed()),
        }
    }
}

/// `255 (0xff, signed -1)`, if the bytes have the size of an integer type.
pub fn describe(bytes: &[u8]) -> Option<String> {
    if !matches!(bytes.len(), 1 | 2 | 4 | 8 | 16) {
        return None;
    }
    let value = bytes.iter().rev().fold(0, |value, &byte| (value << 8) | u128::from(byte));
    let unused = 8 * (Integer::MAX_BYTES - bytes.len());
    let signed = (value << unused).cast_signed() >> unused;
    let signed = if signed < 0 { format!(", signed {signed}") } else { String::new() };
    Some(format!("{value} (0x{value:0digits$x}{signed})", digits = 2 * bytes.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bytes(text: &str, size: usize) -> Result<Vec<u8>, String> {
        text.parse::<Integer>()?.to_bytes(size)
    }

    #[test]
    fn values_fit_as_signed_or_as_unsigned() {
        assert_eq!(bytes("255", 1), Ok(vec![255]));
        assert_eq!(bytes("-0x80", 1), Ok(vec![128]));
        assert_eq!(bytes("1_000", 3), Ok(vec![0xe8, 3, 0]));
        assert_eq!(bytes(&u128::MAX.to_string(), 16), Ok(vec![255; 16]));
        assert_eq!(bytes(&i128::MIN.to_string(), 16), Ok(i128::MIN.to_le_bytes().to_vec()));
        for text in ["256", "-129"] {
            assert_eq!(bytes(text, 1), Err("-128 to 255".to_owned()));
        }
    }

    #[test]
    fn other_text_is_refused() {
        for text in ["", "-", "0x", "--1", "0x+1", "_1", "ff", "1.5"] {
            assert!(bytes(text, 4).unwrap_err().contains("is not a decimal"), "{text}");
        }
        assert!(bytes(&"9".repeat(40), 4).unwrap_err().contains("does not fit in 16 bytes"));
    }
}
