//! The macros of `defmt-lite`.

pub mod derive;
mod filter;
mod message;
mod template;

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{format_ident, quote, quote_spanned};
use syn::{
    Expr, Ident, bracketed, parenthesized,
    parse::{Parse, ParseStream},
    spanned::Spanned,
};

use message::{Message, Piece};

/// `$crate KIND(..) ["format string", arguments...]...`
struct Call {
    defmt: TokenTree,
    kind: Kind,
    message: Message,
}

enum Kind {
    /// `line(LEVEL)` or `line()`
    Line(Option<Ident>),
    /// `write(FORMATTER)`
    Write(Box<Expr>),
    /// `fail()`: a line, and then a panic.
    Fail,
}

impl Parse for Call {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let defmt = input.parse()?;
        let name: Ident = input.parse()?;
        let detail;
        parenthesized!(detail in input);
        let kind = match name.to_string().as_str() {
            "line" => Kind::Line(detail.parse()?),
            "write" => Kind::Write(detail.parse()?),
            _ => Kind::Fail,
        };
        let mut message = Message::default();
        while !input.is_empty() {
            let part;
            bracketed!(part in input);
            message.append(&part)?;
        }
        Ok(Self { defmt, kind, message })
    }
}

pub fn expand(input: TokenStream) -> syn::Result<TokenStream> {
    let call: Call = syn::parse2(input)?;
    let Call { defmt, kind, message } = &call;
    let no_level = quote!(::core::option::Option::None);
    let level = |level: &Ident| quote!(::core::option::Option::Some(#defmt::Level::#level));
    let line = |tag| quote!(#defmt::Formatter::line(#defmt::__private::Tag::#tag, &__DPU_ENTRY));
    Ok(match kind {
        Kind::Line(None) => call.send(no_level, line(quote!(Line))),
        Kind::Line(Some(name)) => {
            let is_enabled = filter::is_enabled(defmt, name)?;
            let send = call.send(level(name), line(quote!(Line)));
            quote!(if #is_enabled { #send })
        }
        Kind::Write(formatter) => {
            call.send(no_level, quote!(#defmt::Formatter::template(#formatter, &__DPU_ENTRY)))
        }
        Kind::Fail => {
            // A message without values needs no log: the linker keeps it for the host.
            let send = (!message.values.is_empty())
                .then(|| call.send(level(&format_ident!("Error")), line(quote!(Failure))));
            let text = message.without_values();
            quote!({ #send ::core::panic!(#text) })
        }
    })
}

impl Call {
    /// Evaluates the arguments, then `begin`, which gives a `Formatter`, and appends them to that.
    fn send(&self, level: TokenStream, begin: TokenStream) -> TokenStream {
        let Self { defmt, message: Message { pieces, values }, .. } = self;
        let at = |index: usize| Span::mixed_site().located_at(values[index].span());
        let binding = |index| format_ident!("__dpu_argument{index}", span = at(index));
        let bindings = (0..values.len()).map(binding);
        let formatter = Ident::new("__dpu_formatter", Span::mixed_site());
        let appends =
            bindings.clone().map(|value| quote_spanned!(value.span()=> #formatter.value(#value);));

        let mut checks = TokenStream::new();
        for piece in pieces {
            let Piece::Value { index, ty, options, span } = piece else { continue };
            if let Some(ty) = ty {
                let binding = binding(*index);
                checks.extend(quote!(let _: &#ty = #binding;));
            }
            if !matches!(options.as_str(), "" | "?") {
                checks.extend(quote_spanned! {Span::mixed_site().located_at(*span)=>
                    const _: () = if let ::core::result::Result::Err(fault) = #defmt::__private::Style::parse(#options) {
                        ::core::panic!("{}", fault)
                    };
                });
            }
        }
        let pieces = pieces.iter().map(|piece| match piece {
            Piece::Text(text) => quote!(#defmt::__private::Piece::Text(#text)),
            Piece::Value { index, options, .. } => {
                let index = *index as u32;
                quote!(#defmt::__private::Piece::Argument(#index, #options))
            }
        });
        quote! {
            match (#(&(#values),)*) {
                (#(#bindings,)*) => {
                    #checks
                    const __DPU_SITE: #defmt::__private::Site<'static> = #defmt::__private::Site {
                        level: #level,
                        file: ::core::file!(),
                        line: ::core::line!(),
                        pieces: &[#(#pieces),*],
                    };
                    #defmt::__in_table! {
                        static __DPU_ENTRY: [::core::primitive::u8; __DPU_SITE.entry_len()] = __DPU_SITE.entry();
                    }
                    let #formatter = #begin;
                    #(#appends)*
                }
            }
        }
    }
}
