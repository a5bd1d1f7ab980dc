//! The stored formats. Numbers are little-endian.
//!
//! The **table** is the section `.dpu.log`. Each call of a log macro adds an entry: [`VERSION`],
//! the level (0 for none), the line as a `u32`, the file as a string, then pieces up to
//! [`piece::END`]. A string is a `u32` length and UTF-8.
//!
//! The **buffer** is made of cells of two `u32`, the least that DMA moves. A line is the cell
//! `(offset of its entry, tasklet)` and then its arguments, each starting with a [`tag`] cell.

#![allow(missing_docs, reason = "public only for the macros")]

use crate::Level;

/// Changes whenever the table or the buffer does.
pub const VERSION: u8 = 1;

/// The first word of a value's first cell. The second word is the value, unless stated.
pub mod tag {
    pub const UNSIGNED: u32 = 1;
    pub const I8: u32 = 2;
    pub const I16: u32 = 3;
    pub const I32: u32 = 4;
    pub const F32: u32 = 5;
    pub const BOOL: u32 = 6;
    pub const CHAR: u32 = 7;
    /// The next cell is the value.
    pub const U64: u32 = 8;
    /// The next cell is the value.
    pub const I64: u32 = 9;
    /// The next cell is the value.
    pub const F64: u32 = 10;
    /// The next two cells are the value.
    pub const U128: u32 = 11;
    /// The next two cells are the value.
    pub const I128: u32 = 12;
    /// The length. The bytes follow, padded to whole cells.
    pub const STR: u32 = 13;
    /// The length. That many values follow.
    pub const SLICE: u32 = 14;
}

/// The first byte of a piece.
pub mod piece {
    pub const END: u8 = 0;
    /// A string follows.
    pub const TEXT: u8 = 1;
    /// The argument's index follows, then the fields of [`Style`](super::Style) in order: `fill`
    /// as a `u32`, `precision` as a presence byte and a value, the others as bytes.
    pub const ARGUMENT: u8 = 2;
}

/// A call of a log macro.
#[derive(Debug)]
pub struct Site<'a> {
    pub level: Option<Level>,
    pub file: &'a str,
    pub line: u32,
    pub pieces: &'a [Piece<'a>],
}

/// A part of a format string.
#[derive(Clone, Copy, Debug)]
pub enum Piece<'a> {
    Text(&'a str),
    Argument(u8, Style),
}

/// What follows the colon in a placeholder.
#[derive(Clone, Copy, Debug)]
pub struct Style {
    pub fill: char,
    /// One of `<^>`, or 0.
    pub align: u8,
    pub plus: bool,
    pub alternate: bool,
    pub zero: bool,
    pub width: u8,
    pub precision: Option<u8>,
    /// One of `?xXobeE`, or 0.
    pub notation: u8,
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
                Piece::Argument(index, style) => {
                    entry.put(&[piece::ARGUMENT, index]);
                    entry.put_style(style);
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

    const fn put_style(&mut self, style: Style) {
        self.put(&(style.fill as u32).to_le_bytes());
        self.put(&[style.align, style.plus as u8, style.alternate as u8, style.zero as u8]);
        self.put(&[style.width]);
        self.put(&if let Some(digits) = style.precision { [1, digits] } else { [0, 0] });
        self.put(&[style.notation]);
    }
}
