//! Cuts a format string of `core::fmt` into text and placeholders. What follows a placeholder's
//! colon is for `defmt-lite` to read.

use syn::{Ident, Type};

/// A part of a format string.
pub enum Token {
    Text(String),
    Placeholder(Placeholder),
}

pub struct Placeholder {
    pub reference: Reference,
    /// The type of defmt's `{=u8}`.
    pub ty: Option<Box<Type>>,
    pub options: String,
}

/// Which argument a placeholder shows.
pub enum Reference {
    Position(usize),
    Name(String),
}

pub fn parse(mut rest: &str) -> Result<Vec<Token>, String> {
    let mut tokens = Vec::new();
    let mut next_position = 0;
    while let Some(character) = rest.chars().next() {
        rest = &rest[character.len_utf8()..];
        if !matches!(character, '{' | '}') || eat(&mut rest, character) {
            match tokens.last_mut() {
                Some(Token::Text(text)) => text.push(character),
                _ => tokens.push(Token::Text(character.into())),
            }
        } else if character == '{' {
            let (inside, after) =
                rest.split_once('}').ok_or("unmatched `{`; write `{{` for a brace")?;
            let placeholder = placeholder(inside, &mut next_position)
                .map_err(|fault| format!("in `{{{inside}}}`: {fault}"))?;
            tokens.push(Token::Placeholder(placeholder));
            rest = after;
        } else {
            return Err("unmatched `}`; write `}}` for a brace".into());
        }
    }
    Ok(tokens)
}

fn placeholder(inside: &str, next_position: &mut usize) -> Result<Placeholder, &'static str> {
    let (argument, options) = inside.split_once(':').unwrap_or((inside, ""));
    // A `$` at the start is a fill.
    if options.contains(".*") || options.rfind('$').is_some_and(|position| position > 0) {
        return Err("a width or precision must be a literal number");
    }
    let (argument, ty) = match argument.split_once('=') {
        // A `?` stands for any type.
        Some((argument, ty)) if ty.contains('?') => (argument, None),
        Some((argument, ty)) => {
            (argument, Some(syn::parse_str(ty).or(Err("expected a type after `=`"))?))
        }
        None => (argument, None),
    };
    let argument = argument.trim_end();
    let reference = if argument.is_empty() {
        *next_position += 1;
        Reference::Position(*next_position - 1)
    } else if let Ok(position) = argument.parse() {
        Reference::Position(position)
    } else if argument == "self" || is_identifier(argument) {
        Reference::Name(argument.into())
    } else {
        return Err("expected the name or position of an argument");
    };
    Ok(Placeholder { reference, ty, options: options.into() })
}

fn is_identifier(text: &str) -> bool {
    syn::parse_str::<Ident>(text).is_ok_and(|name| name == text && !text.starts_with("r#"))
}

fn eat(rest: &mut &str, character: char) -> bool {
    rest.strip_prefix(character).map(|after| *rest = after).is_some()
}
