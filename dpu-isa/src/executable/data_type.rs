//! The type that a kernel records for each variable that the host can see.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The type of a variable. Nothing in it has padding, so offsets follow from the order.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[expect(missing_docs, reason = "the numbers and fields are named as in Rust")]
pub enum DataType {
    U8,
    U16,
    U32,
    U64,
    U128,
    I8,
    I16,
    I32,
    I64,
    I128,
    F32,
    F64,
    Array {
        element: Box<DataType>,
        len: u32,
    },
    Struct {
        name: String,
        fields: Vec<Field>,
    },
    /// A mailbox that the host fills while the kernel runs.
    InputFifo {
        element: Box<DataType>,
        capacity: u32,
    },
    /// A mailbox that the host drains while the kernel runs.
    OutputFifo {
        element: Box<DataType>,
        capacity: u32,
    },
    /// A named, timed section of the kernel.
    Timer,
}

/// A field of a struct, or a variable: a name with a type.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Field {
    /// Its name; a number in a tuple struct.
    pub name: String,
    /// Its type.
    #[serde(rename = "type")]
    pub ty: DataType,
}

impl Field {
    /// `name: ty`.
    pub fn new(name: String, ty: DataType) -> Self {
        Self { name, ty }
    }
}

impl DataType {
    /// Reads the JSON that a kernel's macros write.
    pub fn parse(json: &[u8]) -> Result<Self, super::metadata::MetadataError> {
        Ok(serde_json::from_slice(json)?)
    }

    /// Its bytes, if it is plain data and they are fewer than 4 GiB.
    pub fn size(&self) -> Option<u32> {
        match self {
            Self::U8 | Self::I8 => Some(1),
            Self::U16 | Self::I16 => Some(2),
            Self::U32 | Self::I32 | Self::F32 => Some(4),
            Self::U64 | Self::I64 | Self::F64 => Some(8),
            Self::U128 | Self::I128 => Some(16),
            Self::Array { element, len } => element.size()?.checked_mul(*len),
            Self::Struct { fields, .. } => {
                fields.iter().try_fold(0u32, |sum, field| sum.checked_add(field.ty.size()?))
            }
            Self::InputFifo { .. } | Self::OutputFifo { .. } | Self::Timer => None,
        }
    }
}

/// As Rust spells it. `{:#}` lists a struct's fields too.
impl fmt::Display for DataType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Array { element, len } if f.alternate() => write!(f, "[{element:#}; {len}]"),
            Self::Array { element, len } => write!(f, "[{element}; {len}]"),
            Self::Struct { name, fields } if f.alternate() => {
                let field = |field: &Field| format!("{}: {:#}", field.name, field.ty);
                let fields: Vec<_> = fields.iter().map(field).collect();
                write!(f, "{name} {{ {} }}", fields.join(", "))
            }
            Self::Struct { name, .. } => f.write_str(name),
            Self::InputFifo { element, capacity } => write!(f, "InputFifo<{element}, {capacity}>"),
            Self::OutputFifo { element, capacity } => {
                write!(f, "OutputFifo<{element}, {capacity}>")
            }
            Self::Timer => f.write_str("Timer"),
            number => f.write_str(&format!("{number:?}").to_lowercase()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_nested_type_has_a_size_and_a_spelling() {
        let json = br#"{"array":{"len":3,"element":{"struct":{"name":"Edge","fields":[
            {"name":"weight","type":"f64"},{"name":"ends","type":{"array":{"element":"u32","len":2}}}
            ]}}}}"#;
        let ty = DataType::parse(json).unwrap();
        assert_eq!(ty.size(), Some(48));
        assert_eq!(ty.to_string(), "[Edge; 3]");
        assert_eq!(format!("{ty:#}"), "[Edge { weight: f64, ends: [u32; 2] }; 3]");
    }
}
