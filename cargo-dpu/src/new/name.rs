//! The name of a new project.

use std::{fs, path::Path};

use super::files::sdk_crates;
use crate::error::Error;

/// With `-kernel`, this is the most that crates.io takes.
const MAX_LENGTH: usize = 57;

const KEYWORDS: &str = "Self abstract as async await become box break const continue crate do dyn \
    else enum extern false final fn for gen if impl in let loop macro match mod move mut override \
    priv pub ref return self static struct super trait true try type typeof unsafe unsized use \
    virtual where while yield";
const RUST_CRATES: [&str; 5] = ["alloc", "core", "proc_macro", "std", "test"];
const CARGO_FOLDERS: [&str; 4] = ["build", "deps", "examples", "incremental"];

pub fn choose(given: Option<&str>, folder: &Path) -> Result<String, Error> {
    let folder = fs::canonicalize(folder).unwrap_or_else(|_| folder.to_owned());
    let name =
        given.map_or_else(|| folder.file_name().unwrap_or_default().to_string_lossy(), Into::into);
    let Some(fault) = fault(&name) else { return Ok(name.into()) };
    let advice = if given.is_none() { "; choose another with `--name NAME`" } else { "" };
    Err(Error::BadInput(format!("a package cannot be called {name:?}: {fault}{advice}")))
}

fn fault(name: &str) -> Option<String> {
    let identifier = name.replace('-', "_");
    let is_sdk_crate = |folder: &str| Path::new(&folder.replace('-', "_")).ends_with(&identifier);
    let fault = if !name.starts_with(|first: char| first.is_ascii_alphabetic()) {
        "a name starts with an ASCII letter"
    } else if !identifier.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
        "a name is made of ASCII letters, digits, `-` and `_`"
    } else if name.len() > MAX_LENGTH {
        return Some(format!("a name has at most {MAX_LENGTH} characters"));
    } else if KEYWORDS.split(' ').any(|keyword| keyword == name) {
        "that is a keyword of Rust"
    } else if RUST_CRATES.contains(&&*identifier) || sdk_crates().any(is_sdk_crate) {
        "the project uses a crate of that name"
    } else if CARGO_FOLDERS.contains(&name) {
        "cargo keeps that name for a folder of its own"
    } else if name == "kernel" {
        "the project's kernel has that name"
    } else {
        return None;
    };
    Some(fault.to_owned())
}
