//! The two data memories.

use std::ops::Range;

use crate::{Memory, garbage::Garbage};

/// An access that does not lie inside its memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{bytes} bytes at {address:#x} do not lie inside the {size} bytes of {memory}")]
#[non_exhaustive]
pub struct OutOfRange {
    /// The memory.
    pub memory: Memory,
    /// Where the access starts.
    pub address: u32,
    /// Its length.
    pub bytes: usize,
    /// The size of the memory.
    pub size: usize,
}

pub(crate) fn span(
    memory: Memory,
    size: usize,
    address: u32,
    bytes: usize,
) -> Result<Range<usize>, OutOfRange> {
    let start = address as usize;
    match start.checked_add(bytes) {
        Some(end) if end <= size => Ok(start..end),
        _ => Err(OutOfRange { memory, address, bytes, size }),
    }
}

#[derive(Clone)]
pub(crate) struct Wram(Box<[u8]>);

impl Wram {
    pub fn new(size: u32, garbage: Garbage) -> Self {
        let mut bytes = vec![0; size as usize].into_boxed_slice();
        garbage.fill(0, &mut bytes);
        Self(bytes)
    }

    #[inline]
    pub fn get(&self, address: u32, bytes: usize) -> Result<&[u8], OutOfRange> {
        Ok(&self.0[span(Memory::Wram, self.0.len(), address, bytes)?])
    }

    #[inline]
    pub fn get_mut(&mut self, address: u32, bytes: usize) -> Result<&mut [u8], OutOfRange> {
        let span = span(Memory::Wram, self.0.len(), address, bytes)?;
        Ok(&mut self.0[span])
    }

    /// The bytes of a load or store, if it is aligned and in range.
    #[inline(always)]
    pub fn cell<const N: usize>(&mut self, address: u32) -> Option<&mut [u8; N]> {
        let address = address as usize;
        if address.is_multiple_of(N) { self.0.as_chunks_mut().0.get_mut(address / N) } else { None }
    }
}

const PAGE_BYTES: usize = 16 << 10;

/// MRAM, of which only the pages that were written take host memory.
#[derive(Clone)]
pub(crate) struct Mram {
    size: usize,
    garbage: Garbage,
    pages: Vec<Option<Box<[u8; PAGE_BYTES]>>>,
}

impl Mram {
    pub fn new(size: u32, garbage: Garbage) -> Self {
        Self { size: size as usize, garbage, pages: Vec::new() }
    }

    pub fn read(&self, address: u32, mut out: &mut [u8]) -> Result<(), OutOfRange> {
        for piece in pieces(span(Memory::Mram, self.size, address, out.len())?) {
            let (part, rest) = out.split_at_mut(piece.len());
            match self.pages.get(piece.start / PAGE_BYTES) {
                Some(Some(page)) => {
                    part.copy_from_slice(&page[piece.start % PAGE_BYTES..][..piece.len()]);
                }
                _ => self.garbage.fill(piece.start, part),
            }
            out = rest;
        }
        Ok(())
    }

    pub fn write(&mut self, address: u32, mut bytes: &[u8]) -> Result<(), OutOfRange> {
        for piece in pieces(span(Memory::Mram, self.size, address, bytes.len())?) {
            let (part, rest) = bytes.split_at(piece.len());
            self.piece_mut(piece).copy_from_slice(part);
            bytes = rest;
        }
        Ok(())
    }

    pub fn zero(&mut self, address: u32, bytes: usize) -> Result<(), OutOfRange> {
        for piece in pieces(span(Memory::Mram, self.size, address, bytes)?) {
            self.piece_mut(piece).fill(0);
        }
        Ok(())
    }

    pub fn resident_bytes(&self) -> usize {
        self.pages.iter().flatten().count() * PAGE_BYTES
    }

    /// A range within one page, which the caller overwrites.
    fn piece_mut(&mut self, piece: Range<usize>) -> &mut [u8] {
        let index = piece.start / PAGE_BYTES;
        if index >= self.pages.len() {
            self.pages.resize(index + 1, None);
        }
        let page = self.pages[index].get_or_insert_with(|| {
            let mut page = Box::new([0; PAGE_BYTES]);
            if piece.len() < PAGE_BYTES {
                self.garbage.fill(index * PAGE_BYTES, &mut page[..]);
            }
            page
        });
        &mut page[piece.start % PAGE_BYTES..][..piece.len()]
    }
}

/// Cuts a range at page boundaries.
fn pieces(mut span: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    std::iter::from_fn(move || {
        let piece = span.start..(span.start + 1).next_multiple_of(PAGE_BYTES).min(span.end);
        span.start = piece.end;
        (!piece.is_empty()).then_some(piece)
    })
}
