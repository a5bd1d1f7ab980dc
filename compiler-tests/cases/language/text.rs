//! `core::fmt`, parsing and strings.

use core::fmt::{self, Write};

/// Hashes what is written to it.
struct Hasher(u32);

impl Write for Hasher {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0 = text.bytes().fold(self.0, |hash, byte| mix(hash, byte as u32));
        Ok(())
    }
}

fn formatted(arguments: fmt::Arguments) -> Option<u32> {
    let mut hasher = Hasher(0);
    hasher.write_fmt(arguments).ok().map(|()| hasher.0)
}

pub fn format_decimal(a: i32, b: u8) -> Option<u32> {
    formatted(format_args!("{a} and {b:+05}"))
}

pub fn format_64_bits(a: i64) -> Option<u32> {
    formatted(format_args!("{a}"))
}

pub fn format_radix(a: u32, b: i8) -> Option<u32> {
    formatted(format_args!("{a:#010x} {b:b}"))
}

pub fn format_padding(width: u8) -> Option<u32> {
    let (width, precision) = (width as usize % 12, width as usize / 50);
    formatted(format_args!("[{:é^width$.precision$}]", "naïve"))
}

pub fn format_derived(a: u8) -> Option<u32> {
    #[derive(Debug)]
    struct Point {
        x: Option<u8>,
        visible: bool,
    }
    formatted(format_args!("{:?}", Point { x: a.checked_sub(9), visible: a & 1 == 0 }))
}

pub fn parse_integers(seed: u32) -> (Option<i32>, Option<u64>) {
    let bytes = Noise(seed).bytes::<11>().map(|byte| b"0123456789012-f9"[byte as usize % 16]);
    let text = str::from_utf8(&bytes[seed as usize % 11..]).unwrap();
    (text.parse().ok(), u64::from_str_radix(text, 16).ok())
}

pub fn utf8(code: u32, damage: u8) -> (Option<u32>, u32) {
    let mut bytes = [b' '; 6];
    char::from_u32(code % 0x11_0000).unwrap_or('?').encode_utf8(&mut bytes[1..]);
    bytes[2] ^= damage & 0x90;
    match str::from_utf8(&bytes) {
        Ok(text) => {
            (text.chars().rev().find(|&c| c != ' ').map(u32::from), text.chars().count() as u32)
        }
        Err(error) => (None, error.valid_up_to() as u32),
    }
}

pub fn splitting(seed: u32) -> u32 {
    let bytes = Noise(seed).bytes::<20>().map(|byte| b"ab, C"[byte as usize % 5]);
    let fields = str::from_utf8(&bytes).unwrap().split(',').map(str::trim_ascii);
    fields.fold(0, |hash, field| {
        mix(hash, digest(field.as_bytes()) ^ field.eq_ignore_ascii_case("c") as u32)
    })
}
