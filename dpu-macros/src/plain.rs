//! `#[derive(Plain)]`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{Data, DeriveInput, Error, Meta, Token, punctuated::Punctuated, spanned::Spanned};

pub fn expand(item: TokenStream) -> syn::Result<TokenStream> {
    let item: DeriveInput = syn::parse2(item)?;
    let name = &item.ident;
    let Data::Struct(data) = &item.data else {
        return Err(Error::new_spanned(name, "only a struct can be plain data"));
    };
    if !item.generics.params.is_empty() {
        let message = "a generic struct cannot derive `Plain`: its padding cannot be checked";
        return Err(Error::new_spanned(&item.generics, message));
    }
    if !has_fixed_layout(&item)? {
        let message =
            "plain data needs `#[repr(C)]`, so that the host and the DPU lay it out alike";
        return Err(Error::new_spanned(name, message));
    }

    let field_sizes = data.fields.iter().map(|field| {
        let ty = &field.ty;
        quote_spanned!(ty.span()=> ::dpu_rt::__private::plain_size::<#ty>())
    });
    let padded = format!("`{name}` has padding; reorder its fields or fill the gaps with new ones");
    let no_padding = quote_spanned! {name.span()=>
        ::core::assert!(::core::mem::size_of::<#name>() == __DPU_FIELD_BYTES, #padded)
    };
    Ok(quote! {
        const _: () = {
            const __DPU_FIELD_BYTES: ::core::primitive::usize = 0 #(+ #field_sizes)*;
            #no_padding;
        };
        // SAFETY: the constant above compiles only if the struct is plain fields and nothing else.
        #[automatically_derived]
        unsafe impl ::dpu_rt::Plain for #name {}
    })
}

fn has_fixed_layout(item: &DeriveInput) -> syn::Result<bool> {
    for attribute in item.attrs.iter().filter(|attribute| attribute.path().is_ident("repr")) {
        let hints = attribute.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated)?;
        if hints
            .iter()
            .map(Meta::path)
            .any(|hint| hint.is_ident("C") || hint.is_ident("transparent"))
        {
            return Ok(true);
        }
    }
    Ok(false)
}
