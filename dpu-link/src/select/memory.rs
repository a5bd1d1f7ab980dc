//! Loads, stores and atomic bits, with constants folded into their offsets.

use dpu_isa::{BitOp, Reg, Size, Source};

use super::Selector;
use super::operands::fits;
use crate::ir::{BinaryOp, Operand, Sharing};
use crate::machine::{MachineOp, Src, VReg};

const OFFSET_BITS: u32 = 24;
/// The offset of a store whose value is an immediate.
const SHORT_OFFSET_BITS: u32 = 12;

impl Selector<'_> {
    /// A base register and an offset of at most `bits`.
    fn address(&mut self, address: Operand, bits: u32) -> (Src, i32) {
        let (mut base, mut offset) = (address, 0i32);
        // Looking through a loop's increment would keep the old pointer alive beside the new.
        while let Some((BinaryOp::Add, inner, Operand::Const(more))) = self.as_binary(base)
            && !base.as_value().is_some_and(|value| self.carried.contains(value))
            && fits(offset.wrapping_add(more as i32), bits)
        {
            (base, offset) = (inner, offset.wrapping_add(more as i32));
        }
        if let Some(indexed) = self.indexed_local(base, offset, bits) {
            return indexed;
        }
        match self.anywhere(base) {
            Src::Imm(more) if fits(offset.wrapping_add(more), bits) => {
                (Src::Fixed(Source::ZERO), offset.wrapping_add(more))
            }
            Src::Frame(more) if fits(offset.wrapping_add(more), bits) => {
                (Src::Fixed(Reg::STACK.into()), offset.wrapping_add(more))
            }
            _ => (self.any_register(base), offset),
        }
    }

    /// An element of a local array: the index is added to the stack pointer, and the array's place
    /// goes into the offset, so that its address needs no register.
    fn indexed_local(&mut self, address: Operand, offset: i32, bits: u32) -> Option<(Src, i32)> {
        let (local, index) = match self.as_binary(address)? {
            (BinaryOp::Add, Operand::Local(local), index)
            | (BinaryOp::Add, index, Operand::Local(local)) => (local, index),
            _ => return None,
        };
        let (value, locals_offset) = (address.as_value()?, self.around.locals_offset);
        let offset = offset.wrapping_add(locals_offset).wrapping_add(local as i32);
        if !fits(offset, bits)
            || self.address_uses[value] != (Some(self.block), self.use_counts[value])
        {
            return None;
        }
        if self.frame_indices[value].is_none() {
            let sum = self.function.new_reg();
            self.binary(BinaryOp::Add, sum, Operand::Local(locals_offset.unsigned_abs()), index);
            self.frame_indices[value] = Some(sum);
        }
        Some((Src::Reg(self.frame_indices[value]?), offset))
    }

    pub(super) fn load(
        &mut self,
        size: Size,
        signed: bool,
        sharing: Sharing,
        results: &[VReg],
        address: Operand,
    ) {
        let (base, offset) = self.address(address, OFFSET_BITS);
        let op = MachineOp::Load { size, signed, offset, sharing };
        if size == Size::Double {
            let pair = [self.function.new_temporary(), self.function.new_temporary()];
            self.push(op, &pair, &[base]);
            self.copy_out(results, &pair);
        } else {
            self.push(op, results, &[base]);
        }
    }

    pub(super) fn store(
        &mut self,
        size: Size,
        sharing: Sharing,
        address: Operand,
        value: &[Operand],
    ) {
        let (base, offset) = self.address(address, OFFSET_BITS);
        let short = match (size, value) {
            _ if !fits(offset, SHORT_OFFSET_BITS) => None,
            (Size::Byte, &[Operand::Const(byte)]) => Some(i32::from(byte as i8)),
            (Size::Half, &[Operand::Const(half)]) => Some(i32::from(half as i16)),
            (Size::Word, &[Operand::Const(word)]) => Some(word as i32),
            (_, &[Operand::Const(low), Operand::Const(high)])
                if low as i32 >> 31 == high as i32 =>
            {
                Some(low as i32)
            }
            _ => None,
        };
        let op = MachineOp::Store { size, offset, sharing };
        match (short.filter(|&short| fits(short, 16)), value) {
            (Some(short), _) => self.push(op, &[], &[base, Src::Imm(short)]),
            (None, &[low, high]) => {
                let [low, high] = self.pair_of(low, high).map(Src::Reg);
                self.push(op, &[], &[base, low, high]);
            }
            (None, _) => {
                let value = self.register(value[0]);
                self.push(op, &[], &[base, value]);
            }
        }
    }

    pub(super) fn atomic_bit(&mut self, op: BitOp, bit: Operand) {
        let (base, offset) = self.address(bit, 16);
        self.push(MachineOp::Bit { op, offset: offset as i16 }, &[], &[base]);
    }
}
