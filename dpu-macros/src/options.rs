//! The `name = value` lists of attributes.

use proc_macro2::TokenStream;
use syn::{Expr, parse::Parser};

/// The value of each of `names` in `tokens`. `usage` is shown for any other name.
pub fn parse<const N: usize>(
    tokens: TokenStream,
    names: [&str; N],
    usage: &str,
) -> syn::Result<[Option<Expr>; N]> {
    let mut values = [const { None }; N];
    syn::meta::parser(|option| {
        let Some(index) = names.iter().position(|name| option.path.is_ident(name)) else {
            return Err(option.error(format_args!("unknown option; write {usage}")));
        };
        if values[index].is_some() {
            return Err(option.error(format_args!("`{}` is given twice", names[index])));
        }
        values[index] = Some(option.value()?.parse()?);
        Ok(())
    })
    .parse2(tokens)?;
    Ok(values)
}
