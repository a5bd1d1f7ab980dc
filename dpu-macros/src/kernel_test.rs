//! `#[dpu_rt::test]`.

use proc_macro2::{Literal, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{
    Attribute, Error, Expr, ExprLit, Item, ItemFn, Lit, Meta, Signature, ext::IdentExt,
    spanned::Spanned,
};

use crate::{
    options, refuse_all,
    signature::{check_callable, result_type},
};

/// Each is also a method of `TestRecord`.
const OPTIONS: [&str; 4] = ["tasklets", "recursion_stack", "max_cycles", "schedules"];
const USAGE: &str = "`#[dpu_rt::test(tasklets = N, recursion_stack = BYTES, max_cycles = N, \
                     schedules = N)]`, where all are optional";

pub fn expand(options: TokenStream, item: TokenStream) -> TokenStream {
    let refusal = match syn::parse2(item.clone()) {
        Ok(Item::Fn(function)) => {
            return expand_function(options, function).unwrap_or_else(Error::into_compile_error);
        }
        Ok(other) => Error::new_spanned(other, "`#[dpu_rt::test]` goes on a function"),
        Err(error) => error,
    };
    // The item stays, so that its uses cause no further errors.
    [refusal.into_compile_error(), item].into_iter().collect()
}

fn expand_function(options: TokenStream, mut function: ItemFn) -> syn::Result<TokenStream> {
    let values = options::parse(options, OPTIONS, USAGE)?;
    let ignore = take_attribute(&mut function.attrs, "ignore", ignore_reason)?;
    let should_panic = take_attribute(&mut function.attrs, "should_panic", expected_message)?;
    check(&function, should_panic.is_some())?;

    let texts = [ignore, should_panic].map(encode).concat();
    let (length, texts) = (texts.len(), Literal::byte_string(&texts));
    let settings = OPTIONS.iter().zip(values).filter_map(|(option, value)| {
        let value = value?;
        let option = syn::Ident::new(option, value.span());
        Some(quote!(.#option(#value)))
    });
    let name = &function.sig.ident;
    let symbol = |prefix: &str| {
        let suffix = format!("::{}", name.unraw());
        quote!(::core::concat!(#prefix, ::core::module_path!(), #suffix))
    };
    let (record, main) = (symbol("__dpu_test.record."), symbol("__dpu_test.main."));
    let call = call(&function.sig);
    Ok(quote! {
        #[cfg(test)]
        ::dpu_rt::__private::kernel_test! {
            #name:
            #function

            const _: () = {
                #[unsafe(export_name = #record)]
                static __DPU_TEST: ::dpu_rt::__private::TestRecord<#length> =
                    ::dpu_rt::__private::TestRecord::new(*#texts) #(#settings)*;

                #[unsafe(export_name = #main)]
                extern "C" fn __dpu_main() {
                    #call
                }
            };
        }
    })
}

/// The length plus one and then the text, or a zero.
fn encode(text: Option<String>) -> Vec<u8> {
    let length = text.as_ref().map_or(0, |text| text.len() as u32 + 1);
    [&length.to_le_bytes(), text.unwrap_or_default().as_bytes()].concat()
}

/// The tasklet borrows a local, so a function that asks for `Tasklet<'static>` is refused.
fn call(signature: &Signature) -> TokenStream {
    let name = &signature.ident;
    let (prelude, call) = match signature.inputs.first() {
        None => (None, quote!(#name())),
        Some(parameter) => {
            let span = Span::mixed_site().located_at(parameter.span());
            let prelude = quote_spanned! {span=>
                let launch = ();
                // SAFETY: each tasklet comes here once per launch.
                let me = unsafe { ::dpu_rt::__private::tasklet(&launch) };
            };
            (Some(prelude), quote_spanned!(span=> #name(me)))
        }
    };
    match result_type(signature) {
        None => quote!(#prelude #call;),
        Some(result) => quote_spanned! {Span::call_site().located_at(result.span())=>
            #prelude ::dpu_rt::__private::Verdict::report(#call);
        },
    }
}

fn take_attribute(
    attributes: &mut Vec<Attribute>,
    name: &str,
    text: fn(&Attribute) -> syn::Result<String>,
) -> syn::Result<Option<String>> {
    let found: Vec<_> = attributes.extract_if(.., |a| a.path().is_ident(name)).collect();
    match found.get(1) {
        Some(again) => Err(Error::new_spanned(again, format!("`#[{name}]` is given twice"))),
        None => found.first().map(text).transpose(),
    }
}

fn ignore_reason(attribute: &Attribute) -> syn::Result<String> {
    let reason = match &attribute.meta {
        Meta::Path(_) => Some(String::new()),
        Meta::NameValue(pair) => string(&pair.value),
        Meta::List(_) => None,
    };
    reason.ok_or_else(|| {
        Error::new_spanned(attribute, r#"write `#[ignore]` or `#[ignore = "reason"]`"#)
    })
}

fn expected_message(attribute: &Attribute) -> syn::Result<String> {
    const USAGE: &str = r#"`#[should_panic]` or `#[should_panic(expected = "text")]`"#;
    let expected = match &attribute.meta {
        Meta::Path(_) => Some(String::new()),
        Meta::NameValue(pair) => string(&pair.value),
        Meta::List(list) => {
            let [expected] = options::parse(list.tokens.clone(), ["expected"], USAGE)?;
            expected.as_ref().and_then(string)
        }
    };
    expected.ok_or_else(|| Error::new_spanned(attribute, format!("write {USAGE}")))
}

fn string(expression: &Expr) -> Option<String> {
    match expression {
        Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => Some(text.value()),
        // `macro_rules!` puts this around a fragment.
        Expr::Group(group) => string(&group.expr),
        _ => None,
    }
}

fn check(function: &ItemFn, should_panic: bool) -> syn::Result<()> {
    let signature = &function.sig;
    let mut errors = Vec::new();
    let mut refuse = |part: &dyn ToTokens, fault: &str| {
        let message = format!("a test {fault}; write `fn name()` or `fn name(me: Tasklet)`");
        errors.push(Error::new_spanned(part, message));
    };
    check_callable(signature, &mut refuse);
    if let Some(result) = result_type(signature).filter(|_| should_panic) {
        refuse(result, "that should panic returns nothing");
    }
    for attribute in &function.attrs {
        let name = attribute.path().segments.last().map(|segment| &segment.ident);
        if let Some(name) = name.filter(|&name| name == "test" || name == "entry") {
            let message = format!("a `#[dpu_rt::test]` cannot also be marked `#[{name}]`");
            errors.push(Error::new_spanned(attribute, message));
        }
    }
    refuse_all(errors)
}
