//! Finds which bits of each value anything reads, and drops the work on the others. This is what
//! removes most of the masks that keep narrow integers zero-extended.

use cranelift_entity::SecondaryMap;
use dpu_isa::{Factor, Size};
use smallvec::smallvec;

use super::rebuild::rewrite;
use crate::ir::BinaryOp::{self, *};
use crate::ir::{Body, Builder, Inst, Op, Operand, Operands, UnaryOp, Value, low_mask};

const ALL: u32 = u32::MAX;

/// The bits that can carry into these.
fn and_below(bits: u32) -> u32 {
    ALL.unbounded_shr(bits.leading_zeros())
}

fn sign_extended_bits(op: UnaryOp) -> Option<u32> {
    match op {
        UnaryOp::SignExtend8 => Some(0xff),
        UnaryOp::SignExtend16 => Some(0xffff),
        _ => None,
    }
}

pub struct Demanded(SecondaryMap<Value, u32>);

impl Demanded {
    pub fn analyze(body: &Body) -> Self {
        let (mut this, order) = (Self(SecondaryMap::new()), body.cfg().order);
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for data in order.iter().rev().map(|&block| &body.blocks[block]) {
                for edge in &data.exit.edges {
                    for (&param, &arg) in body.blocks[edge.target].params.iter().zip(&edge.args) {
                        changed |= this.demand(arg, this.of(param));
                    }
                }
                for &arg in &data.exit.args {
                    changed |= this.demand(arg, ALL);
                }
                for inst in data.insts.iter().rev() {
                    for (index, &arg) in inst.args.iter().enumerate() {
                        changed |= this.demand(arg, this.of_argument(inst, index));
                    }
                }
            }
        }
        this
    }

    pub fn of(&self, value: Value) -> u32 {
        self.0[value]
    }

    fn demand(&mut self, operand: Operand, bits: u32) -> bool {
        let Operand::Value(value) = operand else { return false };
        let before = self.0[value];
        self.0[value] |= bits;
        self.0[value] != before
    }

    fn of_argument(&self, inst: &Inst, index: usize) -> u32 {
        let result = inst.results.first().map_or(0, |&result| self.of(result));
        match inst.op {
            Op::Binary(op) => of_binary_argument(op, result, index, inst.args[1].as_const()),
            Op::Unary(UnaryOp::Narrow(_)) => result,
            Op::Unary(op) => match sign_extended_bits(op) {
                Some(kept) if result > kept => result & kept | (kept ^ kept >> 1),
                Some(_) => result,
                None => ALL,
            },
            Op::Select if index > 0 => result,
            Op::AddWide | Op::SubWide => match &inst.results[index % inst.results.len()..] {
                [own, above @ ..] if above.iter().all(|&word| self.of(word) == 0) => {
                    and_below(self.of(*own))
                }
                _ => ALL,
            },
            Op::Store(size, _) if index > 0 => low_mask(8 * size.bytes()),
            _ => ALL,
        }
    }
}

fn of_binary_argument(op: BinaryOp, result: u32, index: usize, constant: Option<u32>) -> u32 {
    match (op, constant) {
        (Add | Sub | Mul, _) => and_below(result),
        (MulBytes(a, b), _) => match [a, b][index] {
            Factor::Ul | Factor::Sl => 0xff,
            Factor::Uh | Factor::Sh => 0xff00,
        },
        (And, Some(mask)) => result & mask,
        (Or, Some(mask)) => result & !mask,
        (And | Or | Xor, _) => result,
        _ if index == 1 => 31,
        (Shl, Some(count)) => result.wrapping_shr(count),
        (Shl, None) => and_below(result),
        (Shr, Some(count)) => result.wrapping_shl(count),
        (Sar, Some(count)) => {
            result.wrapping_shl(count) | u32::from(result.leading_zeros() < count % 32) << 31
        }
        _ => ALL,
    }
}

pub fn trim(body: &mut Body) {
    let demanded = Demanded::analyze(body);
    let mut sign_extended = SecondaryMap::<Value, Option<u32>>::new();
    for inst in body.insts() {
        if let (&Op::Unary(op), &[Operand::Value(value)]) = (&inst.op, &inst.args[..]) {
            sign_extended[value] = sign_extended[value].or(sign_extended_bits(op));
        }
    }
    *body = rewrite(body, |builder, inst, args| {
        let wanted: Vec<u32> = inst.results.iter().map(|&result| demanded.of(result)).collect();
        let extension = inst.results.first().and_then(|&result| sign_extended[result]);
        trim_instruction(builder, &inst.op, args, &wanted, extension)
    });
}

/// `extension` has the bits from which a user of the result sign-extends it.
fn trim_instruction(
    b: &mut Builder,
    op: &Op,
    args: &[Operand],
    wanted: &[u32],
    extension: Option<u32>,
) -> Option<Operands> {
    Some(match (op, args, wanted) {
        (Op::Binary(And), &[x, Operand::Const(mask)], [wanted]) if wanted & !mask == 0 => {
            smallvec![x]
        }
        (Op::Binary(Or | Xor), &[x, Operand::Const(mask)], [wanted]) if wanted & mask == 0 => {
            smallvec![x]
        }
        (&Op::Unary(op), &[x], &[wanted]) if wanted <= sign_extended_bits(op)? => smallvec![x],
        (Op::AddWide | Op::SubWide, _, [.., 0]) => {
            let (count, kept) = (wanted.len(), wanted.iter().rposition(|&bits| bits != 0)? + 1);
            let mut results =
                b.emit(op.clone(), &[&args[..kept], &args[count..count + kept]].concat());
            results.resize(count, Operand::ZERO);
            results
        }
        (&Op::Load { size: Size::Double, access, .. }, &[address], [0, _] | [_, 0])
            if access.is_plain() =>
        {
            let address = b.binary(Add, address, if wanted[0] == 0 { 4 } else { 0 });
            smallvec![b.emit(Op::Load { size: Size::Word, signed: false, access }, &[address])[0]; 2]
        }
        (&Op::Load { size, signed: false, access }, _, &[wanted])
            if extension == Some(low_mask(8 * size.bytes())) && Some(wanted) <= extension =>
        {
            b.emit(Op::Load { size, signed: true, access }, args)
        }
        _ => return None,
    })
}
