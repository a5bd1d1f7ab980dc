//! The procedural macros behind `dpu-rt` and `defmt-lite`. Use them through those crates, which
//! document them.

mod entry;
mod kernel_test;
mod log;
mod options;
mod plain;
mod signature;
mod unique;
mod variable;

use proc_macro::TokenStream;

use variable::Memory;

/// A kernel has exactly one such function.
#[proc_macro_attribute]
pub fn entry(options: TokenStream, item: TokenStream) -> TokenStream {
    or_unchanged(entry::expand(options.into(), item.clone().into()), item)
}

/// The function exists only when the crate's tests are built.
#[proc_macro_attribute]
pub fn test(options: TokenStream, item: TokenStream) -> TokenStream {
    kernel_test::expand(options.into(), item.into()).into()
}

/// The static's type `T` becomes `Host<T>`.
#[proc_macro_attribute]
pub fn host(options: TokenStream, item: TokenStream) -> TokenStream {
    variable::expand(Memory::Wram, options.into(), item.into()).into()
}

/// The static's type `T` becomes `Mram<'static, T>`.
#[proc_macro_attribute]
pub fn mram(options: TokenStream, item: TokenStream) -> TokenStream {
    variable::expand(Memory::Mram, options.into(), item.into()).into()
}

/// The static keeps its type, and the host sees two more, for the counts and the elements.
#[proc_macro_attribute]
pub fn fifo(options: TokenStream, item: TokenStream) -> TokenStream {
    variable::expand(Memory::Fifo, options.into(), item.into()).into()
}

/// Implements `Plain` for a `repr(C)` struct of plain fields that has no padding.
#[proc_macro_derive(Plain)]
pub fn derive_plain(item: TokenStream) -> TokenStream {
    plain::expand(&quote::quote!(::dpu_rt), item.into()).into()
}

/// Implements `Plain` for a `repr(C)` struct of plain fields that has no padding.
// The same derive for `dpu-host` to re-export, whose users need not depend on `dpu-rt`.
#[proc_macro_derive(HostPlain)]
pub fn derive_host_plain(item: TokenStream) -> TokenStream {
    plain::expand(&quote::quote!(::dpu_host), item.into()).into()
}

/// Implements `Format` for a struct or an enum, which is then logged as `Debug` would show it.
#[proc_macro_derive(Format)]
pub fn derive_format(item: TokenStream) -> TokenStream {
    log::derive::expand(&quote::quote!(::defmt_lite), item.into()).into()
}

/// A struct or an enum is logged as `Debug` would show it.
// The same derive for `dpu-rt` to re-export, whose users do not depend on `defmt-lite`.
#[proc_macro_derive(KernelFormat)]
pub fn derive_kernel_format(item: TokenStream) -> TokenStream {
    log::derive::expand(&quote::quote!(::dpu_rt::__private::defmt_lite), item.into()).into()
}

#[doc(hidden)]
#[proc_macro]
pub fn log(input: TokenStream) -> TokenStream {
    log::expand(input.into())
        .unwrap_or_else(|error| {
            // The block makes several errors one expression.
            let errors = error.into_compile_error();
            quote::quote!({ #errors })
        })
        .into()
}

/// Keeps a refused item, so that its uses cause no further errors.
fn or_unchanged(
    expansion: syn::Result<proc_macro2::TokenStream>,
    item: TokenStream,
) -> TokenStream {
    match expansion {
        Ok(expansion) => expansion.into(),
        Err(error) => [error.into_compile_error().into(), item].into_iter().collect(),
    }
}

/// Fails with all of `errors`, each on its own span.
fn refuse_all(errors: impl IntoIterator<Item = syn::Error>) -> syn::Result<()> {
    let combined = errors.into_iter().reduce(|mut all, error| {
        all.combine(error);
        all
    });
    combined.map_or(Ok(()), Err)
}
