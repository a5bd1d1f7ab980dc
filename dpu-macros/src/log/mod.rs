//! The log macros of `defmt-lite`.

mod template;

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{format_ident, quote, quote_spanned};
use syn::{
    Error, Expr, Ident, LitStr, Token,
    ext::IdentExt,
    parse::{Parse, ParseStream},
    parse_quote,
    spanned::Spanned,
};

use crate::refuse_all;
use template::{Piece, Reference, Style};

/// `$crate, LEVEL, "template", arguments...`
struct Call {
    defmt: TokenTree,
    level: Expr,
    template: LitStr,
    arguments: Vec<Argument>,
}

struct Argument {
    name: Option<String>,
    value: Expr,
}

impl Parse for Call {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let defmt = input.parse()?;
        input.parse::<Token![,]>()?;
        let level = input.parse()?;
        input.parse::<Token![,]>()?;
        let template = input.parse()?;
        let mut arguments: Vec<Argument> = Vec::new();
        while !input.is_empty() {
            input.parse::<Token![,]>()?;
            if input.is_empty() {
                break;
            }
            let mut name = None;
            if input.peek(Ident) && input.peek2(Token![=]) && !input.peek2(Token![==]) {
                name = Some(input.parse::<Ident>()?.unraw().to_string());
                input.parse::<Token![=]>()?;
            }
            arguments.push(Argument { name, value: input.parse()? });
        }
        Ok(Self { defmt, level, template, arguments })
    }
}

pub fn expand(input: TokenStream) -> syn::Result<TokenStream> {
    let mut call: Call = syn::parse2(input)?;
    let pieces = call.resolve_pieces()?;
    let Call { defmt, level, arguments, .. } = call;

    let values = arguments.iter().map(|argument| &argument.value);
    let bindings: Vec<Ident> = (0..arguments.len())
        .map(|index| format_ident!("__dpu_argument{index}", span = Span::mixed_site()))
        .collect();
    let record = Ident::new("__dpu_record", Span::mixed_site());
    let encode = values.clone().zip(&bindings).map(|(value, binding)| {
        let at_value = Span::mixed_site().located_at(value.span());
        let binding = Ident::new(&binding.to_string(), at_value);
        quote_spanned!(at_value=> #record.value(#binding);)
    });
    // The arguments are evaluated before the log is locked, so they may log too.
    Ok(quote! {
        match (#(&(#values),)*) {
            (#(#bindings,)*) => {
                use #defmt::__private as __dpu_log;
                const __DPU_SITE: __dpu_log::Site<'static> = __dpu_log::Site {
                    level: #level,
                    file: ::core::file!(),
                    line: ::core::line!(),
                    pieces: &[#(#pieces),*],
                };
                #[unsafe(link_section = ".dpu.log")]
                static __DPU_ENTRY: [::core::primitive::u8; __DPU_SITE.entry_len()] = __DPU_SITE.entry();
                let #record = __dpu_log::Record::begin(&__DPU_ENTRY);
                #(#encode)*
                #record.end();
            }
        }
    })
}

impl Call {
    /// The template as `Piece` expressions. Variables that it captures join the arguments.
    fn resolve_pieces(&mut self) -> syn::Result<Vec<TokenStream>> {
        let span = self.template.span();
        let pieces = template::parse(&self.template.value()).map_err(|e| Error::new(span, e))?;
        let mut used = vec![false; self.arguments.len()];
        let mut expressions = Vec::new();
        for piece in pieces {
            expressions.push(match piece {
                Piece::Text(text) => quote!(__dpu_log::Piece::Text(#text)),
                Piece::Placeholder(reference, style) => {
                    let index = self.resolve(reference, used.len())?;
                    if let Some(used) = used.get_mut(index) {
                        *used = true;
                    }
                    let index = u8::try_from(index)
                        .map_err(|_| Error::new(span, "a log line has at most 256 arguments"))?;
                    let style = style_expression(&style);
                    quote!(__dpu_log::Piece::Argument(#index, #style))
                }
            });
        }
        let unused = self.arguments.iter().zip(used).filter(|(_, used)| !used);
        refuse_all(unused.map(|(argument, _)| {
            Error::new_spanned(&argument.value, "the format string does not use this argument")
        }))?;
        Ok(expressions)
    }

    fn resolve(&mut self, reference: Reference, given: usize) -> syn::Result<usize> {
        let span = self.template.span();
        match reference {
            Reference::Position(index) if index < given => Ok(index),
            Reference::Position(index) => Err(Error::new(
                span,
                format!(
                    "the format string needs {} arguments, but has {given}",
                    index.saturating_add(1)
                ),
            )),
            Reference::Name(name) => {
                let named = |argument: &Argument| argument.name.as_ref() == Some(&name);
                Ok(self.arguments.iter().position(named).unwrap_or_else(|| {
                    // The literal's span resolves the name where the user wrote it.
                    let variable = Ident::new(&name, span);
                    self.arguments
                        .push(Argument { name: Some(name), value: parse_quote!(#variable) });
                    self.arguments.len() - 1
                }))
            }
        }
    }
}

fn style_expression(style: &Style) -> TokenStream {
    let Style { fill, align, plus, alternate, zero, width, precision, notation } = style;
    let fill = fill.unwrap_or(' ');
    let precision = match precision {
        Some(digits) => quote!(::core::option::Option::Some(#digits)),
        None => quote!(::core::option::Option::None),
    };
    quote! {
        __dpu_log::Style {
            fill: #fill,
            align: #align,
            plus: #plus,
            alternate: #alternate,
            zero: #zero,
            width: #width,
            precision: #precision,
            notation: #notation,
        }
    }
}
