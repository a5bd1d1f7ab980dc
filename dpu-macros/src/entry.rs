//! `#[entry]`.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Error, FnArg, Item, Signature, parse_quote, spanned::Spanned};

use crate::{
    options, refuse_all,
    signature::{check_callable, result_type},
    unique,
};

const USAGE: &str = "`#[entry(tasklets = N, recursion_stack = BYTES)]`, where both are optional";

pub fn expand(options: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    let [tasklets, recursion_stack] =
        options::parse(options, ["tasklets", "recursion_stack"], USAGE)?;
    let function = match syn::parse2(item)? {
        Item::Fn(function) => function,
        other => return Err(Error::new_spanned(other, "`#[entry]` goes on a function")),
    };
    check_signature(&function.sig)?;

    let tasklets = tasklets.unwrap_or_else(|| parse_quote!(1));
    let tasklets = quote_spanned!(tasklets.span()=> ::dpu_rt::__private::tasklet_count(#tasklets));
    let recursion_stack = recursion_stack.map(|bytes| {
        let bytes = quote_spanned!(bytes.span()=> ::dpu_rt::__private::stack_bytes(#bytes));
        quote! {
            #[used]
            #[unsafe(export_name = "__dpu_recursion_stack")]
            static __DPU_RECURSION_STACK: ::core::primitive::u32 = #bytes;
        }
    });
    let call = call(&function.sig);
    let claim = unique::claim("dpu_entry_function", function.sig.ident.span());
    Ok(quote! {
        #function
        #claim

        const _: () = {
            #[used]
            #[unsafe(export_name = "__dpu_tasklets")]
            static __DPU_TASKLETS: ::core::primitive::u32 = #tasklets;

            #recursion_stack

            #[unsafe(no_mangle)]
            extern "C" fn __dpu_main() {
                #call
            }

            ::dpu_rt::__private::main_off_target!();
        };
    })
}

/// The tasklet borrows a local, so a function that asks for `Tasklet<'static>` is refused.
fn call(signature: &Signature) -> TokenStream {
    let name = &signature.ident;
    let Some(FnArg::Typed(parameter)) = signature.inputs.first() else {
        return quote!(#name(););
    };
    quote_spanned! {Span::mixed_site().located_at(parameter.ty.span())=>
        let launch = ();
        // SAFETY: each tasklet comes here once per launch.
        let me = unsafe { ::dpu_rt::__private::tasklet(&launch) };
        #name(me);
    }
}

fn check_signature(signature: &Signature) -> syn::Result<()> {
    let mut errors = Vec::new();
    let mut refuse = |part: &dyn ToTokens, fault: &str| {
        let message =
            format!("the entry function {fault}; write `fn main()` or `fn main(me: Tasklet)`");
        errors.push(Error::new_spanned(part, message));
    };
    check_callable(signature, &mut refuse);
    if let Some(result) = result_type(signature) {
        refuse(result, "returns nothing");
    }
    refuse_all(errors)
}
