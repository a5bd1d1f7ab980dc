//! The types that can be logged.

use crate::{record::Record, wire::tag};

/// A type that the log macros take: integers, floats, `bool`, `char`, `str`, and slices, arrays
/// and references of those.
///
/// Its method is not part of the API, so do not implement it by hand.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be logged",
    note = "the log takes integers, floats, `bool`, `char`, `str`, and slices and arrays of those"
)]
pub trait Format {
    /// Appends exactly one value.
    #[doc(hidden)]
    fn encode(&self, record: &Record);
}

macro_rules! formats {
    ($($ty:ty: |$value:ident, $record:ident| $encode:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Format for $ty {
            #[inline]
            fn encode(&self, $record: &Record) {
                let $value = *self;
                $encode
            }
        }
    )*};
}

formats! {
    u8: |value, record| record.cell(tag::UNSIGNED, value.into());
    u16: |value, record| record.cell(tag::UNSIGNED, value.into());
    u32: |value, record| record.cell(tag::UNSIGNED, value);
    i8: |value, record| record.cell(tag::I8, value as u32);
    i16: |value, record| record.cell(tag::I16, value as u32);
    i32: |value, record| record.cell(tag::I32, value as u32);
    f32: |value, record| record.cell(tag::F32, value.to_bits());
    bool: |value, record| record.cell(tag::BOOL, value.into());
    char: |value, record| record.cell(tag::CHAR, value.into());
    u64: |value, record| encode_64(record, tag::U64, value);
    i64: |value, record| encode_64(record, tag::I64, value as u64);
    f64: |value, record| encode_64(record, tag::F64, value.to_bits());
    u128: |value, record| encode_128(record, tag::U128, value);
    i128: |value, record| encode_128(record, tag::I128, value as u128);
    // Both have 32 bits on a DPU.
    usize: |value, record| (value as u32).encode(record);
    isize: |value, record| (value as i32).encode(record);
}

#[inline]
fn encode_64(record: &Record, tag: u32, bits: u64) {
    record.cell(tag, 0);
    record.wide_cell(bits);
}

#[inline]
fn encode_128(record: &Record, tag: u32, bits: u128) {
    encode_64(record, tag, bits as u64);
    record.wide_cell((bits >> 64) as u64);
}

impl Format for str {
    // Off the DPU nothing may be emitted for it: a host that only decodes has no transport.
    #[cfg_attr(target_os = "dpurte", inline(never))]
    #[cfg_attr(not(target_os = "dpurte"), inline)]
    fn encode(&self, record: &Record) {
        record.cell(tag::STR, self.len() as u32);
        let mut cell = [0; 8];
        for (index, byte) in self.bytes().enumerate() {
            cell[index % 8] = byte;
            if index % 8 == 7 || index + 1 == self.len() {
                record.wide_cell(u64::from_le_bytes(cell));
            }
        }
    }
}

impl<T: Format> Format for [T] {
    #[inline(never)]
    fn encode(&self, record: &Record) {
        record.cell(tag::SLICE, self.len() as u32);
        for element in self {
            element.encode(record);
        }
    }
}

impl<T: Format, const N: usize> Format for [T; N] {
    #[inline]
    fn encode(&self, record: &Record) {
        self.as_slice().encode(record);
    }
}

impl<T: Format + ?Sized> Format for &T {
    #[inline]
    fn encode(&self, record: &Record) {
        T::encode(self, record);
    }
}

impl<T: Format + ?Sized> Format for &mut T {
    #[inline]
    fn encode(&self, record: &Record) {
        T::encode(self, record);
    }
}
