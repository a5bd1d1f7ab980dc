//! Loads, stores and block transfers. A misaligned access faults, so each is split into pieces
//! that its alignment allows.

use dpu_isa::Size;

use super::{Int, Legalizer, Refusal};
use crate::ir::{Access, BinaryOp, Op, Operand};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Transfer {
    Copy,
    /// The two blocks may overlap.
    Move,
}

/// The offset and size of each piece.
fn pieces(bytes: u32, align: u32) -> impl Iterator<Item = (u32, Size)> {
    let mut offset = 0;
    std::iter::from_fn(move || {
        let fits = |size: &Size| size.bytes() <= align.min(bytes - offset);
        let size = [Size::Double, Size::Word, Size::Half, Size::Byte].into_iter().find(fits)?;
        offset += size.bytes();
        Some((offset - size.bytes(), size))
    })
}

impl Legalizer<'_> {
    fn alignment(&self, address: Operand, stated: u32) -> u32 {
        stated.max(1 << self.b.bits(address).trailing_zeros().min(3))
    }

    /// The address of a word of the frame that nothing else uses.
    pub(super) fn new_local_word(&mut self) -> Operand {
        let locals = &mut self.b.body.locals;
        locals.bytes = locals.bytes.saturating_add(7) & !3;
        Operand::Local(locals.bytes - 4)
    }

    fn load_piece(&mut self, address: Operand, (offset, size): (u32, Size), access: Access) -> Int {
        let address = self.b.binary(BinaryOp::Add, address, offset);
        Int {
            bits: 8 * size.bytes(),
            words: self.b.emit(Op::Load { size, signed: false, access }, &[address]),
        }
    }

    fn store_piece(
        &mut self,
        address: Operand,
        (offset, size): (u32, Size),
        value: &Int,
        access: Access,
    ) {
        let address = self.b.binary(BinaryOp::Add, address, offset);
        self.b.emit(Op::Store(size, access), &[&[address], &value.words[..]].concat());
    }

    pub fn load(&mut self, address: Operand, bits: u32, align: u32, access: Access) -> Int {
        let pieces = pieces(bits.div_ceil(8), self.alignment(address, align));
        let parts: Vec<_> = pieces.map(|piece| self.load_piece(address, piece, access)).collect();
        let whole = self.concatenate(&parts);
        self.resize(&whole, bits, false)
    }

    pub fn store(&mut self, address: Operand, value: &Int, align: u32, access: Access) {
        for (offset, size) in pieces(value.bits.div_ceil(8), self.alignment(address, align)) {
            let part = self.extract(value, 8 * offset, 8 * size.bytes());
            self.store_piece(address, (offset, size), &part, access);
        }
    }

    /// Runs `update` under the bit that all atomic writes share. Atomic loads are one instruction
    /// and need no lock; stores do, or one could slip inside a read-modify-write.
    pub fn atomically<T>(
        &mut self,
        update: impl FnOnce(&mut Self) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        let lock = self.program.atomics_lock();
        let bit = self.b.binary(
            BinaryOp::Sub,
            self.program.address_of(lock),
            dpu_isa::executable::abi::ATOMIC_BASE,
        );
        self.b.emit(Op::Acquire, &[bit]);
        let result = update(self);
        self.b.emit(Op::Release, &[bit]);
        result
    }

    /// The pieces of a block, if they are few enough to beat a call.
    fn few_pieces(
        &self,
        len: Operand,
        align: u32,
        instructions_each: usize,
    ) -> Option<Vec<(u32, Size)>> {
        let limit = if self.for_size { 6 } else { 16 } / instructions_each;
        let pieces: Vec<_> = pieces(len.as_const()?, align).take(limit + 1).collect();
        (pieces.len() <= limit).then_some(pieces)
    }

    /// Each address comes with its alignment.
    pub fn transfer(
        &mut self,
        transfer: Transfer,
        to: (Operand, u32),
        from: (Operand, u32),
        len: Operand,
    ) {
        let align = self.alignment(to.0, to.1).min(self.alignment(from.0, from.1));
        let Some(pieces) = self.few_pieces(len, align, 2) else {
            let routine = if transfer == Transfer::Copy { "memcpy" } else { "memmove" };
            self.call_library(routine, &[to.0, from.0, len].map(Int::word), &[32]);
            return;
        };
        for batch in pieces.chunks(if transfer == Transfer::Copy { 1 } else { usize::MAX }) {
            let parts: Vec<_> = batch
                .iter()
                .map(|&piece| self.load_piece(from.0, piece, Access::default()))
                .collect();
            batch
                .iter()
                .zip(&parts)
                .for_each(|(&piece, part)| self.store_piece(to.0, piece, part, Access::default()));
        }
    }

    pub fn fill(&mut self, to: (Operand, u32), byte: Operand, len: Operand) {
        let Some(pieces) = self.few_pieces(len, self.alignment(to.0, to.1), 1) else {
            self.call_library("memset", &[to.0, byte, len].map(Int::word), &[32]);
            return;
        };
        let word = [8, 16].into_iter().fold(byte, |so_far, bits| {
            let raised = self.b.binary(BinaryOp::Shl, so_far, bits);
            self.b.binary(BinaryOp::Or, so_far, raised)
        });
        for (offset, size) in pieces {
            let value = self.truncated(8 * size.bytes(), &[word, word]);
            self.store_piece(to.0, (offset, size), &value, Access::default());
        }
    }
}
