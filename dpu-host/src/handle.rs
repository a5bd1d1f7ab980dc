//! Typed names of a kernel's variables.

use std::{fmt, marker::PhantomData};

use crate::{Array, Named, Place, Variable, place::sealed::Sealed};

/// The name of a variable of type `T`. [`include_kernel!`](crate::include_kernel) gives one for each
/// variable of a kernel, so that a wrong name or type does not compile.
///
/// ```no_run
/// # use dpu_host::{DpuSet, Handle, Program};
/// const TABLE: Handle<[u32; 256]> = Handle::new("TABLE");
/// # let mut dpus = DpuSet::new(&Program::from_file("k.elf")?, 1)?;
/// dpus.broadcast(TABLE.skip(16), &[1, 2, 3])?;
/// assert_eq!(dpus.get(0, TABLE.at(17))?, 2);
/// assert_eq!(dpus.get(0, TABLE)?[18], 3);
/// # Ok::<(), dpu_host::Error>(())
/// ```
pub struct Handle<T: ?Sized> {
    place: Place<'static>,
    ty: PhantomData<fn(&T)>,
}

impl<T: ?Sized> Handle<T> {
    /// The variable of this name. Each transfer checks `T` against the program that is loaded.
    pub const fn new(name: &'static str) -> Self {
        Self { place: Place::symbol(name), ty: PhantomData }
    }

    const fn element<U: ?Sized>(self, index: usize, size: usize) -> Handle<U> {
        Handle { place: self.place.at(index.saturating_mul(size)), ty: PhantomData }
    }
}

impl<T, const N: usize> Handle<[T; N]> {
    /// The number of elements.
    #[expect(clippy::len_without_is_empty, reason = "it is a capacity, which no kernel makes 0")]
    pub const fn len(self) -> usize {
        N
    }

    /// One element.
    ///
    /// # Panics
    ///
    /// If the array has no such element.
    #[track_caller]
    pub const fn at(self, index: usize) -> Handle<T> {
        assert!(index < N, "the index is past the end of the array");
        self.element(index, size_of::<T>())
    }

    /// The elements from index `count` on.
    pub const fn skip(self, count: usize) -> Handle<[T]> {
        self.element(count, size_of::<T>())
    }
}

impl<T: ?Sized> Sealed for Handle<T> {}
impl<T> Variable<T> for Handle<T> {}
impl<T> Array<T> for Handle<[T]> {}
impl<T, const N: usize> Array<T> for Handle<[T; N]> {}

impl<T: ?Sized> Named for Handle<T> {
    fn place(&self) -> Place<'_> {
        self.place
    }
}

impl<T: ?Sized> Copy for Handle<T> {}

impl<T: ?Sized> Clone for Handle<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> fmt::Debug for Handle<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Handle").field(&self.place).finish()
    }
}

/// Includes what `dpu-build` generated for the kernel binary of this name:
///
/// - `program()`, which gives its [`Program`](crate::Program);
/// - a [`Handle`] for each variable, named as its symbol;
/// - each struct that those variables hold. To use a struct of your own in its place, such as one
///   from a crate that the kernel shares, import it by name beside the macro.
///
/// ```ignore
/// mod kernel {
///     pub use shared::Edge;
///     dpu_host::include_kernel!("shortest-path");
/// }
///
/// let mut dpus = DpuSet::new(&kernel::program(), 64)?;
/// dpus.split(kernel::EDGES, kernel::LEN, &edges)?;
/// ```
#[macro_export]
macro_rules! include_kernel {
    ($name:literal) => {
        ::core::include!(::core::concat!(::core::env!("OUT_DIR"), "/", $name, ".rs"));
    };
}
