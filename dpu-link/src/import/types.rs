//! LLVM's types as lists of scalars.

use std::ops::Range;

use crate::legalize::Refusal;
use crate::llvm::{Module, Type, TypeKind};

/// A value in registers with more bits than this is a mistake rather than something to compile.
const MAX_BITS: u64 = 32 * 1024;

fn refuse<T>(ty: Type<'_>) -> Result<T, Refusal> {
    Err(format!("a value of the LLVM type `{ty}`"))
}

/// The width of each scalar.
pub fn widths(ty: Type<'_>) -> Result<Vec<u32>, Refusal> {
    let repeated = |element, count: u64| {
        let element = widths(element)?;
        let bits: u64 = element.iter().copied().map(u64::from).sum();
        if bits.saturating_mul(count) > MAX_BITS {
            refuse(ty)
        } else {
            Ok(element.repeat(count.min(MAX_BITS) as usize))
        }
    };
    match ty.kind() {
        TypeKind::Void => Ok(Vec::new()),
        TypeKind::Int(bits) | TypeKind::Float(bits) if u64::from(bits) <= MAX_BITS => {
            Ok(vec![bits])
        }
        TypeKind::Pointer => Ok(vec![32]),
        TypeKind::Struct(fields) => {
            Ok(fields.into_iter().map(widths).collect::<Result<Vec<_>, _>>()?.concat())
        }
        TypeKind::Array(element, count) => repeated(element, count),
        TypeKind::Vector(element, count) => repeated(element, count.into()),
        _ => refuse(ty),
    }
}

/// The widths of a function type's parameters, and of its results.
pub fn call_widths(ty: Type<'_>) -> Result<(Vec<u32>, Vec<u32>), Refusal> {
    match ty.kind() {
        TypeKind::Function { result, params, variadic: false } => Ok((
            params.into_iter().map(widths).collect::<Result<Vec<_>, _>>()?.concat(),
            widths(result)?,
        )),
        _ => Err("a call of a variadic function".into()),
    }
}

/// Which scalars of an aggregate belong to the field at `path`.
pub fn field_range(ty: Type<'_>, path: &[u32]) -> Result<Range<usize>, Refusal> {
    let Some((&index, rest)) = path.split_first() else { return Ok(0..widths(ty)?.len()) };
    let index = index as usize;
    let (start, field) = match ty.kind() {
        TypeKind::Struct(fields) => (
            fields[..index]
                .iter()
                .map(|&field| Ok(widths(field)?.len()))
                .sum::<Result<_, Refusal>>()?,
            fields[index],
        ),
        TypeKind::Array(element, _) => (index * widths(element)?.len(), element),
        _ => return refuse(ty),
    };
    let inner = field_range(field, rest)?;
    Ok(start + inner.start..start + inner.end)
}

/// The offset and type of each element of a struct or an array; `None` for other types.
pub fn elements<'m>(
    module: &Module<'_>,
    ty: Type<'m>,
) -> Option<Box<dyn Iterator<Item = (u64, Type<'m>)> + 'm>> {
    match ty.kind() {
        TypeKind::Struct(fields) => {
            let offsets: Vec<_> =
                (0..fields.len()).map(|field| module.field_offset(ty, field)).collect();
            Some(Box::new(offsets.into_iter().zip(fields)))
        }
        TypeKind::Array(element, count) => {
            let stride = module.size_of(element);
            Some(Box::new((0..count).map(move |index| (index * stride, element))))
        }
        _ => None,
    }
}

/// A value in memory: the offset of each stretch of packed scalars, and their widths.
pub fn stretches(module: &Module<'_>, ty: Type<'_>) -> Result<Vec<(u32, Vec<u32>)>, Refusal> {
    let packed = widths(ty)?;
    let Some(elements) = elements(module, ty).filter(|_| !packed.is_empty()) else {
        return Ok(if packed.is_empty() { Vec::new() } else { vec![(0, packed)] });
    };
    let mut all = Vec::new();
    for (start, element) in elements {
        all.extend(
            stretches(module, element)?
                .into_iter()
                .map(|(offset, widths)| (start as u32 + offset, widths)),
        );
    }
    Ok(all)
}
