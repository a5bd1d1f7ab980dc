//! The stored formats. Numbers are little-endian.
//!
//! The **table** is the section `.dpu.log`. Each call of a macro adds an entry: [`VERSION`], the
//! level (0 for none), the line as a `u32`, the file as a string, then pieces up to
//! [`piece::END`]. A string is a `u32` length and UTF-8.
//!
//! The **buffer** is made of cells of two `u32`, the least that DMA moves: a [`head`] and a word.
//! Each cell names its tasklet, so tasklets append cells in any order and the host sorts them into
//! lines. No lock is therefore held while a `Format` implementation runs, which may log, or wait
//! for a tasklet that does. A line that starts inside another is a line of its own.

#![allow(missing_docs, reason = "public only for the macros")]

use crate::Level;

/// Changes whenever the table or the buffer does.
pub const VERSION: u8 = 2;

pub const CELL_BYTES: usize = 8;
const DEFAULT_BUFFER_BYTES: usize = 1 << 20;
pub const MAX_BUFFER_BYTES: usize = 16 << 20;

/// The size of the buffer, from the environment variable `DEFMT_LOG_BYTES`.
pub const fn buffer_bytes(setting: Option<&str>) -> usize {
    let text = match setting {
        Some(text) if !text.is_empty() => text,
        _ => return DEFAULT_BUFFER_BYTES,
    };
    match usize::from_str_radix(text, 10) {
        Ok(bytes @ 4096..=MAX_BUFFER_BYTES) if bytes.is_multiple_of(CELL_BYTES) => bytes,
        _ => panic!("DEFMT_LOG_BYTES must be a multiple of 8 from 4096 to 16777216"),
    }
}

/// How much of a buffer lines may fill. The rest is for tasklets that have begun a
/// [`Tag::Failure`].
pub const fn room_for_lines(buffer_bytes: usize) -> usize {
    buffer_bytes - buffer_bytes / 32
}

/// The first word of a cell.
#[inline(always)]
pub const fn head(tag: Tag, tasklet: u32) -> u32 {
    tag as u32 + (tasklet << 8)
}

macro_rules! tags {
    ($($(#[$doc:meta])* $name:ident = $code:literal,)*) => {
        /// What a cell's word is: the value, unless stated.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(u32)]
        pub enum Tag {
            $($(#[$doc])* $name = $code,)*
        }

        #[cfg(feature = "decoder")]
        impl Tag {
            pub(crate) fn from_code(code: u8) -> Option<Self> {
                match code {
                    $($code => Some(Self::$name),)*
                    _ => None,
                }
            }
        }
    };
}

tags! {
    /// The offset of an entry, whose arguments follow.
    Line = 1,
    /// A line after which its tasklet panics.
    Failure = 2,
    /// Like a line, but a value.
    Template = 3,
    /// Four bytes of the next number or string.
    Part = 4,
    /// The highest word, after a part for each lower one.
    Unsigned = 5,
    /// Likewise.
    Signed = 6,
    /// Likewise.
    Float = 7,
    I8 = 8,
    I16 = 9,
    Bool = 10,
    Char = 11,
    /// The length, after the bytes as parts.
    Str = 12,
    /// No word. Values follow up to an `End`, and are shown one after the other.
    Sequence = 13,
    /// Likewise, as `[a, b]`.
    List = 14,
    /// Likewise, as `{a, b}`.
    Set = 15,
    /// Likewise, as `{a: b}`.
    Map = 16,
    End = 17,
}

/// The first byte of a piece.
pub mod piece {
    pub const END: u8 = 0;
    /// A string follows.
    pub const TEXT: u8 = 1;
    /// The argument's index follows as a `u32`, then its options as a string.
    pub const ARGUMENT: u8 = 2;
}

/// A call of a macro.
#[derive(Debug)]
pub struct Site<'a> {
    pub level: Option<Level>,
    pub file: &'a str,
    pub line: u32,
    pub pieces: &'a [Piece<'a>],
}

/// A part of a format string.
#[derive(Clone, Copy, Debug)]
pub enum Piece<'a, Options = &'a str> {
    Text(&'a str),
    Argument(u32, Options),
}

impl Site<'_> {
    pub const fn entry_len(&self) -> usize {
        self.write::<0>().len
    }

    /// The table entry. `N` is [`Self::entry_len`].
    pub const fn entry<const N: usize>(&self) -> [u8; N] {
        self.write().bytes
    }

    const fn write<const N: usize>(&self) -> Writer<N> {
        let mut entry = Writer { bytes: [0; N], len: 0 };
        let level = if let Some(level) = self.level { level as u8 } else { 0 };
        entry.put(&[VERSION, level]);
        entry.put(&self.line.to_le_bytes());
        entry.put_str(self.file);
        let mut pieces = self.pieces;
        while let [first, rest @ ..] = pieces {
            match *first {
                Piece::Text(text) => {
                    entry.put(&[piece::TEXT]);
                    entry.put_str(text);
                }
                Piece::Argument(index, options) => {
                    entry.put(&[piece::ARGUMENT]);
                    entry.put(&index.to_le_bytes());
                    entry.put_str(options);
                }
            }
            pieces = rest;
        }
        entry.put(&[piece::END]);
        entry
    }
}

/// Counts every byte, and keeps those that fit.
struct Writer<const N: usize> {
    bytes: [u8; N],
    len: usize,
}

impl<const N: usize> Writer<N> {
    const fn put(&mut self, bytes: &[u8]) {
        if self.len + bytes.len() <= N {
            let (_, free) = self.bytes.split_at_mut(self.len);
            free.split_at_mut(bytes.len()).0.copy_from_slice(bytes);
        }
        self.len += bytes.len();
    }

    const fn put_str(&mut self, text: &str) {
        self.put(&(text.len() as u32).to_le_bytes());
        self.put(text.as_bytes());
    }
}
