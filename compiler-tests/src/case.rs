//! One function to compare.

use anyhow::{Context, Result, ensure};

use crate::inputs::{MAX_ARGUMENTS, Type};

/// A function that must give equal results natively and on the DPU.
#[derive(Clone, Debug)]
pub struct Case {
    /// Where it comes from, such as `integers/checked_add/u8`.
    pub name: String,
    /// The function and all that it needs beyond `harness/common.rs`.
    pub source: String,
    pub(crate) function: String,
    pub(crate) parameters: Vec<Type>,
    /// A constant in the source, whose neighbours and multiples make good inputs.
    pub(crate) constant: Option<i128>,
    /// About how many inputs to try.
    pub(crate) inputs: usize,
    /// A guess at its instructions, by which cases are packed into kernels.
    pub(crate) size: usize,
}

impl Case {
    /// The cases of a source file: its `pub fn`s that start a line.
    pub fn all_in(file_name: &str, source: &str) -> Result<Vec<Self>> {
        let signatures = source.lines().filter_map(|line| line.strip_prefix("pub fn "));
        let cases = signatures.map(|signature| {
            let (function, parameters) = parse_signature(signature)
                .with_context(|| format!("{file_name}: in `pub fn {signature}`"))?;
            Ok(Self {
                name: format!("{file_name}/{function}"),
                source: source.to_owned(),
                function: function.to_owned(),
                parameters,
                constant: None,
                inputs: 320,
                size: 700,
            })
        });
        let cases: Vec<_> = cases.collect::<Result<_>>()?;
        ensure!(!cases.is_empty(), "{file_name} has no `pub fn`");
        Ok(cases)
    }

    /// The case in a source that has just one.
    pub(crate) fn only_in(name: String, source: &str) -> Result<Self> {
        Ok(Self { name: name.clone(), ..Self::all_in(&name, source)?.remove(0) })
    }
}

fn parse_signature(signature: &str) -> Result<(&str, Vec<Type>)> {
    let (function, rest) = signature.split_once('(').context("no parameters")?;
    let (parameters, _) = rest.split_once(')').context("the parameters must fit on one line")?;
    let types = parameters.split(',').map(|parameter| {
        parameter.split_once(':').context("a case needs a parameter")?.1.trim().parse()
    });
    let types: Vec<_> = types.collect::<Result<_>>()?;
    ensure!(types.len() <= MAX_ARGUMENTS, "a case has at most {MAX_ARGUMENTS} parameters");
    Ok((function, types))
}
