//! Sums and differences of numbers, labels and symbols.

use std::num::IntErrorKind;

use super::ParseError;

/// The value of a label or symbol, of `.`, or of a reference such as `1b`.
pub type Names<'a> = &'a dyn Fn(&str) -> Option<i32>;

/// The value, which fits in 32 bits as a signed or as an unsigned number.
pub fn evaluate(text: &str, names: Names<'_>) -> Result<i64, ParseError> {
    let malformed = || ParseError::unexpected("a number, a label or a sum of those", text);
    let too_large = || ParseError::unexpected("a value that fits in 32 bits", text);
    let mut sum = 0i64;
    let mut rest = text;
    loop {
        let unsigned = rest.trim_start_matches(|c: char| "+-".contains(c) || c.is_whitespace());
        let minus_signs = rest[..rest.len() - unsigned.len()].matches('-').count();
        let (term, after) = split_word(unsigned);
        let value = if term.is_empty() {
            return Err(malformed());
        } else if is_name(term) || local_reference(term).is_some() {
            names(term).ok_or_else(|| ParseError::Undefined(term.to_owned()))?.into()
        } else {
            number(term).map_err(|kind| match kind {
                IntErrorKind::PosOverflow => too_large(),
                _ => malformed(),
            })?
        };
        let value = if minus_signs.is_multiple_of(2) { value } else { -value };
        sum = sum.checked_add(value).ok_or_else(too_large)?;
        rest = after.trim_start();
        if rest.is_empty() {
            let fits = (i32::MIN.into()..=u32::MAX.into()).contains(&sum);
            return if fits { Ok(sum) } else { Err(too_large()) };
        }
        if !rest.starts_with(['+', '-']) {
            return Err(malformed());
        }
    }
}

/// As in LLVM's assembler, a leading zero means octal.
fn number(text: &str) -> Result<i64, IntErrorKind> {
    let (digits, radix) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&text[2..], 16),
        [b'0', b'b' | b'B', ..] => (&text[2..], 2),
        [b'0', ..] => (text, 8),
        _ => (text, 10),
    };
    i64::from_str_radix(digits, radix).map_err(|error| *error.kind())
}

/// Splits off the characters that a name or a number can have.
pub fn split_word(text: &str) -> (&str, &str) {
    let in_word = |c: char| c.is_alphanumeric() || "_.$".contains(c);
    text.split_at(text.find(|c| !in_word(c)).unwrap_or(text.len()))
}

pub fn is_name(word: &str) -> bool {
    word.starts_with(|c: char| !c.is_ascii_digit())
}

pub enum Direction {
    Backward,
    Forward,
}

/// The number of the local label that `1b` or `1f` refers to.
pub fn local_reference(word: &str) -> Option<(u64, Direction)> {
    let (number, direction) = match word.strip_suffix('b') {
        Some(number) => (number, Direction::Backward),
        None => (word.strip_suffix('f')?, Direction::Forward),
    };
    Some((number.parse().ok()?, direction))
}
