//! The log that the vendor's `printf` leaves in MRAM.
//!
//! A record is the conversion specifications, a NUL, the packed arguments and zero padding. Literal
//! text travels as an argument of `%s`.

use fish_printf::Arg;

/// The MRAM symbol that holds the records.
pub const BUFFER_SYMBOL: &str = "__stdout_buffer";
/// The WRAM symbol of two words: the bytes in use, and whether the buffer has overflowed.
pub const STATE_SYMBOL: &str = "__stdout_buffer_state";

/// The most digits in a width or precision, so that a damaged log cannot ask for gigabytes.
const MAX_DIGITS: usize = 3;

/// A log that the vendor's `printf` cannot have written.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// It ends inside a record.
    #[error("the printf record at byte {0} is cut short")]
    CutShort(usize),
    /// A conversion has flags that mean nothing, or a width or precision above 999.
    #[error("the printf conversion `{}` is not valid", .0.escape_debug())]
    Conversion(String),
}

/// The text that the used part of the buffer stands for.
pub fn decode(buffer: &[u8]) -> Result<String, Error> {
    let mut text = String::new();
    let mut rest = buffer;
    while let Some(start) = rest.iter().position(|&byte| byte == b'%') {
        rest = &rest[start + 1..];
        let cut_short = Error::CutShort(buffer.len() - rest.len() - 1);
        let conversions = take_string(&mut rest).ok_or(cut_short.clone())?;
        for conversion in conversions.split('%') {
            let argument = take_argument(conversion, &mut rest).ok_or(cut_short.clone())?;
            format(conversion, argument, &mut text)?;
        }
    }
    // Until here each `char` was one byte: C counts bytes, and may print a character in pieces.
    let bytes: Vec<u8> = text.chars().map(|byte| byte as u8).collect();
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn take<const N: usize>(rest: &mut &[u8]) -> Option<[u8; N]> {
    rest.split_off(..N)?.try_into().ok()
}

fn take_string(rest: &mut &[u8]) -> Option<String> {
    let length = rest.iter().position(|&byte| byte == 0)?;
    Some(rest.split_off(..=length)?[..length].iter().copied().map(char::from).collect())
}

fn take_argument(conversion: &str, rest: &mut &[u8]) -> Option<Arg<'static>> {
    Some(match (conversion.chars().last(), conversion.contains('l')) {
        (Some('s'), _) => Arg::String(take_string(rest)?),
        (Some('c'), _) => Arg::UInt(u8::from_le_bytes(take(rest)?).into()),
        (Some('d' | 'i'), true) => Arg::SInt(i64::from_le_bytes(take(rest)?), 64),
        (Some('d' | 'i'), false) => Arg::SInt(i32::from_le_bytes(take(rest)?).into(), 32),
        (Some('u' | 'x' | 'X' | 'o' | 'p'), true) => Arg::UInt(u64::from_le_bytes(take(rest)?)),
        (Some('e' | 'E' | 'f'), _) => Arg::Float(f64::from_le_bytes(take(rest)?)),
        _ => Arg::UInt(u32::from_le_bytes(take(rest)?).into()),
    })
}

fn format(conversion: &str, argument: Arg<'_>, text: &mut String) -> Result<(), Error> {
    match (conversion.chars().last(), argument) {
        (Some('s' | 'c' | 'd' | 'i' | 'u' | 'x' | 'X' | 'o' | 'p' | 'e' | 'E' | 'f'), argument) => {
            let invalid = || Error::Conversion(format!("%{conversion}"));
            let mut numbers = conversion.split(|c: char| !c.is_ascii_digit());
            if numbers.any(|number| number.trim_start_matches('0').len() > MAX_DIGITS) {
                return Err(invalid());
            }
            // The argument already has its size.
            let unsized_conversion = format!("%{}", conversion.replace('l', ""));
            fish_printf::printf_c_locale(text, unsized_conversion.as_str(), &mut [argument])
                .map_err(|_| invalid())?;
        }
        (Some('b'), Arg::UInt(value)) => {
            text.push_str(&format!("{:032b}", (value as u32).reverse_bits()));
        }
        _ => text.extend(["%", conversion]),
    }
    Ok(())
}
