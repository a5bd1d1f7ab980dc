//! Gathers what the host must know beyond the ELF file's own tables.

use dpu_isa::executable::abi::ATOMIC_BASE;
use dpu_isa::executable::metadata::{DataType, Metadata, Variable};

use super::stacks::Stacks;
use super::text::Text;
use crate::error::{Error, Result};
use crate::ir::{Data, Program, Space};
use crate::place::Placement;

pub fn collect(
    program: &Program,
    placement: &Placement,
    text: &Text,
    stacks: &Stacks,
) -> Result<Metadata> {
    let mut metadata = Metadata::default();
    metadata.panics.clone_from(&text.panics);
    metadata.stack = stacks.description.clone();
    metadata.atomics.clone_from(&text.atomics);
    let bit = program.provided.atomics_lock.filter(|id| placement.atomic_bits.statics.contains(id));
    metadata.atomics_bit = bit.map(|id| (placement.addresses[id] - ATOMIC_BASE) as u8);
    let types = program.data.values().filter(|data| data.space == Space::Type);
    metadata.variables = types.map(variable).collect::<Result<_>>()?;
    Ok(metadata)
}

fn variable(data: &Data) -> Result<Variable> {
    let ty = DataType::parse(&data.bytes).map_err(|error| {
        Error::Program(format!(
            "cannot record the type of the host variable `{}`: {error}",
            data.name
        ))
    })?;
    Ok(Variable::new(data.name.clone(), ty))
}
