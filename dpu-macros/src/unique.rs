//! Names that a crate may use only once.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote_spanned};

/// Makes a second claim to `name` an error that points at both.
///
/// Exported macros share one namespace, whatever their modules. Two equal symbols would clash too,
/// but only in a full build, which editors and `cargo check` never make.
pub fn claim(name: &str, at: Span) -> TokenStream {
    let span = Span::call_site().located_at(at);
    let name = format_ident!("{name}", span = span);
    quote_spanned! {span=>
        #[doc(hidden)]
        #[macro_export]
        #[allow(non_local_definitions, reason = "it must be seen from the whole crate")]
        macro_rules! #name { () => {}; }
    }
}
