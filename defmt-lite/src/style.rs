//! What follows the colon in a placeholder. The macros check it at compile time, and the decoder
//! reads it, with this one parser.

/// The options of `core::fmt`, without run-time widths and precisions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Style<'a> {
    /// One character.
    pub(crate) fill: &'a str,
    /// One of `<^>`.
    pub(crate) align: Option<u8>,
    pub(crate) plus: bool,
    pub(crate) alternate: bool,
    pub(crate) zero: bool,
    pub(crate) width: u8,
    pub(crate) precision: Option<u8>,
    /// One of `xXobeE`.
    pub(crate) notation: Option<u8>,
    pub(crate) debug: bool,
}

impl<'a> Style<'a> {
    /// That of `{}`.
    pub(crate) const PLAIN: Self = Self {
        fill: " ",
        align: None,
        plus: false,
        alternate: false,
        zero: false,
        width: 0,
        precision: None,
        notation: None,
        debug: false,
    };

    /// Reads `options`, or says what is wrong with them.
    pub const fn parse(options: &'a str) -> Result<Self, &'static str> {
        const TOO_LARGE: &str = "a width or precision is at most 255";
        let mut style = Self::PLAIN;
        let mut rest = Cursor(options.as_bytes());
        let (first, others) = options.split_at(options.ceil_char_boundary(1));
        if let [b'<' | b'^' | b'>', ..] = others.as_bytes() {
            style.fill = first;
            rest = Cursor(others.as_bytes());
        }
        style.align = rest.one_of(b"<^>");
        style.plus = rest.one_of(b"+").is_some();
        style.alternate = rest.one_of(b"#").is_some();
        style.zero = rest.one_of(b"0").is_some();
        style.width = match rest.number() {
            Some(256..) => return Err(TOO_LARGE),
            Some(width) => width as u8,
            None => 0,
        };
        let has_point = rest.one_of(b".").is_some();
        style.precision = match rest.number() {
            Some(256..) => return Err(TOO_LARGE),
            Some(digits) => Some(digits as u8),
            None => None,
        };
        style.notation = rest.one_of(b"xXobeE");
        style.debug = rest.one_of(b"?").is_some();
        match rest.0.trim_ascii_end() {
            _ if has_point && style.precision.is_none() => Err("expected a precision after `.`"),
            [] => Ok(style),
            _ => Err("unknown notation; the log has `?`, `x`, `X`, `o`, `b`, `e` and `E`"),
        }
    }
}

struct Cursor<'a>(&'a [u8]);

impl Cursor<'_> {
    const fn one_of(&mut self, mut choices: &[u8]) -> Option<u8> {
        while let ([next, rest @ ..], [choice, others @ ..]) = (self.0, choices) {
            if *next == *choice {
                self.0 = rest;
                return Some(*next);
            }
            choices = others;
        }
        None
    }

    const fn number(&mut self) -> Option<u32> {
        let mut number: Option<u32> = None;
        while let Some(digit) = self.one_of(b"0123456789") {
            let tens = if let Some(number) = number { number.saturating_mul(10) } else { 0 };
            number = Some(tens.saturating_add((digit - b'0') as u32));
        }
        number
    }
}
