//! The types of the variables that the host can see, and how a kernel records them.

pub use crate::plain::{bytes_of, bytes_of_mut, zeroed};

/// The structure of a variable's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DataType {
    /// An integer or a float.
    Number(Number),
    /// `[element; len]`.
    Array {
        /// The type of each element.
        element: &'static DataType,
        /// How many there are.
        len: usize,
    },
    /// A struct without padding, so that each field starts where the one before it ends.
    Struct {
        /// Its name, without a path.
        name: &'static str,
        /// Its fields, in order.
        fields: &'static [Field],
    },
    /// A queue that the host fills.
    InputFifo {
        /// The type of each element.
        element: &'static DataType,
        /// How many it can hold.
        capacity: usize,
    },
    /// A queue that the host drains.
    OutputFifo {
        /// The type of each element.
        element: &'static DataType,
        /// How many it can hold.
        capacity: usize,
    },
    /// A timed section.
    Timer,
}

/// A field of a [`DataType::Struct`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    /// Its name, or in a tuple struct its index.
    pub name: &'static str,
    /// Its type.
    pub ty: DataType,
}

macro_rules! number {
    ($($number:ident $ty:ident)*) => {
        /// An integer or float type.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Number {
            $(#[doc = concat!("`", stringify!($ty), "`")] $number,)*
        }

        impl Number {
            /// The type's name in Rust.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$number => stringify!($ty),)*
                }
            }
        }
    };
}

number!(U8 u8 U16 u16 U32 u32 U64 u64 U128 u128 I8 i8 I16 i16 I32 i32 I64 i64 I128 i128 F32 f32 F64 f64);

impl DataType {
    /// The length of [`to_json`](Self::to_json).
    #[doc(hidden)]
    pub const fn json_len(&self) -> usize {
        self.write_json(&mut [])
    }

    /// The form that the linker reads.
    #[doc(hidden)]
    pub const fn to_json<const LEN: usize>(&self) -> [u8; LEN] {
        let mut bytes = [0; LEN];
        assert!(self.write_json(&mut bytes) == LEN);
        bytes
    }

    /// Writes as much of the JSON as fits, and returns the length of all of it.
    #[doc(hidden)]
    pub const fn write_json(&self, bytes: &mut [u8]) -> usize {
        Json { bytes, len: 0 }.data_type(self).len
    }
}

/// Names are Rust identifiers, so none needs escaping.
struct Json<'a> {
    bytes: &'a mut [u8],
    len: usize,
}

impl Json<'_> {
    const fn data_type(self, ty: &DataType) -> Self {
        match *ty {
            DataType::Number(number) => self.quoted(number.name()),
            DataType::Array { element, len } => self.repeated("array", element, "len", len),
            DataType::Struct { name, fields } => {
                let json = self.text(r#"{"struct":{"name":"#).quoted(name);
                json.text(r#","fields":["#).fields(fields).text("]}}")
            }
            DataType::InputFifo { element, capacity } => {
                self.repeated("input_fifo", element, "capacity", capacity)
            }
            DataType::OutputFifo { element, capacity } => {
                self.repeated("output_fifo", element, "capacity", capacity)
            }
            DataType::Timer => self.quoted("timer"),
        }
    }

    const fn repeated(self, kind: &str, element: &DataType, key: &str, count: usize) -> Self {
        let json = self.text("{").quoted(kind).text(r#":{"element":"#).data_type(element);
        json.text(",").quoted(key).text(":").decimal(count).text("}}")
    }

    const fn fields(mut self, mut fields: &[Field]) -> Self {
        while let [field, rest @ ..] = fields {
            self = self.text(r#"{"name":"#).quoted(field.name);
            self = self.text(r#","type":"#).data_type(&field.ty);
            self = self.text(if rest.is_empty() { "}" } else { "}," });
            fields = rest;
        }
        self
    }

    const fn decimal(self, number: usize) -> Self {
        let json = if number >= 10 { self.decimal(number / 10) } else { self };
        json.byte(b'0' + (number % 10) as u8)
    }

    const fn quoted(self, text: &str) -> Self {
        self.byte(b'"').text(text).byte(b'"')
    }

    const fn text(mut self, text: &str) -> Self {
        let mut bytes = text.as_bytes();
        while let [byte, rest @ ..] = bytes {
            self = self.byte(*byte);
            bytes = rest;
        }
        self
    }

    const fn byte(mut self, byte: u8) -> Self {
        if self.len < self.bytes.len() {
            self.bytes[self.len] = byte;
        }
        self.len += 1;
        self
    }
}

/// Records a constant [`DataType`] as that of the variable which the host knows as `$symbol`.
#[cfg(target_os = "dpurte")]
#[doc(hidden)]
#[macro_export]
macro_rules! record_type {
    ($symbol:expr, $ty:expr) => {
        const _: () = {
            const __DPU_TYPE: $crate::data::DataType = $ty;
            #[unsafe(export_name = ::core::concat!("__dpu_type_", $symbol))]
            #[unsafe(link_section = ".dpu.types")]
            static __DPU_JSON: [::core::primitive::u8; __DPU_TYPE.json_len()] =
                __DPU_TYPE.to_json();
        };
    };
}

/// Only a kernel records types.
#[cfg(not(target_os = "dpurte"))]
#[doc(hidden)]
#[macro_export]
macro_rules! record_type {
    ($symbol:expr, $ty:expr) => {};
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Plain;

    macro_rules! json {
        ($ty:expr) => {
            str::from_utf8(&const { $ty.to_json::<{ $ty.json_len() }>() }).unwrap()
        };
    }

    #[test]
    fn every_kind_of_type_has_its_json() {
        const EDGE: DataType = DataType::Struct {
            name: "Edge",
            fields: &[Field { name: "weight", ty: f64::TYPE }, Field { name: "to", ty: i8::TYPE }],
        };
        const INPUT: DataType = DataType::InputFifo { element: &u64::TYPE, capacity: 8 };
        const OUTPUT: DataType = DataType::OutputFifo { element: &u64::TYPE, capacity: 10 };
        assert_eq!(json!(u128::TYPE), r#""u128""#);
        assert_eq!(
            json!(<[[u8; 0]; 1024]>::TYPE),
            r#"{"array":{"element":{"array":{"element":"u8","len":0}},"len":1024}}"#
        );
        assert_eq!(
            json!(EDGE),
            r#"{"struct":{"name":"Edge","fields":[{"name":"weight","type":"f64"},{"name":"to","type":"i8"}]}}"#
        );
        assert_eq!(json!(INPUT), r#"{"input_fifo":{"element":"u64","capacity":8}}"#);
        assert_eq!(json!(OUTPUT), r#"{"output_fifo":{"element":"u64","capacity":10}}"#);
        assert_eq!(json!(DataType::Timer), r#""timer""#);
    }
}
