//! The format strings of `core::fmt`, without run-time widths and precisions.

/// A part of a format string.
#[derive(Debug, PartialEq)]
pub enum Piece {
    Text(String),
    Placeholder(Reference, Style),
}

/// Which argument a placeholder shows.
#[derive(Debug, PartialEq)]
pub enum Reference {
    Position(usize),
    Name(String),
}

/// What follows the colon. The characters are those of the format string; 0 stands for none.
#[derive(Debug, Default, PartialEq)]
pub struct Style {
    pub fill: Option<char>,
    pub align: u8,
    pub plus: bool,
    pub alternate: bool,
    pub zero: bool,
    pub width: u8,
    pub precision: Option<u8>,
    pub notation: u8,
}

pub fn parse(mut rest: &str) -> Result<Vec<Piece>, String> {
    let mut pieces = Vec::new();
    let mut next_position = 0;
    while let Some(character) = rest.chars().next() {
        rest = &rest[character.len_utf8()..];
        if !matches!(character, '{' | '}') || eat(&mut rest, character) {
            match pieces.last_mut() {
                Some(Piece::Text(text)) => text.push(character),
                _ => pieces.push(Piece::Text(character.into())),
            }
        } else if character == '{' {
            let (inside, after) =
                rest.split_once('}').ok_or("unmatched `{`; write `{{` for a brace")?;
            let piece = placeholder(inside, &mut next_position);
            pieces.push(piece.map_err(|fault| format!("in `{{{inside}}}`: {fault}"))?);
            rest = after;
        } else {
            return Err("unmatched `}`; write `}}` for a brace".into());
        }
    }
    Ok(pieces)
}

fn placeholder(inside: &str, next_position: &mut usize) -> Result<Piece, &'static str> {
    let (argument, options) = inside.split_once(':').unwrap_or((inside, ""));
    let argument = argument.trim_end();
    let reference = if argument.is_empty() {
        *next_position += 1;
        Reference::Position(*next_position - 1)
    } else if let Ok(position) = argument.parse() {
        Reference::Position(position)
    } else if argument == "self"
        || syn::parse_str::<syn::Ident>(argument)
            .is_ok_and(|name| name == argument && !argument.starts_with("r#"))
    {
        Reference::Name(argument.into())
    } else {
        return Err("expected the name or position of an argument");
    };
    Ok(Piece::Placeholder(reference, style(options)?))
}

fn style(mut rest: &str) -> Result<Style, &'static str> {
    let mut style = Style::default();
    let is_align = |character| matches!(character, '<' | '^' | '>');
    let mut characters = rest.chars();
    if let (Some(fill), Some(align)) = (characters.next(), characters.next())
        && is_align(align)
    {
        style.fill = Some(fill);
        rest = &rest[fill.len_utf8()..];
    }
    if let Some(after) = rest.strip_prefix(is_align) {
        style.align = rest.as_bytes()[0];
        rest = after;
    }
    style.plus = eat(&mut rest, '+');
    style.alternate = eat(&mut rest, '#');
    style.zero = eat(&mut rest, '0');
    if rest.contains(['$', '*']) {
        return Err("a width or precision must be a literal number");
    }
    style.width = number(&mut rest)?.unwrap_or(0);
    if eat(&mut rest, '.') {
        style.precision = Some(number(&mut rest)?.ok_or("expected a precision after `.`")?);
    }
    style.notation = match rest.trim_end().as_bytes() {
        [] => 0,
        [notation @ (b'?' | b'x' | b'X' | b'o' | b'b' | b'e' | b'E')]
        | [notation @ (b'x' | b'X'), b'?'] => *notation,
        _ => return Err("unknown notation; the log has `?`, `x`, `X`, `o`, `b`, `e` and `E`"),
    };
    Ok(style)
}

fn number(rest: &mut &str) -> Result<Option<u8>, &'static str> {
    let length = rest.bytes().take_while(u8::is_ascii_digit).count();
    let digits;
    (digits, *rest) = rest.split_at(length);
    (length > 0).then(|| digits.parse().or(Err("a width or precision is at most 255"))).transpose()
}

fn eat(rest: &mut &str, character: char) -> bool {
    rest.strip_prefix(character).map(|after| *rest = after).is_some()
}
