//! Reads the table's entries.

use std::vec::Vec;

use super::{Error, budget::Budget, reader::Reader};
use crate::{
    Level,
    style::Style,
    wire::{Piece, VERSION, piece},
};

const LEVELS: [Level; 5] = [Level::Trace, Level::Debug, Level::Info, Level::Warn, Level::Error];

pub struct Entry<'a> {
    pub level: Option<Level>,
    pub file: &'a str,
    pub line: u32,
    pub pieces: Vec<Piece<'a, Style<'a>>>,
    /// How many values follow a cell that names this entry.
    pub arguments: usize,
}

impl<'a> Entry<'a> {
    pub fn read(table: &'a [u8], offset: u32, budget: &mut Budget) -> Result<Self, Error> {
        let damaged = || Error::DamagedTable { offset };
        // All entries have one version, and the table starts with an entry.
        if let Some(&found) = table.first().filter(|&&version| version != VERSION) {
            return Err(Error::Version { found });
        }
        let Some([VERSION, fields @ ..]) = table.get(offset as usize..) else {
            return Err(damaged());
        };
        let mut reader = Reader::new(fields);
        let mut entry = Self::read_header(&mut reader).ok_or_else(damaged)?;
        budget.spend(entry.file.len())?;
        loop {
            let before = reader.remaining();
            let piece = match reader.array() {
                Some([piece::END]) => return Ok(entry),
                Some([piece::TEXT]) => reader.string().map(Piece::Text),
                Some([piece::ARGUMENT]) => entry.read_argument(&mut reader),
                _ => None,
            };
            entry.pieces.push(piece.ok_or_else(damaged)?);
            budget.spend(before - reader.remaining())?;
        }
    }

    fn read_header(reader: &mut Reader<'a>) -> Option<Self> {
        let level = match reader.array()? {
            [0] => None,
            [code] => Some(LEVELS.into_iter().find(|&level| level as u8 == code)?),
        };
        let line = reader.word()?;
        Some(Self { level, file: reader.string()?, line, pieces: Vec::new(), arguments: 0 })
    }

    fn read_argument(&mut self, reader: &mut Reader<'a>) -> Option<Piece<'a, Style<'a>>> {
        let index = reader.word()?;
        self.arguments = self.arguments.max((index as usize).checked_add(1)?);
        Some(Piece::Argument(index, Style::parse(reader.string()?).ok()?))
    }
}
