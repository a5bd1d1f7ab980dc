//! Where a transfer starts.

use dpu_isa::executable::abi::MRAM_HEAP_SYMBOL;

use crate::{Error, Memory, Program};

/// A variable by name, and an offset into it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place<'a> {
    symbol: &'a str,
    offset: usize,
}

impl<'a> Place<'a> {
    /// The start of the variable with this name.
    pub const fn symbol(name: &'a str) -> Self {
        Self { symbol: name, offset: 0 }
    }

    /// The start of the MRAM that no variable uses. It reaches to the end of MRAM.
    pub const fn mram_heap() -> Self {
        Self::symbol(MRAM_HEAP_SYMBOL)
    }

    /// The place `bytes` further on.
    #[must_use]
    pub const fn at(self, bytes: usize) -> Self {
        Self { offset: self.offset.saturating_add(bytes), ..self }
    }

    /// The memory and address, if `bytes` from here on lie within the variable.
    pub(crate) fn resolve(self, program: &Program, bytes: usize) -> Result<(Memory, u32), Error> {
        let Self { symbol: name, offset } = self;
        let symbol = program.symbol(name)?;
        if offset.saturating_add(bytes) > symbol.size {
            return Err(Error::TransferTooLarge {
                name: name.into(),
                offset,
                bytes,
                size: symbol.size,
            });
        }
        Ok((symbol.memory, symbol.address + offset as u32))
    }
}

/// Names a place that holds values of type `T`. A name or a [`Place`] serves for any `T`.
pub trait Variable<T>: sealed::Sealed {}

pub(crate) mod sealed {
    pub trait Sealed {
        fn place(&self) -> super::Place<'_>;
    }
}

impl<T> Variable<T> for Place<'_> {}
impl sealed::Sealed for Place<'_> {
    fn place(&self) -> Place<'_> {
        *self
    }
}

impl<T> Variable<T> for &str {}
impl sealed::Sealed for &str {
    fn place(&self) -> Place<'_> {
        Place::symbol(self)
    }
}

impl<T> Variable<T> for &String {}
impl sealed::Sealed for &String {
    fn place(&self) -> Place<'_> {
        Place::symbol(self)
    }
}
