//! A large program: sorting, parsing and `core::fmt`.

#![no_std]
#![no_main]

use core::fmt::{self, Write};

use dpu_rt::prelude::*;

#[host]
static TEXT: [u8; 16] = *b"31 -4 159 26 -53";

struct Overwrite(usize);

impl Write for Overwrite {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        TEXT.write(self.0, text.as_bytes());
        self.0 += text.len();
        Ok(())
    }
}

#[entry]
fn main() {
    let text = TEXT.get();
    let mut numbers = [0i16; 5];
    let words = str::from_utf8(&text).unwrap().split_ascii_whitespace();
    let count = numbers.iter_mut().zip(words).map(|(n, word)| *n = word.parse().unwrap()).count();
    numbers[..count].sort_unstable();
    write!(Overwrite(0), "{:+06}{:#x}", numbers[0], numbers[4]).unwrap();
}
