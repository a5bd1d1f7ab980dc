//! The tests that a compiled module exports.

use std::{fs, path::Path};

use anyhow::Result;
use object::read::archive::ArchiveFile;

use crate::Outcome;

/// Precedes a test's path and each of its attributes in its symbol; see `device/std/lib.rs`.
const SEPARATOR: &str = "#test#";

/// One `#[test]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Test {
    /// Its path, as `cargo test` would print it.
    pub name: String,
    pub(crate) symbol: String,
    /// For `#[should_panic]`, a part of the message, which may be empty.
    pub(crate) expected_panic: Option<String>,
    is_ignored: bool,
}

impl Test {
    /// The tests in an rlib, by name.
    pub(crate) fn list(library: &Path) -> Result<Vec<Self>> {
        let bytes = fs::read(library)?;
        let mut tests = Vec::new();
        for symbol in ArchiveFile::parse(&*bytes)?.symbols()?.into_iter().flatten() {
            tests.extend(Self::from_symbol(str::from_utf8(symbol?.name())?));
        }
        tests.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(tests)
    }

    pub(crate) fn reason_not_to_run(&self) -> Option<Outcome> {
        if self.is_ignored {
            return Some(Outcome::Ignored);
        }
        names_unstable_float(&self.name).then_some(Outcome::UnstableFloat)
    }

    fn from_symbol(symbol: &str) -> Option<Self> {
        let mut parts = symbol.strip_prefix(SEPARATOR)?.split(SEPARATOR);
        let (_crate, name) = parts.next()?.split_once("::")?;
        let attribute = |name| parts.clone().find(|attribute| attribute.starts_with(name));
        Some(Self {
            name: name.to_owned(),
            symbol: symbol.to_owned(),
            expected_panic: attribute("should_panic").map(string_literal),
            is_ignored: attribute("ignore").is_some(),
        })
    }
}

pub(crate) fn names_unstable_float(text: &str) -> bool {
    text.split(|c: char| !c.is_alphanumeric()).any(|word| word == "f16" || word == "f128")
}

fn string_literal(attribute: &str) -> String {
    let quoted = attribute.split_once('"').and_then(|(_, rest)| rest.rsplit_once('"'));
    quoted.map(|(text, _)| text.replace("\\\"", "\"")).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_symbol_gives_the_name_and_attributes() {
        let test =
            |attributes| Test::from_symbol(&format!("#test#tests::a::b{attributes}")).unwrap();
        assert_eq!(test("").name, "a::b");
        assert_eq!((test("").expected_panic, test("").is_ignored), (None, false));
        assert_eq!(test("#test#allow(x)#test#should_panic").expected_panic.unwrap(), "");
        let with_message = test(r#"#test#should_panic(expected = "a \"b\"")"#);
        assert_eq!(with_message.expected_panic.unwrap(), r#"a "b""#);
        assert!(test("#test#ignore").is_ignored);
        assert_eq!(Test::from_symbol("memcpy"), None);
    }
}
