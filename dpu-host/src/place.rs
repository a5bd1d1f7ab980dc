//! Where a transfer starts.

use dpu_isa::executable::abi::MRAM_HEAP_SYMBOL;

use crate::{Error, Memory, Plain, Program, Symbol, types::Use};

/// A variable by name, and an offset into it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place<'a> {
    base: Base<'a>,
    /// `None` for the variable itself, and not something in it.
    offset: Option<usize>,
    is_typed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Base<'a> {
    Symbol(&'a str),
    Memory(Memory),
}

impl<'a> Place<'a> {
    /// The start of the variable with this name.
    pub const fn symbol(name: &'a str) -> Self {
        Self { base: Base::Symbol(name), offset: None, is_typed: true }
    }

    /// The start of the MRAM that no variable uses. It reaches to the end of MRAM.
    pub const fn mram_heap() -> Self {
        Self::symbol(MRAM_HEAP_SYMBOL)
    }

    /// Address 0 of MRAM, for tools. Nothing keeps a transfer off the kernel's own data.
    pub const fn mram() -> Self {
        Self { base: Base::Memory(Memory::Mram), offset: None, is_typed: false }
    }

    /// Address 0 of WRAM, for tools. Nothing keeps a transfer off the kernel's own data.
    pub const fn wram() -> Self {
        Self { base: Base::Memory(Memory::Wram), offset: None, is_typed: false }
    }

    /// The place `bytes` further on. The type there is that of the element or field that starts there.
    #[must_use]
    pub const fn at(self, bytes: usize) -> Self {
        Self { offset: Some(self.offset().saturating_add(bytes)), ..self }
    }

    /// The same place, for values of any type.
    #[must_use]
    pub const fn untyped(self) -> Self {
        Self { is_typed: false, ..self }
    }

    const fn offset(self) -> usize {
        match self.offset {
            Some(offset) => offset,
            None => 0,
        }
    }

    pub(crate) fn of_value<T: Plain>(self, program: &Program) -> Result<(Memory, u32), Error> {
        self.resolve(program, Use::Value(T::TYPE), size_of::<T>())
    }

    pub(crate) fn of_elements<T: Plain>(
        self,
        program: &Program,
        count: usize,
    ) -> Result<(Memory, u32), Error> {
        self.resolve(program, Use::Elements(T::TYPE), count.saturating_mul(size_of::<T>()))
    }

    /// The memory and address, if `bytes` from here on lie within the variable and suit its type.
    pub(crate) fn resolve(
        self,
        program: &Program,
        usage: Use,
        bytes: usize,
    ) -> Result<(Memory, u32), Error> {
        let Symbol { name, memory, address, size } = self.variable(program)?;
        let offset = self.offset();
        let fits = offset.saturating_add(bytes) <= size;
        if self.is_typed {
            // Of two mistakes, a wrong type is the cause and the wrong size its effect.
            usage.check(
                program,
                name,
                self.offset.filter(|&offset| offset < size),
                if fits { bytes } else { 0 },
            )?;
        }
        if !fits {
            return Err(Error::TransferTooLarge { name: name.into(), offset, bytes, size });
        }
        Ok((memory, address + offset as u32))
    }

    pub(crate) fn variable(self, program: &Program) -> Result<Symbol<'_>, Error> {
        let whole =
            |name, memory, size: u32| Symbol { name, memory, address: 0, size: size as usize };
        match self.base {
            Base::Symbol(name) => program.symbol(name),
            Base::Memory(Memory::Mram) => {
                Ok(whole("MRAM", Memory::Mram, program.chip().mram_bytes()))
            }
            Base::Memory(_) => Ok(whole("WRAM", Memory::Wram, program.chip().wram_bytes())),
        }
    }
}

/// What names a place on a DPU: a string, a [`Place`] or a [`Handle`](crate::Handle).
pub trait Named: sealed::Sealed {
    /// The place that it names.
    fn place(&self) -> Place<'_>;
}

/// Names a place that holds one `T`. The compiler checks a [`Handle`](crate::Handle); a string or a
/// [`Place`] serves for any `T`, and is checked against the type that the program records.
#[diagnostic::on_unimplemented(message = "`{Self}` does not name a variable of type `{T}`")]
pub trait Variable<T>: Named {}

/// Names a place that holds elements of type `T`, and is checked as a [`Variable`] is. By name,
/// slices of `u8` reach the bytes of any variable.
#[diagnostic::on_unimplemented(message = "`{Self}` does not name an array of `{T}`")]
pub trait Array<T>: Named {}

pub(crate) mod sealed {
    pub trait Sealed {}
}

macro_rules! named_for_any_type {
    ($($ty:ty => $place:expr;)*) => {$(
        impl sealed::Sealed for $ty {}
        impl<T> Variable<T> for $ty {}
        impl<T> Array<T> for $ty {}
        impl Named for $ty {
            fn place(&self) -> Place<'_> {
                $place(*self)
            }
        }
    )*};
}

named_for_any_type! {
    Place<'_> => std::convert::identity;
    &str => Place::symbol;
    &String => Place::symbol;
}
