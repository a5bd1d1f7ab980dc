//! `ctype.h`.

pub fn isalnum(c: u8) -> bool {
    c.is_ascii_alphanumeric()
}

pub fn isalpha(c: u8) -> bool {
    c.is_ascii_alphabetic()
}

pub fn isblank(c: u8) -> bool {
    matches!(c, b' ' | b'\t')
}

pub fn iscntrl(c: u8) -> bool {
    c.is_ascii_control()
}

pub fn isdigit(c: u8) -> bool {
    c.is_ascii_digit()
}

pub fn isgraph(c: u8) -> bool {
    c.is_ascii_graphic()
}

pub fn islower(c: u8) -> bool {
    c.is_ascii_lowercase()
}

pub fn isprint(c: u8) -> bool {
    matches!(c, b' '..=b'~')
}

pub fn ispunct(c: u8) -> bool {
    c.is_ascii_punctuation()
}

pub fn isspace(c: u8) -> bool {
    c.is_ascii_whitespace() || c == 0x0b
}

pub fn isupper(c: u8) -> bool {
    c.is_ascii_uppercase()
}

pub fn isxdigit(c: u8) -> bool {
    c.is_ascii_hexdigit()
}

pub fn tolower(c: u8) -> u8 {
    c.to_ascii_lowercase()
}

pub fn toupper(c: u8) -> u8 {
    c.to_ascii_uppercase()
}
