//! Reads the cases in `cases/`: tables of one-line cases, and Rust files.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};

use crate::{Case, inputs::Type};

/// The folder of the project's own cases.
pub fn directory() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("cases")
}

/// The cases in a table (`.txt`), a Rust file, or a folder of those.
pub fn load(path: &Path) -> Result<Vec<Case>> {
    let context = || format!("cannot read {}", path.display());
    if path.is_dir() {
        let entries = path.read_dir().with_context(context)?.map(|entry| Ok(entry?.path()));
        let mut paths: Vec<_> = entries.collect::<Result<_>>()?;
        paths.sort();
        return Ok(paths.iter().map(|path| load(path)).collect::<Result<Vec<_>>>()?.concat());
    }
    let text = fs::read_to_string(path).with_context(context)?;
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    match path.extension() {
        Some(extension) if extension == "txt" => table(&name, &text),
        _ => Case::all_in(&name, &text),
    }
}

/// A variable of a table, such as `$T`, with one of its values.
type Binding<'a> = (&'a str, &'a str);

/// `let NAME = WORDS` names a list. `for $X in WORDS` repeats the cases that follow, up to the next
/// blank line. A case is `name: |parameters| expression`.
fn table(file_name: &str, text: &str) -> Result<Vec<Case>> {
    let mut lists = HashMap::new();
    let mut combinations: Vec<Vec<Binding>> = vec![Vec::new()];
    let mut block: Vec<(&str, &str)> = Vec::new();
    let mut cases = Vec::new();
    for line in text.lines().chain([""]).filter(|line| !line.starts_with('#')) {
        match line.split_whitespace().collect::<Vec<_>>().as_slice() {
            [] => {
                // Type by type, so that a kernel's cases share their arithmetic routines.
                for bindings in &combinations {
                    for (name, closure) in &block {
                        cases.push(instantiate(&format!("{file_name}/{name}"), closure, bindings)?);
                    }
                }
                block.clear();
                combinations = vec![Vec::new()];
            }
            ["let", name, "=", words @ ..] => _ = lists.insert(*name, expand(words, &lists)),
            ["for", variable, "in", words @ ..] => {
                let values = expand(words, &lists);
                let extend = |outer: &Vec<_>| {
                    let inner =
                        values.iter().map(|&value| [outer, &[(*variable, value)][..]].concat());
                    inner.collect::<Vec<_>>()
                };
                combinations = combinations.iter().flat_map(extend).collect();
            }
            _ => match line.split_once(": |") {
                Some(case) => block.push(case),
                None => bail!("{file_name}: `{line}` is not `name: |parameters| expression`"),
            },
        }
    }
    Ok(cases)
}

fn expand<'a>(words: &[&'a str], lists: &HashMap<&str, Vec<&'a str>>) -> Vec<&'a str> {
    words.iter().flat_map(|&word| lists.get(word).cloned().unwrap_or(vec![word])).collect()
}

fn instantiate(name: &str, closure: &str, bindings: &[Binding]) -> Result<Case> {
    let (mut name, mut closure) = (name.to_owned(), closure.to_owned());
    let mut constant = None;
    for &(variable, value) in bindings {
        name = format!("{name}/{value}");
        constant = constant.or(parse_integer(value));
        closure = match parse_integer(value) {
            Some(_) => closure.replace(variable, &format!("({value}_i128)")),
            None => closure.replace(variable, value),
        };
    }
    let (parameters, body) =
        closure.split_once("| ").with_context(|| format!("{name}: no body"))?;
    let source = format!("pub fn case({parameters}) -> impl Outcome {{\n    {body}\n}}\n");
    let case = Case::only_in(name, &source)?;
    let size = case.parameters.iter().map(|&parameter| typical_size(parameter)).max();
    Ok(Case { constant, inputs: 1000, size: size.unwrap_or(case.size), ..case })
}

fn parse_integer(word: &str) -> Option<i128> {
    match word.strip_prefix("0x") {
        Some(digits) => u128::from_str_radix(digits, 16).ok().map(u128::cast_signed),
        None => word.parse().ok(),
    }
}

fn typical_size(parameter: Type) -> usize {
    match parameter {
        Type::F32 | Type::F64 => 100,
        Type::Integer { bits: 128, .. } => 120,
        Type::Integer { bits: 64, .. } => 50,
        Type::Integer { .. } | Type::Shift => 25,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_repeats_cases_until_a_blank_line() {
        let text = "let L = u8 i8\nfor $T in L\nfor $K in -1\nx: |a: $T| $K\n\ny: |a: f32| a";
        let cases = table("t", text).unwrap();
        let names: Vec<_> = cases.iter().map(|case| &case.name).collect();
        assert_eq!(names, ["t/x/u8/-1", "t/x/i8/-1", "t/y"]);
        assert_eq!(cases[1].source, "pub fn case(a: i8) -> impl Outcome {\n    (-1_i128)\n}\n");
        assert_eq!(cases[1].constant, Some(-1));
    }
}
