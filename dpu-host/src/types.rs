//! Comparing the host's types with those that a program records. Structs are alike if their fields
//! have the same names and types, whatever they are called themselves.

use dpu_sys::data::{DataType as HostType, Number};

use crate::{DataType, Error, Program, Timer};

/// How the host uses a variable.
#[derive(Clone, Copy)]
pub(crate) enum Use {
    Value(HostType),
    Elements(HostType),
    /// With the type of the elements, if it matters.
    InputFifo(Option<HostType>),
    OutputFifo(HostType),
}

impl Use {
    /// Checks `bytes` of the variable `name`, from `offset` on if there is one.
    pub fn check(
        self,
        program: &Program,
        name: &str,
        offset: Option<usize>,
        bytes: usize,
    ) -> Result<(), Error> {
        let Some(recorded) = program.data_type(name) else { return Ok(()) };
        let suits = match (self, recorded) {
            (Self::Elements(ty) | Self::Value(ty @ HostType::Array { .. }), _)
                if innermost(ty) == HostType::Number(Number::U8) =>
            {
                true
            }
            (Self::Value(ty) | Self::Elements(ty), _) => {
                holds(recorded, innermost(ty), offset, bytes)
            }
            (Self::InputFifo(None), DataType::InputFifo { .. }) => true,
            (Self::InputFifo(Some(ty)), DataType::InputFifo { element, .. })
            | (Self::OutputFifo(ty), DataType::OutputFifo { element, .. }) => is_alike(element, ty),
            _ => false,
        };
        if suits {
            return Ok(());
        }
        let mut given = match self {
            Self::Value(ty) => format!("`{}`", spell(ty)),
            Self::Elements(ty) => format!("`[{}]`", spell(ty)),
            Self::InputFifo(None) => "an input FIFO".into(),
            Self::InputFifo(Some(ty)) => format!("an input FIFO of `{}`", spell(ty)),
            Self::OutputFifo(ty) => format!("an output FIFO of `{}`", spell(ty)),
        };
        given.extend(offset.map(|offset| format!(" at byte {offset}")));
        Err(Error::WrongType { name: name.into(), recorded: format!("{recorded:#}"), given })
    }
}

fn innermost(ty: HostType) -> HostType {
    if let HostType::Array { element, .. } = ty { innermost(*element) } else { ty }
}

/// Whether `bytes` of `recorded` are values of `ty`, which is no array. Only an offset leads to a field.
fn holds(recorded: &DataType, ty: HostType, offset: Option<usize>, bytes: usize) -> bool {
    match (recorded, offset) {
        (_, None | Some(0)) if is_alike(recorded, ty) => true,
        (DataType::Array { element, .. }, _) => {
            holds(element, ty, offset.map(|offset| offset % size(element).max(1)), bytes)
        }
        (DataType::Struct { fields, .. }, Some(mut offset)) => {
            for field in fields {
                match offset.checked_sub(size(&field.ty)) {
                    Some(rest) => offset = rest,
                    None => {
                        return offset + bytes <= size(&field.ty)
                            && holds(&field.ty, ty, Some(offset), bytes);
                    }
                }
            }
            false
        }
        _ => false,
    }
}

fn size(ty: &DataType) -> usize {
    match ty {
        DataType::Timer => size_of::<Timer>(),
        DataType::Array { element, len } => size(element).saturating_mul(*len as usize),
        _ => ty.size().unwrap_or(0) as usize,
    }
}

fn is_alike(recorded: &DataType, ty: HostType) -> bool {
    match (recorded, ty) {
        (DataType::Array { element, len }, HostType::Array { element: own, len: own_len }) => {
            *len as usize == own_len && is_alike(element, *own)
        }
        (DataType::Struct { fields, .. }, HostType::Struct { fields: own, .. }) => {
            fields.len() == own.len()
                && fields
                    .iter()
                    .zip(own)
                    .all(|(field, own)| field.name == own.name && is_alike(&field.ty, own.ty))
        }
        (DataType::Timer, HostType::Timer) => true,
        (DataType::Array { .. } | DataType::Struct { .. }, _) => false,
        (_, HostType::Number(number)) => recorded.to_string() == number.name(),
        _ => false,
    }
}

fn spell(ty: HostType) -> String {
    let mut json = vec![0; ty.json_len()];
    ty.write_json(&mut json);
    DataType::parse(&json).map_or_else(|_| format!("{ty:?}"), |ty| format!("{ty:#}"))
}

/// Whether two types of plain data are alike. Generated code asks this while it is compiled.
pub const fn are_alike(a: &HostType, b: &HostType) -> bool {
    match (*a, *b) {
        (HostType::Number(a), HostType::Number(b)) => a as u8 == b as u8,
        (HostType::Array { element: a, len }, HostType::Array { element: b, len: other }) => {
            len == other && are_alike(a, b)
        }
        (HostType::Struct { fields: mut a, .. }, HostType::Struct { fields: mut b, .. }) => {
            while let ([x, a_rest @ ..], [y, b_rest @ ..]) = (a, b)
                && are_equal(x.name.as_bytes(), y.name.as_bytes())
                && are_alike(&x.ty, &y.ty)
            {
                (a, b) = (a_rest, b_rest);
            }
            a.is_empty() && b.is_empty()
        }
        _ => false,
    }
}

const fn are_equal(a: &[u8], b: &[u8]) -> bool {
    match (a, b) {
        ([x, a @ ..], [y, b @ ..]) => *x == *y && are_equal(a, b),
        _ => a.is_empty() && b.is_empty(),
    }
}
