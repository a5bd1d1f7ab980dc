//! `#[host]`, `#[mram]` and `#[fifo]`.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{
    Attribute, Error, Expr, ExprLit, Ident, Lit, Token, Type, Visibility,
    ext::IdentExt,
    parse::{ParseStream, Parser},
    spanned::Spanned,
};

use crate::{options, unique};

/// Where a variable lives.
#[derive(Clone, Copy)]
pub enum Memory {
    Wram,
    Mram,
    /// A ring in WRAM.
    Fifo,
}

impl Memory {
    fn attribute(self) -> &'static str {
        match self {
            Self::Wram => "host",
            Self::Mram => "mram",
            Self::Fifo => "fifo",
        }
    }
}

/// A `static` whose initialiser is optional.
struct Variable {
    attributes: Vec<Attribute>,
    visibility: Visibility,
    mutability: Option<Token![mut]>,
    name: Ident,
    ty: Type,
    initialiser: Option<Expr>,
}

/// A faulty variable is still declared where possible, so that its uses cause no further errors.
pub fn expand(memory: Memory, options: TokenStream, item: TokenStream) -> TokenStream {
    let parser = |input: ParseStream<'_>| Variable::parse(memory, input);
    let variable = match parser.parse2(item.clone()) {
        Ok(variable) => variable,
        Err(error) => return [error.into_compile_error(), item].into_iter().collect(),
    };
    let mut output = TokenStream::new();
    if let Some(token) = variable.mutability {
        let message = match memory {
            Memory::Fifo => "a FIFO is used through a shared reference; remove `mut`".into(),
            _ => format!(
                "a `#[{}]` variable is written with `set`; remove `mut`",
                memory.attribute()
            ),
        };
        output.extend(Error::new_spanned(token, message).into_compile_error());
    }
    if let (Memory::Fifo, Some(value)) = (memory, &variable.initialiser) {
        let message = "a FIFO starts empty; remove the initialiser";
        output.extend(Error::new_spanned(value, message).into_compile_error());
    }
    let (symbol, span) = symbol(memory, options, &variable.name).unwrap_or_else(|error| {
        output.extend(error.into_compile_error());
        (variable.name.unraw().to_string(), variable.name.span())
    });
    output.extend(unique::claim(&format!("dpu_symbol_{symbol}"), span));
    output.extend(variable.declare(memory, &symbol));
    output
}

/// The name by which the host finds the variable, and where it is written.
fn symbol(memory: Memory, options: TokenStream, name: &Ident) -> syn::Result<(String, Span)> {
    let usage = format!("`#[{0}]` or `#[{0}(name = \"symbol\")]`", memory.attribute());
    let (symbol, span) = match options::parse(options, ["name"], &usage)? {
        [None] => (name.unraw().to_string(), name.span()),
        [Some(given)] => match ungrouped(&given) {
            Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => (text.value(), text.span()),
            other => return Err(Error::new_spanned(other, "the name must be a string literal")),
        },
    };
    if symbol.is_empty() || !symbol.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
        return Err(Error::new(span, "a symbol's name is made of ASCII letters, digits and `_`"));
    }
    if symbol == "NR_TASKLETS" || symbol.starts_with("__sys_") || symbol.starts_with("__dpu_") {
        return Err(Error::new(span, format!("the symbol `{symbol}` is reserved for the linker")));
    }
    Ok((symbol, span))
}

/// Sees through the invisible group that `macro_rules!` puts around a fragment.
fn ungrouped(expression: &Expr) -> &Expr {
    match expression {
        Expr::Group(group) => ungrouped(&group.expr),
        other => other,
    }
}

impl Variable {
    fn parse(memory: Memory, input: ParseStream<'_>) -> syn::Result<Self> {
        let attributes = input.call(Attribute::parse_outer)?;
        let visibility = input.parse()?;
        if input.parse::<Option<Token![static]>>()?.is_none() {
            return Err(input.error(format_args!("`#[{}]` goes on a `static`", memory.attribute())));
        }
        let mutability = input.parse()?;
        let name = input.parse()?;
        input.parse::<Token![:]>()?;
        let ty = input.parse()?;
        let initialiser = input.parse::<Option<Token![=]>>()?.map(|_| input.parse()).transpose()?;
        input.parse::<Token![;]>()?;
        Ok(Self { attributes, visibility, mutability, name, ty, initialiser })
    }

    fn declare(&self, memory: Memory, symbol: &str) -> TokenStream {
        let Self { attributes, visibility, name, ty, initialiser, .. } = self;
        let export_name = format!("__dpu_var_{symbol}");
        let at_type = Span::call_site().located_at(ty.span());
        let declaration = match memory {
            Memory::Wram => {
                let contents = match initialiser {
                    Some(value) => quote!(host::<#ty>(#value)),
                    None => quote!(host_zeroed::<#ty>()),
                };
                quote_spanned! {at_type=>
                    #[used]
                    #[unsafe(export_name = #export_name)]
                    #[unsafe(link_section = ".dpu_host")]
                    #visibility static #name: ::dpu_rt::Host<#ty> = ::dpu_rt::__private::#contents;
                }
            }
            Memory::Mram => {
                let (section, contents) = match initialiser {
                    Some(value) => (".mram", quote!(mram_storage::<#ty>(#value))),
                    None => (".mram.noinit", quote!(mram_uninit::<#ty>())),
                };
                quote_spanned! {at_type=>
                    #[allow(dead_code, reason = "the host may be its only user")]
                    #visibility static #name: ::dpu_rt::Mram<'static, #ty> = {
                        #[used]
                        #[unsafe(export_name = #export_name)]
                        #[unsafe(link_section = #section)]
                        static __DPU_STORAGE: ::dpu_rt::__private::MramStorage<#ty> =
                            ::dpu_rt::__private::#contents;
                        // SAFETY: the storage is in an MRAM section.
                        unsafe { ::dpu_rt::__private::MramStorage::handle(&raw const __DPU_STORAGE) }
                    };
                }
            }
            Memory::Fifo => {
                // The vendor's host library looks for the slots under this name.
                let slots_name = format!("__dpu_var___{symbol}_data");
                quote_spanned! {at_type=>
                    #[allow(dead_code, reason = "the host may be its only user")]
                    #visibility static #name: #ty = {
                        #[used]
                        #[unsafe(export_name = #export_name)]
                        #[unsafe(link_section = ".dpu_host")]
                        static __DPU_HEADER: ::dpu_rt::__private::FifoHeader =
                            ::dpu_rt::__private::FifoHeader::new(&__DPU_SLOTS);
                        #[unsafe(export_name = #slots_name)]
                        #[unsafe(link_section = ".dpu_host")]
                        static __DPU_SLOTS: <#ty as ::dpu_rt::__private::Fifo>::Slots =
                            <#ty as ::dpu_rt::__private::Fifo>::Slots::zeroed();
                        <#ty>::__over(&__DPU_HEADER, &__DPU_SLOTS)
                    };
                }
            }
        };
        let description = match memory {
            Memory::Fifo => quote_spanned!(at_type=> <#ty as ::dpu_rt::__private::Fifo>::TYPE),
            _ => quote_spanned!(at_type=> <#ty as ::dpu_rt::Plain>::TYPE),
        };
        quote! {
            #(#attributes)* #declaration
            ::dpu_rt::__private::record_type!(#symbol, #description);
        }
    }
}
