//! Source text: statements, comments and labels.

use std::collections::HashMap;

use super::expression::{Direction, is_name, local_reference, split_word};
use super::operands::Register;
use super::{ParseError, parse};
use crate::{Instruction, Pc};

/// A line of source text that cannot be assembled.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, `{text}`: {cause}")]
#[non_exhaustive]
pub struct AssembleError {
    /// The line's number, from 1.
    pub line: usize,
    /// The statement at fault.
    pub text: String,
    /// What is wrong with it.
    pub cause: ParseError,
}

/// Assembles code whose first instruction will be at `origin`. All that it returns can be encoded.
///
/// Newlines and `;` separate statements, and `//` and `/* */` are comments. A label (`name:`) has
/// the index of the next instruction as its value, as `.` has that of the current one. A numeric
/// label (`1:`) may recur: `1b` is the nearest one before, and `1f` the nearest one after.
///
/// Any immediate, offset or target may be a sum or difference of numbers, labels and other names,
/// whose values `symbol` gives. The number of instructions never depends on those values.
pub fn assemble(
    text: &str,
    origin: Pc,
    symbol: &dyn Fn(&str) -> Option<i32>,
) -> Result<Vec<Instruction>, AssembleError> {
    let text = without_comments(text)?;
    let mut labels = Labels::default();
    let mut statements = Vec::new();
    let mut index = i32::from(origin.0);
    for (line, line_text) in (1..).zip(text.lines()) {
        for text in line_text.split(';').map(str::trim) {
            let error = move |cause| AssembleError { line, text: text.to_owned(), cause };
            let instruction = labels.define_leading(text, index).map_err(error)?;
            if instruction.is_empty() {
                continue;
            }
            if index > u16::MAX.into() {
                return Err(error(ParseError::TooLong));
            }
            statements.push((instruction, index, error));
            index += 1;
        }
    }
    let parsed = statements.into_iter().map(|(instruction, index, error)| {
        parse::instruction(instruction, &|name| labels.value(name, index, symbol)).map_err(error)
    });
    parsed.collect()
}

/// Keeps the newlines within comments, so that lines keep their numbers.
fn without_comments(mut rest: &str) -> Result<String, AssembleError> {
    let mut code = String::new();
    while let Some((before, after)) = rest.split_once('/') {
        code.push_str(before);
        rest = if after.starts_with('/') {
            &after[after.find('\n').unwrap_or(after.len())..]
        } else if let Some(comment) = after.strip_prefix('*') {
            let (comment, after) = comment.split_once("*/").ok_or_else(|| AssembleError {
                line: code.matches('\n').count() + 1,
                text: format!("/*{}", comment.lines().next().unwrap_or_default()),
                cause: ParseError::Missing("`*/`"),
            })?;
            code.push(' ');
            code.extend(comment.matches('\n'));
            after
        } else {
            code.push('/');
            after
        };
    }
    Ok(code + rest)
}

#[derive(Default)]
struct Labels<'a> {
    named: HashMap<&'a str, i32>,
    /// The indices of each numeric label, ascending.
    numeric: HashMap<u64, Vec<i32>>,
}

impl<'a> Labels<'a> {
    /// Defines the labels that start a statement, and returns the rest of it.
    fn define_leading(&mut self, mut rest: &'a str, index: i32) -> Result<&'a str, ParseError> {
        loop {
            let (label, after) = split_word(rest);
            let Some(after) = after.trim_start().strip_prefix(':') else { return Ok(rest) };
            if let Ok(number) = label.parse() {
                self.numeric.entry(number).or_default().push(index);
            } else if !is_name(label) || label == "." || Register::from_name(label).is_some() {
                return Err(ParseError::unexpected("a name that a label can have", label));
            } else if self.named.insert(label, index).is_some() {
                return Err(ParseError::DuplicateLabel(label.to_owned()));
            }
            rest = after.trim_start();
        }
    }

    fn value(&self, name: &str, here: i32, symbol: &dyn Fn(&str) -> Option<i32>) -> Option<i32> {
        if let Some((number, direction)) = local_reference(name) {
            let indices = self.numeric.get(&number)?;
            let (before, after) = indices.split_at(indices.partition_point(|&index| index <= here));
            return match direction {
                Direction::Backward => before.last().copied(),
                Direction::Forward => after.first().copied(),
            };
        }
        if name == "." {
            Some(here)
        } else {
            self.named.get(name).copied().or_else(|| symbol(name))
        }
    }
}
