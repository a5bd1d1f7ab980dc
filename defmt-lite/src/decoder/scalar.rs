//! Values that hold no others, formatted as `core::fmt` does. A notation that a type lacks is
//! ignored.

use std::{fmt, format, iter::repeat_n, string::String};

use crate::{style::Style, wire::Tag};

/// Formats with `$notation`, and the precision if there is one.
macro_rules! with_precision {
    ($value:expr, $precision:expr, $notation:literal) => {
        match $precision {
            Some(digits) => format!(concat!("{:.*", $notation, "}"), digits.into(), $value),
            None => format!(concat!("{:", $notation, "}"), $value),
        }
    };
}

pub enum Scalar {
    Unsigned(u128),
    /// Hexadecimal, octal and binary show a negative number in two's complement, hence `width`.
    Signed {
        bits: u128,
        width: u32,
    },
    F32(f32),
    F64(f64),
    Bool(bool),
    Char(char),
    Str(String),
}

impl Scalar {
    /// The value that a cell ends. `parts` are the bytes that came before it.
    pub fn read(tag: Tag, parts: &[u8], word: u32) -> Option<Self> {
        let bits = || parts.iter().rfold(word.into(), |high, &byte| high << 8 | u128::from(byte));
        Some(match (tag, parts.len()) {
            (Tag::Unsigned, 0 | 4 | 12) => Self::Unsigned(bits()),
            (Tag::Signed, len @ (0 | 4 | 12)) => {
                Self::Signed { bits: bits(), width: 32 + 8 * len as u32 }
            }
            (Tag::I8, 0) => Self::Signed { bits: bits() & 0xFF, width: 8 },
            (Tag::I16, 0) => Self::Signed { bits: bits() & 0xFFFF, width: 16 },
            (Tag::Float, 0) => Self::F32(f32::from_bits(word)),
            (Tag::Float, 4) => Self::F64(f64::from_bits(bits() as u64)),
            (Tag::Bool, 0) => Self::Bool(word != 0),
            (Tag::Char, 0) => Self::Char(char::from_u32(word)?),
            (Tag::Str, _) => Self::Str(str::from_utf8(parts.get(..word as usize)?).ok()?.into()),
            _ => return None,
        })
    }

    pub fn render(&self, out: &mut String, style: Style<'_>) {
        let shows_bits = matches!(style.notation, Some(b'x' | b'X' | b'o' | b'b'));
        match *self {
            Self::Unsigned(number) => integer(out, "", number, style),
            Self::Signed { bits, .. } if shows_bits => integer(out, "", bits, style),
            Self::Signed { bits, width } => {
                let number = (bits << (128 - width)).cast_signed() >> (128 - width);
                integer(out, if number < 0 { "-" } else { "" }, number.unsigned_abs(), style);
            }
            Self::F32(number) => float(out, number, number.is_nan(), style),
            Self::F64(number) => float(out, number, number.is_nan(), style),
            Self::Char(character) if style.debug => out.push_str(&format!("{character:?}")),
            Self::Str(ref text) if style.debug => out.push_str(&format!("{text:?}")),
            Self::Bool(truth) => word(out, truth, style),
            Self::Char(character) => word(out, character, style),
            Self::Str(ref text) => word(out, text, style),
        }
    }
}

fn integer(out: &mut String, sign: &str, magnitude: u128, style: Style<'_>) {
    let (prefix, digits) = match style.notation {
        Some(b'x') => ("0x", format!("{magnitude:x}")),
        Some(b'X') => ("0x", format!("{magnitude:X}")),
        Some(b'o') => ("0o", format!("{magnitude:o}")),
        Some(b'b') => ("0b", format!("{magnitude:b}")),
        Some(b'e') => ("", with_precision!(magnitude, style.precision, "e")),
        Some(b'E') => ("", with_precision!(magnitude, style.precision, "E")),
        _ => ("", format!("{magnitude}")),
    };
    number(out, sign, if style.alternate { prefix } else { "" }, &digits, style);
}

fn float<F>(out: &mut String, value: F, is_nan: bool, style: Style<'_>)
where
    F: fmt::Display + fmt::Debug + fmt::LowerExp + fmt::UpperExp,
{
    let text = match style.notation {
        Some(b'e') => with_precision!(value, style.precision, "e"),
        Some(b'E') => with_precision!(value, style.precision, "E"),
        _ if style.debug => with_precision!(value, style.precision, "?"),
        _ => with_precision!(value, style.precision, ""),
    };
    let (sign, digits) = text.split_at(text.starts_with('-').into());
    number(out, sign, "", digits, Style { plus: style.plus && !is_nan, ..style });
}

fn number(out: &mut String, sign: &str, prefix: &str, digits: &str, style: Style<'_>) {
    let sign = if sign.is_empty() && style.plus { "+" } else { sign };
    let width = if style.zero { usize::from(style.width) } else { 0 };
    let width = width.saturating_sub(sign.len() + prefix.len());
    pad(out, &format!("{sign}{prefix}{digits:0>width$}"), b'>', style);
}

fn word(out: &mut String, value: impl fmt::Display, style: Style<'_>) {
    pad(out, &with_precision!(value, style.precision, ""), b'<', style);
}

fn pad(out: &mut String, text: &str, default_align: u8, style: Style<'_>) {
    let missing = usize::from(style.width).saturating_sub(text.chars().count());
    let before = match style.align.unwrap_or(default_align) {
        b'<' => 0,
        b'^' => missing / 2,
        _ => missing,
    };
    out.extend(repeat_n(style.fill, before));
    out.push_str(text);
    out.extend(repeat_n(style.fill, missing - before));
}
