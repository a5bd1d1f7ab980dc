//! Reads the table's entries.

use std::vec::Vec;

use super::{Error, reader::Reader};
use crate::{
    Level,
    wire::{Piece, Style, VERSION, piece},
};

pub struct Entry<'a> {
    pub level: Option<Level>,
    pub file: &'a str,
    pub line: u32,
    pub pieces: Vec<Piece<'a>>,
}

impl<'a> Entry<'a> {
    pub fn read(table: &'a [u8], offset: u32) -> Result<Self, Error> {
        let damaged = Error::DamagedTable { offset };
        match table.get(offset as usize..) {
            Some([VERSION, rest @ ..]) => Self::read_fields(&mut Reader::new(rest)).ok_or(damaged),
            // All entries have one version, and the table starts with an entry.
            Some(&[found, ..]) if found == table[0] => Err(Error::Version { found }),
            _ => Err(damaged),
        }
    }

    /// How many values a line of this entry holds.
    pub fn arguments(&self) -> usize {
        let counts = self.pieces.iter().map(|piece| match piece {
            Piece::Text(_) => 0,
            Piece::Argument(index, _) => usize::from(*index) + 1,
        });
        counts.max().unwrap_or(0)
    }

    fn read_fields(reader: &mut Reader<'a>) -> Option<Self> {
        const LEVELS: [Level; 5] =
            [Level::Trace, Level::Debug, Level::Info, Level::Warn, Level::Error];
        let level = match reader.array()? {
            [0] => None,
            [code] => Some(LEVELS.into_iter().find(|&level| level as u8 == code)?),
        };
        let line = reader.word()?;
        let file = string(reader)?;
        let mut pieces = Vec::new();
        loop {
            pieces.push(match reader.array()? {
                [piece::END] => return Some(Self { level, file, line, pieces }),
                [piece::TEXT] => Piece::Text(string(reader)?),
                [piece::ARGUMENT] => Piece::Argument(reader.array::<1>()?[0], style(reader)?),
                _ => return None,
            });
        }
    }
}

fn string<'a>(reader: &mut Reader<'a>) -> Option<&'a str> {
    let len = reader.word()?;
    reader.text(len)
}

fn style(reader: &mut Reader<'_>) -> Option<Style> {
    let fill = char::from_u32(reader.word()?)?;
    let [align, plus, alternate, zero, width, has_precision, precision, notation] =
        reader.array()?;
    Some(Style {
        fill,
        align,
        plus: plus != 0,
        alternate: alternate != 0,
        zero: zero != 0,
        width,
        precision: (has_precision != 0).then_some(precision),
        notation,
    })
}
