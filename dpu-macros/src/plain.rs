//! `#[derive(Plain)]`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{Data, DeriveInput, Error, Member, Meta, Token, ext::IdentExt, punctuated::Punctuated};

/// `root` is the crate that exports the trait.
pub fn expand(root: &TokenStream, item: TokenStream) -> TokenStream {
    implement(root, item).unwrap_or_else(Error::into_compile_error)
}

fn implement(root: &TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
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

    let fields = data.fields.iter().zip(data.fields.members()).map(|(field, member)| {
        let name = match member {
            Member::Named(name) => name.unraw().to_string(),
            Member::Unnamed(index) => index.index.to_string(),
        };
        let ty = &field.ty;
        quote!(#root::__private::data::Field { name: #name, ty: <#ty as #root::Plain>::TYPE })
    });
    let field_types = data.fields.iter().map(|field| &field.ty);
    let text = name.unraw().to_string();
    let padded = format!("`{text}` has padding; reorder its fields or fill the gaps with new ones");
    let no_padding = quote_spanned! {name.span()=>
        ::core::assert!(::core::mem::size_of::<#name>() == __DPU_FIELD_BYTES, #padded)
    };
    Ok(quote! {
        const _: () = {
            const __DPU_FIELD_BYTES: ::core::primitive::usize =
                0 #(+ ::core::mem::size_of::<#field_types>())*;
            #no_padding;
        };
        // SAFETY: this and the constant above compile only if the struct is plain fields and
        // nothing else.
        #[automatically_derived]
        unsafe impl #root::Plain for #name {
            const TYPE: #root::__private::data::DataType =
                #root::__private::data::DataType::Struct { name: #text, fields: &[#(#fields),*] };
        }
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
