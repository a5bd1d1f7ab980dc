//! `#[derive(Format)]`, which shows a value as `#[derive(Debug)]` does.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{
    Attribute, Data, DeriveInput, Error, Fields, Member, ext::IdentExt, parse_quote,
    spanned::Spanned,
};

/// `defmt` is the path by which the user's crate reaches `defmt-lite`.
pub fn expand(defmt: &TokenStream, item: TokenStream) -> TokenStream {
    implement(defmt, item).unwrap_or_else(Error::into_compile_error)
}

fn implement(defmt: &TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    let DeriveInput { attrs, ident: name, mut generics, data, .. } = syn::parse2(item)?;
    let cases: Vec<(TokenStream, &Ident, &Fields)> = match &data {
        Data::Struct(data) => vec![(quote!(Self), &name, &data.fields)],
        Data::Enum(data) => {
            let variants = data.variants.iter().map(|variant| (&variant.ident, &variant.fields));
            variants.map(|(name, fields)| (quote!(Self::#name), name, fields)).collect()
        }
        Data::Union(data) => {
            let message = "a union does not say which field it holds: implement `Format` by hand";
            return Err(Error::new(data.union_token.span, message));
        }
    };

    let parameters: Vec<Ident> = generics.type_params().map(|ty| ty.ident.clone()).collect();
    let mut bounded: Vec<TokenStream> = parameters.iter().map(Ident::to_token_stream).collect();
    for field in cases.iter().flat_map(|(_, _, fields)| fields.iter()) {
        associated_types(field.ty.to_token_stream(), &parameters, &mut bounded);
    }
    for ty in bounded {
        generics.make_where_clause().predicates.push(parse_quote!(#ty: #defmt::Format));
    }

    let f = Ident::new("__dpu_f", Span::mixed_site());
    // The fields of a packed struct cannot be borrowed, so they are copied.
    let by_reference = (!attrs.iter().any(is_packed)).then(|| quote!(ref));
    let arms = cases.iter().map(|(path, name, fields)| {
        let members = fields.members();
        let bindings = fields.iter().enumerate().map(|(index, field)| {
            let span = Span::mixed_site().located_at(field.ty.span());
            format_ident!("__dpu_field{index}", span = span)
        });
        let values = bindings.clone().map(|binding| match by_reference {
            Some(_) => quote_spanned!(binding.span()=> *#binding),
            None => quote!(#binding),
        });
        let template = template(name, fields);
        quote! {
            #path { #(#members: #by_reference #bindings),* } => #defmt::write!(#f, #template #(, #values)*),
        }
    });
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    Ok(quote! {
        #[automatically_derived]
        #[diagnostic::do_not_recommend]
        impl #impl_generics #defmt::Format for #name #type_generics #where_clause {
            fn format(&self, #f: #defmt::Formatter<'_>) {
                match *self { #(#arms)* }
            }

            #[inline(always)]
            fn format_as_one_value(&self, #f: #defmt::Formatter<'_>) {
                #defmt::Format::format(self, #f);
            }
        }
    })
}

fn template(name: &Ident, fields: &Fields) -> String {
    let shown = fields.members().map(|member| match member {
        Member::Named(name) => format!("{}: {{:?}}", name.unraw()),
        Member::Unnamed(_) => "{:?}".into(),
    });
    let (name, shown) = (name.unraw(), shown.collect::<Vec<_>>().join(", "));
    match fields {
        _ if fields.is_empty() => name.to_string(),
        Fields::Named(_) => format!("{name} {{{{ {shown} }}}}"),
        _ => format!("{name}({shown})"),
    }
}

/// Finds each `T::Name` in a type, where `T` is one of `parameters`.
fn associated_types(ty: TokenStream, parameters: &[Ident], found: &mut Vec<TokenStream>) {
    use TokenTree::{Group, Ident, Punct};
    let tokens: Vec<TokenTree> = ty.into_iter().collect();
    for start in 0..tokens.len() {
        match &tokens[start..] {
            [Group(group), ..] => associated_types(group.stream(), parameters, found),
            [Ident(base), Punct(first), Punct(second), Ident(name), ..]
                if parameters.contains(base) && [first.as_char(), second.as_char()] == [':'; 2] =>
            {
                found.push(quote!(#base::#name));
            }
            _ => {}
        }
    }
}

fn is_packed(attribute: &Attribute) -> bool {
    let is_word = |token| matches!(token, TokenTree::Ident(word) if word == "packed");
    let mut hints = attribute.meta.require_list().into_iter().flat_map(|list| list.tokens.clone());
    attribute.path().is_ident("repr") && hints.any(is_word)
}
