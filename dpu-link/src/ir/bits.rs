//! What is known of the bits of each value.

use cranelift_entity::SecondaryMap;
use dpu_isa::{Factor, Size};

use super::{BinaryOp, Body, Op, Operand, UnaryOp, Value, low_mask};
use crate::cfg::{Block, Cfg};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bits {
    /// The bits that are 0.
    pub zeros: u32,
    /// The bits that are 1.
    pub ones: u32,
    /// How many of the top bits are equal; at least 1.
    pub sign_bits: u32,
}

impl Default for Bits {
    fn default() -> Self {
        Self::new(0, 0, 1)
    }
}

impl Bits {
    fn new(zeros: u32, ones: u32, sign_bits: u32) -> Self {
        let sign_bits = sign_bits.clamp(1, 32);
        let spread =
            |known: u32| if known >> 31 == 1 { known | !low_mask(32 - sign_bits) } else { known };
        let (zeros, ones) = (spread(zeros), spread(ones));
        Self {
            zeros,
            ones,
            sign_bits: sign_bits.max(zeros.leading_ones()).max(ones.leading_ones()),
        }
    }

    fn constant(value: u32) -> Self {
        Self::new(!value, value, 1)
    }

    pub fn unsigned(width: u32) -> Self {
        Self::new(!low_mask(width), 0, 1)
    }

    fn signed(width: u32) -> Self {
        Self::new(0, 0, 33u32.saturating_sub(width))
    }

    pub fn aligned(align: u32, offset: u32) -> Self {
        Self::new(!offset & (align - 1), offset & (align - 1), 1)
    }

    pub fn as_const(self) -> Option<u32> {
        (self.zeros | self.ones == u32::MAX).then_some(self.ones)
    }

    /// The largest unsigned value, which is also the bits that may be 1.
    pub fn max(self) -> u32 {
        !self.zeros
    }

    /// How many bits it takes as an unsigned number.
    pub fn width(self) -> u32 {
        32 - self.zeros.leading_ones()
    }

    /// How many bits it takes as a signed number.
    pub fn signed_width(self) -> u32 {
        33 - self.sign_bits
    }

    pub fn trailing_zeros(self) -> u32 {
        self.zeros.trailing_ones()
    }

    pub fn is_bool(self) -> bool {
        self.width() <= 1
    }

    pub fn is_non_negative(self) -> bool {
        self.width() < 32
    }

    /// What holds for a value that may be either.
    pub fn either(self, other: Self) -> Self {
        Self::new(
            self.zeros & other.zeros,
            self.ones & other.ones,
            self.sign_bits.min(other.sign_bits),
        )
    }

    /// What holds for a value of which both are true. Where they disagree, no such value is ever used.
    pub fn and(self, other: Self) -> Self {
        let zeros = self.zeros | other.zeros;
        Self::new(zeros, (self.ones | other.ones) & !zeros, self.sign_bits.max(other.sign_bits))
    }

    /// Gives up leading bits in large steps, so that loop counters settle in a few rounds.
    fn coarsened(self) -> Self {
        let step = |count: u32| [31, 24, 16].into_iter().find(|&step| step <= count).unwrap_or(0);
        let keep = |known: u32| {
            let leading = known.leading_ones();
            known & (low_mask(32 - leading) | !low_mask(32 - step(leading)))
        };
        let sign_bits = [32, 25, 17].into_iter().find(|&step| step <= self.sign_bits).unwrap_or(1);
        Self::new(keep(self.zeros), keep(self.ones), sign_bits)
    }

    fn inverted(self) -> Self {
        Self { zeros: self.ones, ones: self.zeros, ..self }
    }

    /// A bit of a sum is known where both addends' bits are, and the carry into it is the same
    /// for the smallest and the largest addends.
    fn sum(a: Self, b: Self, carry_in: u32) -> Self {
        let smallest = a.ones.wrapping_add(b.ones).wrapping_add(carry_in);
        let largest = a.max().wrapping_add(b.max()).wrapping_add(carry_in);
        let carries_differ = (smallest ^ a.ones ^ b.ones) ^ (largest ^ a.max() ^ b.max());
        let known = (a.zeros | a.ones) & (b.zeros | b.ones) & !carries_differ;
        Self::new(!smallest & known, smallest & known, a.sign_bits.min(b.sign_bits) - 1)
    }

