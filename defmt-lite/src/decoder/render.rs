//! Formats values as `core::fmt` does. A notation that a type lacks is ignored.

use std::{fmt, format, iter::repeat_n, string::String};

use super::value::Value;
use crate::wire::Style;

/// Formats with `$notation`, and the precision if there is one.
macro_rules! with_precision {
    ($value:expr, $precision:expr, $notation:literal) => {
        match $precision {
            Some(digits) => format!(concat!("{:.*", $notation, "}"), digits.into(), $value),
            None => format!(concat!("{:", $notation, "}"), $value),
        }
    };
}

pub fn value(out: &mut String, value: &Value<'_>, style: Style) {
    let is_debug = style.notation == b'?';
    match *value {
        Value::Unsigned(number) => integer(out, "", number, style),
        Value::Signed { value, bits } if matches!(style.notation, b'x' | b'X' | b'o' | b'b') => {
            integer(out, "", value.cast_unsigned() & (u128::MAX >> (128 - bits)), style);
        }
        Value::Signed { value, .. } => {
            integer(out, if value < 0 { "-" } else { "" }, value.unsigned_abs(), style);
        }
        Value::F32(number) => float(out, number, number.is_nan(), style),
        Value::F64(number) => float(out, number, number.is_nan(), style),
        Value::Char(character) if is_debug => out.push_str(&format!("{character:?}")),
        Value::Str(text) if is_debug => out.push_str(&format!("{text:?}")),
        Value::Bool(truth) => word(out, truth, style),
        Value::Char(character) => word(out, character, style),
        Value::Str(text) => word(out, text, style),
        Value::Slice(ref elements) => {
            let notation = if style.notation == 0 { b'?' } else { style.notation };
            out.push('[');
            for (index, element) in elements.iter().enumerate() {
                out.push_str(if index == 0 { "" } else { ", " });
                self::value(out, element, Style { notation, ..style });
            }
            out.push(']');
        }
    }
}

fn integer(out: &mut String, sign: &str, magnitude: u128, style: Style) {
    let (prefix, digits) = match style.notation {
        b'x' => ("0x", format!("{magnitude:x}")),
        b'X' => ("0x", format!("{magnitude:X}")),
        b'o' => ("0o", format!("{magnitude:o}")),
        b'b' => ("0b", format!("{magnitude:b}")),
        b'e' => ("", with_precision!(magnitude, style.precision, "e")),
        b'E' => ("", with_precision!(magnitude, style.precision, "E")),
        _ => ("", format!("{magnitude}")),
    };
    number(out, sign, if style.alternate { prefix } else { "" }, &digits, style);
}

fn float<F>(out: &mut String, value: F, is_nan: bool, style: Style)
where
    F: fmt::Display + fmt::Debug + fmt::LowerExp + fmt::UpperExp,
{
    let text = match style.notation {
        b'?' => with_precision!(value, style.precision, "?"),
        b'e' => with_precision!(value, style.precision, "e"),
        b'E' => with_precision!(value, style.precision, "E"),
        _ => with_precision!(value, style.precision, ""),
    };
    let (sign, digits) = text.split_at(text.starts_with('-').into());
    number(out, sign, "", digits, Style { plus: style.plus && !is_nan, ..style });
}

fn number(out: &mut String, sign: &str, prefix: &str, digits: &str, style: Style) {
    let sign = if sign.is_empty() && style.plus { "+" } else { sign };
    let width = if style.zero { usize::from(style.width) } else { 0 };
    let width = width.saturating_sub(sign.len() + prefix.len());
    pad(out, &format!("{sign}{prefix}{digits:0>width$}"), b'>', style);
}

fn word(out: &mut String, value: impl fmt::Display, style: Style) {
    pad(out, &with_precision!(value, style.precision, ""), b'<', style);
}

fn pad(out: &mut String, text: &str, default_align: u8, style: Style) {
    let missing = usize::from(style.width).saturating_sub(text.chars().count());
    let before = match if style.align == 0 { default_align } else { style.align } {
        b'<' => 0,
        b'^' => missing / 2,
        _ => missing,
    };
    out.extend(repeat_n(style.fill, before));
    out.push_str(text);
    out.extend(repeat_n(style.fill, missing - before));
}
