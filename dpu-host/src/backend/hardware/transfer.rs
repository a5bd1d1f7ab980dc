//! Transfers of any length and alignment, over a library that moves only whole words and the same
//! range on every DPU.

use std::{collections::BTreeMap, ops::Range};

use super::libdpu::Allocation;
use crate::{Error, Memory};

const WORD: usize = 8;

/// Bytes of a memory: either whole words, or some of one word.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Piece {
    start: usize,
    end: usize,
}

impl Piece {
    fn is_whole(self) -> bool {
        self.start.is_multiple_of(WORD) && self.end.is_multiple_of(WORD)
    }

    fn word(self) -> u32 {
        (self.start / WORD * WORD) as u32
    }

    fn in_word(self) -> Range<usize> {
        self.start % WORD..self.start % WORD + self.end - self.start
    }
}

/// Cuts a range into its head, its whole words and its tail, in order.
fn pieces(address: u32, length: usize) -> impl Iterator<Item = Piece> {
    let (start, end) = (address as usize, address as usize + length);
    let body = start.next_multiple_of(WORD).min(end);
    let tail = (end / WORD * WORD).max(body);
    let all = [(start, body), (body, tail), (tail, end)].into_iter();
    all.filter(|(start, end)| start < end).map(|(start, end)| Piece { start, end })
}

pub fn write(
    allocation: &Allocation,
    first: usize,
    (memory, address): (Memory, u32),
    parts: &[&[u8]],
) -> Result<(), Error> {
    let mut groups = BTreeMap::<Piece, Vec<_>>::new();
    for (dpu, mut part) in (first..).zip(parts.iter().copied()) {
        for piece in pieces(address, part.len()) {
            let bytes = part.split_off(..piece.end - piece.start);
            groups.entry(piece).or_default().extend(bytes.map(|bytes| (dpu, bytes)));
        }
    }
    groups.into_iter().try_for_each(|(piece, group)| {
        let to = (memory, piece.word());
        if piece.is_whole() {
            return allocation.write(to, &group);
        }
        let mut words = read_words(allocation, to, group.iter().map(|&(dpu, _)| dpu))?;
        for ((_, word), (_, bytes)) in words.iter_mut().zip(group) {
            word[piece.in_word()].copy_from_slice(bytes);
        }
        allocation.write(to, &words.iter().map(|(dpu, word)| (*dpu, &word[..])).collect::<Vec<_>>())
    })
}

pub fn read(
    allocation: &Allocation,
    first: usize,
    (memory, address): (Memory, u32),
    parts: &mut [&mut [u8]],
) -> Result<(), Error> {
    let mut groups = BTreeMap::<Piece, Vec<_>>::new();
    for (dpu, mut part) in (first..).zip(parts.iter_mut().map(|part| &mut **part)) {
        for piece in pieces(address, part.len()) {
            let bytes = part.split_off_mut(..piece.end - piece.start);
            groups.entry(piece).or_default().extend(bytes.map(|bytes| (dpu, bytes)));
        }
    }
    groups.into_iter().try_for_each(|(piece, mut group)| {
        let from = (memory, piece.word());
        if piece.is_whole() {
            return allocation.read(from, &mut group);
        }
        let words = read_words(allocation, from, group.iter().map(|&(dpu, _)| dpu))?;
        for ((_, word), (_, bytes)) in words.iter().zip(group) {
            bytes.copy_from_slice(&word[piece.in_word()]);
        }
        Ok(())
    })
}

fn read_words(
    allocation: &Allocation,
    from: (Memory, u32),
    dpus: impl Iterator<Item = usize>,
) -> Result<Vec<(usize, [u8; WORD])>, Error> {
    let mut words: Vec<_> = dpus.map(|dpu| (dpu, [0; WORD])).collect();
    let mut parts: Vec<_> = words.iter_mut().map(|(dpu, word)| (*dpu, &mut word[..])).collect();
    allocation.read(from, &mut parts)?;
    Ok(words)
}

/// Writes to a running DPU, whose WRAM the library reaches in words of four bytes.
pub fn poke(allocation: &Allocation, dpu: usize, address: u32, bytes: &[u8]) -> Result<(), Error> {
    let skipped = address as usize % 4;
    let mut words = vec![0; (skipped + bytes.len()).div_ceil(4)];
    if size_of_val(&words[..]) != bytes.len() {
        allocation.read_words(dpu, address / 4, &mut words)?;
    }
    bytemuck::cast_slice_mut(&mut words)[skipped..][..bytes.len()].copy_from_slice(bytes);
    allocation.write_words(dpu, address / 4, &words)
}

/// The twin of [`poke`].
pub fn peek(
    allocation: &Allocation,
    dpu: usize,
    address: u32,
    bytes: &mut [u8],
) -> Result<(), Error> {
    let skipped = address as usize % 4;
    let mut words = vec![0; (skipped + bytes.len()).div_ceil(4)];
    allocation.read_words(dpu, address / 4, &mut words)?;
    bytes.copy_from_slice(&bytemuck::cast_slice(&words)[skipped..][..bytes.len()]);
    Ok(())
}