    fn binary(op: BinaryOp, a: Self, b: Self) -> Self {
        use BinaryOp::*;
        let sign_bits = a.sign_bits.min(b.sign_bits);
        match (op, b.as_const()) {
            (Add, _) => Self::sum(a, b, 0),
            (Sub, _) => Self::sum(a, b.inverted(), 1),
            (And, _) => Self::new(a.zeros | b.zeros, a.ones & b.ones, sign_bits),
            (Or, _) => Self::new(a.zeros & b.zeros, a.ones | b.ones, sign_bits),
            (Xor, _) => {
                let known = (a.zeros | a.ones) & (b.zeros | b.ones);
                Self::new(!(a.ones ^ b.ones) & known, (a.ones ^ b.ones) & known, sign_bits)
            }
            (Mul, _) => {
                let zeros = !low_mask(a.width() + b.width())
                    | low_mask(a.trailing_zeros() + b.trailing_zeros());
                Self::new(zeros, 0, Self::signed(a.signed_width() + b.signed_width()).sign_bits)
            }
            (MulBytes(Factor::Ul | Factor::Uh, Factor::Ul | Factor::Uh), _) => Self::unsigned(16),
            (MulBytes(..), _) => Self::signed(16),
            (Shl | Shr | Sar | Rol | Ror | ShlOut | ShrOut, Some(count)) => {
                let sign_bits = match op {
                    Shl => a.sign_bits.saturating_sub(count % 32),
                    Sar => a.sign_bits + count % 32,
                    _ => 1,
                };
                Self::new(!op.evaluate(a.max(), count), op.evaluate(a.ones, count), sign_bits)
            }
            (Shl, None) => Self::new(low_mask(a.trailing_zeros()), 0, 1),
            (Shr, None) => Self::unsigned(a.width()),
            (Sar, None) => Self::new(!low_mask(a.width()), 0, a.sign_bits),
            (Rol | Ror | ShlOut | ShrOut, None) => Self::default(),
        }
    }

    /// What is known of result number `index` of `op`.
    pub fn of_result(op: &Op, args: &[Self], index: usize) -> Self {
        match (op, args) {
            (&Op::Binary(op), &[a, b]) => Self::binary(op, a, b),
            (Op::Unary(UnaryOp::LeadingZeros | UnaryOp::CountOnes), _) => Self::unsigned(6),
            (Op::Unary(UnaryOp::SignExtend8), _) => Self::signed(8),
            (Op::Unary(UnaryOp::SignExtend16), _) => Self::signed(16),
            (&Op::Unary(UnaryOp::Narrow(width)), _) => Self::unsigned(width.into()),
            (Op::Compare(_), _) => Self::unsigned(1),
            (Op::Select, &[_, a, b]) => a.either(b),
            (Op::AddWide, _) => {
                let (a, b) = (args[index], args[args.len() / 2 + index]);
                Self::sum(a, b, 0).either(Self::sum(a, b, (index > 0).into()))
            }
            (Op::MulWide, &[a, b]) if index == 1 => {
                Self::unsigned((a.width() + b.width()).saturating_sub(32))
            }
            (Op::DivRem { signed: false }, &[a, b]) => match index {
                0 => Self::unsigned(32 - (a.max() / b.ones.max(1)).leading_zeros()),
                _ => Self::unsigned(a.width().min(b.width())),
            },
            (&Op::Load { size: size @ (Size::Byte | Size::Half), signed, .. }, _) => {
                if signed {
                    Self::signed(8 * size.bytes())
                } else {
                    Self::unsigned(8 * size.bytes())
                }
            }
            _ => Self::default(),
        }
    }
}

