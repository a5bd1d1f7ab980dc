//! Numbers, text, slices and references.

use crate::{Format, Formatter, wire::Tag};

formats! {
    #[inline] [] u8 => |&value, f| f.cell(Tag::Unsigned, value.into());
    #[inline] [] u16 => |&value, f| f.cell(Tag::Unsigned, value.into());
    #[inline] [] u32 => |&value, f| f.cell(Tag::Unsigned, value);
    #[inline] [] u64 => |&value, f| two_words(f, Tag::Unsigned, value);
    #[inline] [] u128 => |&value, f| four_words(f, Tag::Unsigned, value);
    #[inline] [] i8 => |&value, f| f.cell(Tag::I8, value as u32);
    #[inline] [] i16 => |&value, f| f.cell(Tag::I16, value as u32);
    #[inline] [] i32 => |&value, f| f.cell(Tag::Signed, value as u32);
    #[inline] [] i64 => |&value, f| two_words(f, Tag::Signed, value as u64);
    #[inline] [] i128 => |&value, f| four_words(f, Tag::Signed, value as u128);
    // Both have 32 bits on a DPU.
    #[inline] [] usize => |&value, f| f.cell(Tag::Unsigned, value as u32);
    #[inline] [] isize => |&value, f| f.cell(Tag::Signed, value as u32);
    #[inline] [] f32 => |value, f| f.cell(Tag::Float, value.to_bits());
    #[inline] [] f64 => |value, f| two_words(f, Tag::Float, value.to_bits());
    #[inline] [] bool => |&value, f| f.cell(Tag::Bool, value.into());
    #[inline] [] char => |&value, f| f.cell(Tag::Char, value.into());
    #[inline(never)] [] str => |value, f| text(f, value);

    #[inline(never)] [T: Format] [T] => |elements, f| f.list(elements);
    #[inline] [T: Format, const N: usize] [T; N] => |elements, f| f.value(elements.as_slice());
    #[inline] [T: Format + ?Sized] &T => |value, f| f.value::<T>(value);
    #[inline] [T: Format + ?Sized] &mut T => |value, f| f.value::<T>(value);
    #[inline] [T: ?Sized] *const T => |pointer, f| crate::write!(f, "{:#x}", pointer.addr());
    #[inline] [T: ?Sized] *mut T => |pointer, f| f.value(&pointer.cast_const());
}

#[inline]
fn two_words(f: Formatter<'_>, tag: Tag, bits: u64) {
    f.cell(Tag::Part, bits as u32);
    f.cell(tag, (bits >> 32) as u32);
}

#[inline]
fn four_words(f: Formatter<'_>, tag: Tag, bits: u128) {
    two_words(f, Tag::Part, bits as u64);
    two_words(f, tag, (bits >> 64) as u64);
}

#[inline]
fn text(f: Formatter<'_>, text: &str) {
    let mut word = 0;
    for (index, byte) in text.bytes().enumerate() {
        word |= u32::from(byte) << (index % 4 * 8);
        if index % 4 == 3 || index + 1 == text.len() {
            f.cell(Tag::Part, core::mem::take(&mut word));
        }
    }
    f.cell(Tag::Str, text.len() as u32);
}
