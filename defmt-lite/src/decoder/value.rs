//! Reads the buffer's values.

use std::vec::Vec;

use super::reader::Reader;
use crate::wire::tag;

/// Slices nest no deeper, so that a damaged log cannot overflow the stack.
const MAX_DEPTH: u32 = 64;

pub enum Value<'a> {
    Unsigned(u128),
    /// Hexadecimal, octal and binary show a negative number in two's complement, hence `bits`.
    Signed {
        value: i128,
        bits: u32,
    },
    F32(f32),
    F64(f64),
    Bool(bool),
    Char(char),
    Str(&'a str),
    Slice(Vec<Value<'a>>),
}

impl<'a> Value<'a> {
    pub fn read(reader: &mut Reader<'a>) -> Option<Self> {
        Self::read_nested(reader, 0)
    }

    fn read_nested(reader: &mut Reader<'a>, depth: u32) -> Option<Self> {
        let (tag, word) = reader.cell()?;
        let signed = |value: i128, bits| Self::Signed { value, bits };
        Some(match tag {
            tag::UNSIGNED => Self::Unsigned(word.into()),
            tag::I8 => signed((word as i8).into(), 8),
            tag::I16 => signed((word as i16).into(), 16),
            tag::I32 => signed((word as i32).into(), 32),
            tag::F32 => Self::F32(f32::from_bits(word)),
            tag::BOOL => Self::Bool(word != 0),
            tag::CHAR => Self::Char(char::from_u32(word)?),
            tag::U64 => Self::Unsigned(u64::from_le_bytes(reader.array()?).into()),
            tag::I64 => signed(i64::from_le_bytes(reader.array()?).into(), 64),
            tag::F64 => Self::F64(f64::from_le_bytes(reader.array()?)),
            tag::U128 => Self::Unsigned(u128::from_le_bytes(reader.array()?)),
            tag::I128 => signed(i128::from_le_bytes(reader.array()?), 128),
            tag::STR => {
                let text = reader.text(word)?;
                reader.bytes(text.len().next_multiple_of(8) - text.len())?;
                Self::Str(text)
            }
            tag::SLICE if depth < MAX_DEPTH => {
                let elements = (0..word).map(|_| Self::read_nested(reader, depth + 1));
                Self::Slice(elements.collect::<Option<_>>()?)
            }
            _ => return None,
        })
    }
}
