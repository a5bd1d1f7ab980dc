//! The environment variable that chooses which levels are compiled in.

use std::env;

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::quote;

const VARIABLE: &str = "DEFMT_LOG";
const LEVELS: [&str; 5] = ["Trace", "Debug", "Info", "Warn", "Error"];

/// A module's path, empty for all modules, and its least level, `None` for off.
type Rule<'a> = (&'a str, Option<&'static str>);

/// A constant expression that says whether a call at `level` is kept.
pub fn is_enabled(defmt: &TokenTree, level: &Ident) -> syn::Result<TokenStream> {
    let filter = env::var_os(VARIABLE).unwrap_or_default();
    let filter = filter.to_string_lossy();
    let rules = parse(&filter).map_err(|rule| {
        let message = format!(
            "`{rule}` in the environment variable {VARIABLE} is not `LEVEL` or `MODULE=LEVEL`; \
             the levels are trace, debug, info, warn, error and off"
        );
        syn::Error::new(Span::call_site(), message)
    })?;
    let rules = rules.into_iter().map(|(path, least)| match least {
        Some(least) => {
            let least = Ident::new(least, Span::call_site());
            quote!((#path, ::core::option::Option::Some(#defmt::Level::#least)))
        }
        None => quote!((#path, ::core::option::Option::None)),
    });
    Ok(quote! {
        const {
            // This is how cargo learns to rebuild the crate when the variable changes.
            let _ = ::core::option_env!(#VARIABLE);
            #defmt::__private::is_enabled(#defmt::Level::#level, ::core::module_path!(), &[#(#rules),*])
        }
    })
}

/// Fails with the first bad rule.
fn parse(filter: &str) -> Result<Vec<Rule<'_>>, &str> {
    let rules = filter.split(',').map(str::trim).filter(|rule| !rule.is_empty());
    rules.map(|rule| parse_rule(rule).ok_or(rule)).collect()
}

fn parse_rule(rule: &str) -> Option<Rule<'_>> {
    let is_name = |name: &str| {
        !name.is_empty() && name.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
    };
    let (path, level) = match rule.split_once('=') {
        Some((path, level)) => (path.split("::").all(is_name).then_some(path)?, level),
        None => ("", rule),
    };
    let least = LEVELS.into_iter().find(|name| name.eq_ignore_ascii_case(level));
    (least.is_some() || level.eq_ignore_ascii_case("off")).then_some((path, least))
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn rules_are_read_in_order() {
        assert_eq!(parse(""), Ok(vec![]));
        let rules = vec![("", Some("Warn")), ("a::b", Some("Trace")), ("c", None)];
        assert_eq!(parse("WARN, a::b=trace,c=off,"), Ok(rules));
    }

    #[test]
    fn the_bad_rule_is_named() {
        for bad in ["inof", "=info", "a=", "a:b=info", "my-kernel=info", "a=b=info"] {
            assert_eq!(parse(&format!("info,{bad}")), Err(bad));
        }
    }
}
