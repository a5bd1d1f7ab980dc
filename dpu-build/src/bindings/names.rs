//! From the names of symbols, structs and fields to Rust identifiers.

use std::collections::HashSet;

use unicode_ident::{is_xid_continue, is_xid_start};

/// Those of every edition. They are identifiers after `r#`.
const KEYWORDS: &str = "abstract as async await become box break const continue do dyn else enum \
    extern false final fn for gen if impl in let loop macro match mod move mut override priv pub ref \
    return static struct trait true try type typeof unsafe unsized use virtual where while yield";
/// Not even `r#` helps these.
const RESERVED: [&str; 5] = ["_", "crate", "self", "Self", "super"];

/// The identifiers of one namespace.
#[derive(Default)]
pub struct Names(HashSet<String>);

impl Names {
    /// `name` with `_` for what no identifier can hold, and at its end until it is unique.
    pub fn add(&mut self, name: &str) -> String {
        let mut identifier = legal(name);
        while RESERVED.contains(&&*identifier) || !self.0.insert(identifier.clone()) {
            identifier.push('_');
        }
        if KEYWORDS.split(' ').any(|keyword| keyword == identifier) {
            identifier.insert_str(0, "r#");
        }
        identifier
    }
}

pub fn is_legal(name: &str) -> bool {
    legal(name) == name
}

fn legal(name: &str) -> String {
    let name: String = name.chars().map(|c| if is_xid_continue(c) { c } else { '_' }).collect();
    if name.starts_with(|c| c == '_' || is_xid_start(c)) { name } else { format!("_{name}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_name_becomes_an_identifier_of_its_own() {
        let mut names = Names::default();
        let given = ["LEN", "type", "self", "a_b", "a.b", "a-b", "2nd", "größe", "", "_"];
        let expected =
            ["LEN", "r#type", "self_", "a_b", "a_b_", "a_b__", "_2nd", "größe", "__", "___"];
        assert_eq!(given.map(|name| names.add(name)), expected);
    }
}
