//! Macros that pass the constants of a test through `black_box`, so that the DPU has to do the
//! test's work. The stand-in for `std` puts them in its prelude.

mod hide;

use proc_macro::TokenStream;
use quote::quote;
use syn::{Expr, ItemFn, Token, parse::Parser, punctuated::Punctuated, visit_mut::VisitMut};

use crate::hide::{Hide, KeepPrecedence, is_data};

/// `#[test]`, with the constants of the body hidden.
#[proc_macro_attribute]
pub fn test(_: TokenStream, item: TokenStream) -> TokenStream {
    // syn does not know all unstable syntax. Such a test has only its assertions hidden.
    let Ok(mut function) = syn::parse::<ItemFn>(item.clone()) else {
        return TokenStream::from_iter([quote!(#[::std::export_test]).into(), item]);
    };
    KeepPrecedence.visit_block_mut(&mut function.block);
    Hide.visit_block_mut(&mut function.block);
    quote!(#[::std::export_test] #function).into()
}

/// `assert!`, with the constants of the condition hidden.
#[proc_macro]
pub fn assert(arguments: TokenStream) -> TokenStream {
    assertion("assert", 1, arguments)
}

/// `assert_eq!`, with the constants in both operands hidden.
#[proc_macro]
pub fn assert_eq(arguments: TokenStream) -> TokenStream {
    assertion("assert_eq", 2, arguments)
}

/// `assert_ne!`, with the constants in both operands hidden.
#[proc_macro]
pub fn assert_ne(arguments: TokenStream) -> TokenStream {
    assertion("assert_ne", 2, arguments)
}

fn assertion(name: &str, operands: usize, arguments: TokenStream) -> TokenStream {
    let mut arguments = match Punctuated::<Expr, Token![,]>::parse_terminated.parse(arguments) {
        Ok(arguments) => arguments,
        Err(error) => return error.into_compile_error().into(),
    };
    arguments.iter_mut().for_each(|argument| KeepPrecedence.visit_expr_mut(argument));
    // An operand that is only data is the expected value. Hiding it would cost code and test nothing.
    for operand in arguments.iter_mut().take(operands).filter(|operand| !is_data(operand)) {
        Hide.visit_expr_mut(operand);
    }
    let name = quote::format_ident!("{name}");
    quote!(::core::#name!(#arguments)).into()
}
