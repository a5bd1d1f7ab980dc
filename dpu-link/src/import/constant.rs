//! Operands: values already translated, and constants.

use super::{Importer, Scalars, types};
use crate::ir::Operand;
use crate::legalize::{Int, Refusal};
use crate::llvm::{TypeKind, Value, ValueKind};

impl<'m> Importer<'m, '_> {
    pub(super) fn scalars(&mut self, value: Value<'m>) -> Result<Scalars, Refusal> {
        if let Some(scalars) = self.values.get(&value) {
            return Ok(scalars.clone());
        }
        let parts = match value.ty().kind() {
            TypeKind::Struct(fields) => Some(fields.len() as u32),
            TypeKind::Array(_, count) => Some(count as u32),
            TypeKind::Vector(_, count) => Some(count),
            _ => None,
        };
        let widths = types::widths(value.ty())?;
        use ValueKind::*;
        match (value.kind(), parts) {
            // Any value would do for undefined ones, but it must not depend on what a register held.
            (Undef | Poison | Zeros | Null, _) => {
                Ok(widths.into_iter().map(|bits| self::Int::constant(bits, 0)).collect())
            }
            (Expression, _) => self.operation(value),
            (Alias, _) => self.scalars(value.operands()[0]),
            (Function, _) => Ok(vec![self::Int::word(Operand::Func(self.function_id(value)?))]),
            (Variable, _) => Ok(vec![self::Int::word(self.static_address(value)?)]),
            (Int | Float, None) => {
                let words = value.number_words();
                Ok(vec![self::Int::from_fn(widths[0], |i| words[i])])
            }
            (Int | Float | Array | Struct | Vector | DataArray | DataVector, Some(count)) => {
                let parts = (0..count)
                    .filter_map(|index| value.element(index))
                    .map(|part| self.scalars(part));
                Ok(parts.collect::<Result<Vec<_>, _>>()?.concat())
            }
            _ => Err(format!("the LLVM constant `{value}`")),
        }
    }

    pub(super) fn scalar(&mut self, value: Value<'m>) -> Result<Int, Refusal> {
        let [scalar] = self
            .scalars(value)?
            .try_into()
            .map_err(|_| format!("the vector `{value}` where one number belongs"))?;
        Ok(scalar)
    }

    /// The lowest word of a scalar, which is all of an address or a flag.
    pub(super) fn word(&mut self, value: Value<'m>) -> Result<Operand, Refusal> {
        Ok(self.scalar(value)?.low())
    }

    pub(super) fn all_scalars(&mut self, values: &[Value<'m>]) -> Result<Scalars, Refusal> {
        Ok(values.iter().map(|&value| self.scalars(value)).collect::<Result<Vec<_>, _>>()?.concat())
    }
}