/// The known bits of a function's values.
#[derive(Default)]
pub struct KnownBits(SecondaryMap<Value, Option<Bits>>);

impl KnownBits {
    /// Starts from the hope that a parameter has only the values seen so far, and weakens it.
    pub fn analyze(body: &Body, cfg: &Cfg) -> Self {
        let mut known = Self::default();
        for (index, &param) in body.blocks[Block::ENTRY].params.iter().enumerate() {
            known.set(param, body.arguments.get(index).copied().unwrap_or_default());
        }
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &block in &cfg.order {
                for inst in &body.blocks[block].insts {
                    known.define(&inst.op, &inst.args, &inst.results);
                }
                for edge in &body.blocks[block].exit.edges {
                    for (&param, &arg) in body.blocks[edge.target].params.iter().zip(&edge.args) {
                        let (old, incoming) = (known.0[param], known.of(arg));
                        let new = old.map_or(incoming, |old| old.either(incoming));
                        if old != Some(new) {
                            let backward = cfg.is_backward(block, edge.target);
                            known.set(param, if backward { new.coarsened() } else { new });
                            changed |= backward;
                        }
                    }
                }
            }
        }
        known
    }

    pub fn set(&mut self, value: Value, bits: Bits) {
        self.0[value] = Some(bits);
    }

    pub fn define(&mut self, op: &Op, args: &[Operand], results: &[Value]) {
        let args: smallvec::SmallVec<[Bits; 4]> = args.iter().map(|&arg| self.of(arg)).collect();
        for (index, &result) in results.iter().enumerate() {
            self.set(result, Bits::of_result(op, &args, index));
        }
    }

    pub fn of(&self, operand: Operand) -> Bits {
        match operand {
            Operand::Value(value) => self.0[value].unwrap_or_default(),
            Operand::Const(value) => Bits::constant(value),
            Operand::Data { offset, align, .. } => Bits::aligned(align, offset),
            Operand::Local(offset) => Bits::aligned(8, offset),
            Operand::Func(_) => Bits::unsigned(16),
            Operand::Tasklet => Bits::unsigned(5),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn admits(bits: Bits, value: u32) -> bool {
        bits.either(Bits::constant(value)) == bits
    }

    /// A value, and a random part of the truth about it.
    fn partly_known() -> impl Strategy<Value = (u32, Bits)> {
        (
            any::<i32>(),
            0..32u32,
            prop_oneof![any::<u32>(), Just(u32::MAX), Just(0xffff_ff00)],
            1..=32u32,
        )
            .prop_map(|(value, shift, mask, sign_bits)| {
                let value = (value >> shift) as u32;
                let sign_bits = sign_bits.min(Bits::constant(value).sign_bits);
                (value, Bits::new(!value & mask, value & mask, sign_bits))
            })
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 4000,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn known_bits_are_true((a, known_a) in partly_known(), (b, known_b) in partly_known()) {
            use BinaryOp::*;
            use Factor::*;
            let binary = [Add, Sub, Mul, And, Or, Xor, Shl, Shr, Sar, Rol, Ror, ShlOut, ShrOut];
            let bytes = [MulBytes(Ul, Uh), MulBytes(Sl, Ul), MulBytes(Sh, Sl)];
            let ops = binary.into_iter().chain(bytes).map(Op::Binary);
            for op in ops.chain([Op::MulWide, Op::DivRem { signed: false }]) {
                for (index, result) in op.evaluate(&[a, b]).into_iter().flatten().enumerate() {
                    let bits = Bits::of_result(&op, &[known_a, known_b], index);
                    prop_assert!(admits(bits, result), "{op:?}: {bits:x?} excludes {result:x}");
                    prop_assert!(admits(bits.coarsened(), result));
                }
            }
            let sum = Op::AddWide.evaluate(&[a, b, b, a]).unwrap();
            let bits = Bits::of_result(&Op::AddWide, &[known_a, known_b, known_b, known_a], 1);
            prop_assert!(admits(bits, sum[1]));
        }
    }
}
