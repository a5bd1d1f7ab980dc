//! Operations on words, and what they compute.

use std::rc::Rc;

use dpu_isa::{DmaOp, Factor, Size, StepOp};
use smallvec::{SmallVec, smallvec};

use super::{Access, FuncId};
use crate::inline_asm::InlineAsm;

/// What an instruction does. Numbers of two words list their lower word first.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Binary(BinaryOp),
    Unary(UnaryOp),
    /// The first half of the arguments against the second half; 1 or 0.
    Compare(Comparison),
    /// The sum of the two halves of the arguments.
    AddWide,
    /// Their difference.
    SubWide,
    /// The two words of an unsigned product.
    MulWide,
    /// Quotient and remainder. The divisor is not 0.
    DivRem {
        signed: bool,
    },
    /// `condition, if_true, if_false`.
    Select,
    /// `low, high, a`: a step of a long multiplication or division.
    Step {
        op: StepOp,
        shift: u8,
    },
    /// `address`, which is aligned to the size.
    Load {
        size: Size,
        signed: bool,
        access: Access,
    },
    /// `address, value`, with two words of value for [`Size::Double`].
    Store(Size, Access),
    /// `wram, mram`. The top byte of `wram` adds to `length`.
    Dma {
        op: DmaOp,
        length: u8,
    },
    /// Spins until it holds an atomic bit.
    Acquire,
    Release,
    /// The atomic bit of the lock at an address; gone once [`locks`](crate::locks) has answered.
    LockBit,
    Call(FuncId),
    /// The first argument is the function.
    CallIndirect,
    Asm(Rc<InlineAsm>),
}

/// Shifts and rotations take their count modulo 32.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    MulBytes(Factor, Factor),
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Sar,
    Rol,
    Ror,
    /// The bits that `Shl` drops, at the low end.
    ShlOut,
    /// The bits that `Shr` drops, at the high end.
    ShrOut,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    LeadingZeros,
    CountOnes,
    SignExtend8,
    SignExtend16,
    /// Its argument, which the calling convention says has only this many bits.
    Narrow(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Eq,
    Ne,
    Ltu,
    Leu,
    Gtu,
    Geu,
    Lts,
    Les,
    Gts,
    Ges,
}

impl Op {
    /// Whether the results depend on the arguments alone, and nothing else happens.
    pub fn is_pure(&self) -> bool {
        use Op::*;
        if let Asm(asm) = self {
            return asm.is_pure;
        }
        matches!(
            self,
            Binary(_)
                | Unary(_)
                | Compare(_)
                | AddWide
                | SubWide
                | MulWide
                | DivRem { .. }
                | Select
                | Step { .. }
        )
    }

    /// Whether the instruction must run even if nothing uses its results.
    pub fn has_effect(&self) -> bool {
        !self.is_pure() && !matches!(self, Self::Load { access, .. } if access.is_plain())
    }

    /// How many results it has with so many arguments; `None` where a signature decides.
    pub fn result_count(&self, arguments: usize) -> Option<usize> {
        use Op::*;
        Some(match self {
            AddWide | SubWide => arguments / 2,
            MulWide | DivRem { .. } | Step { .. } | Load { size: Size::Double, .. } => 2,
            Binary(_) | Unary(_) | Compare(_) | Select | Load { .. } | LockBit => 1,
            Store(..) | Dma { .. } | Acquire | Release => 0,
            Asm(asm) => asm.outputs.len(),
            Call(_) | CallIndirect => return None,
        })
    }

    /// The results for constant arguments.
    pub fn evaluate(&self, args: &[u32]) -> Option<SmallVec<[u32; 2]>> {
        let (left, right) = args.split_at(args.len() / 2);
        Some(match (self, args) {
            (Self::Binary(op), &[a, b]) => smallvec![op.evaluate(a, b)],
            (Self::Unary(op), &[a]) => smallvec![op.evaluate(a)],
            (Self::Compare(comparison), _) => smallvec![comparison.evaluate(left, right).into()],
            (Self::AddWide | Self::SubWide, _) => {
                let subtract = *self == Self::SubWide;
                let mut carry = subtract;
                let add = |(&a, &b): (&u32, &u32)| {
                    let sum;
                    (sum, carry) = a.carrying_add(if subtract { !b } else { b }, carry);
                    sum
                };
                left.iter().zip(right).map(add).collect()
            }
            (Self::MulWide, &[a, b]) => SmallVec::from_buf(a.carrying_mul(b, 0).into()),
            (Self::DivRem { signed: false }, &[a, b]) => smallvec![a.checked_div(b)?, a % b],
            (Self::DivRem { signed: true }, &[a, b]) => {
                let (a, b) = (a as i32, b as i32);
                smallvec![a.checked_div(b)? as u32, (a % b) as u32]
            }
            _ => return None,
        })
    }
}

impl BinaryOp {
    pub fn is_commutative(self) -> bool {
        matches!(self, Self::Add | Self::Mul | Self::And | Self::Or | Self::Xor)
    }

    pub fn is_shift(self) -> bool {
        use BinaryOp::*;
        matches!(self, Shl | Shr | Sar | Rol | Ror | ShlOut | ShrOut)
    }

    pub fn evaluate(self, a: u32, b: u32) -> u32 {
        let byte = |factor, word: u32| match factor {
            Factor::Ul => i32::from(word as u8),
            Factor::Uh => i32::from((word >> 8) as u8),
            Factor::Sl => i32::from(word as i8),
            Factor::Sh => i32::from((word >> 8) as i8),
        };
        match self {
            Self::Add => a.wrapping_add(b),
            Self::Sub => a.wrapping_sub(b),
            Self::Mul => a.wrapping_mul(b),
            Self::MulBytes(of_a, of_b) => (byte(of_a, a) * byte(of_b, b)) as u32,
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::Shl => a.wrapping_shl(b),
            Self::Shr => a.wrapping_shr(b),
            Self::Sar => (a as i32).wrapping_shr(b) as u32,
            Self::Rol => a.rotate_left(b),
            Self::Ror => a.rotate_right(b),
            Self::ShlOut => a.unbounded_shr(32 - b % 32),
            Self::ShrOut => a.unbounded_shl(32 - b % 32),
        }
    }
}

impl UnaryOp {
    pub fn evaluate(self, a: u32) -> u32 {
        match self {
            Self::LeadingZeros => a.leading_zeros(),
            Self::CountOnes => a.count_ones(),
            Self::SignExtend8 => a as i8 as u32,
            Self::SignExtend16 => a as i16 as u32,
            Self::Narrow(_) => a,
        }
    }
}

impl Comparison {
    /// The comparison that holds when this one does not.
    pub fn negated(self) -> Self {
        use Comparison::*;
        match self {
            Eq => Ne,
            Ne => Eq,
            Ltu => Geu,
            Leu => Gtu,
            Gtu => Leu,
            Geu => Ltu,
            Lts => Ges,
            Les => Gts,
            Gts => Les,
            Ges => Lts,
        }
    }

    /// The same comparison with its operands exchanged.
    pub fn mirrored(self) -> Self {
        use Comparison::*;
        match self {
            Eq | Ne => self,
            Ltu => Gtu,
            Leu => Geu,
            Gtu => Ltu,
            Geu => Leu,
            Lts => Gts,
            Les => Ges,
            Gts => Lts,
            Ges => Les,
        }
    }

    pub fn unsigned(self) -> Self {
        use Comparison::*;
        match self {
            Lts => Ltu,
            Les => Leu,
            Gts => Gtu,
            Ges => Geu,
            _ => self,
        }
    }

    pub fn is_signed(self) -> bool {
        self != self.unsigned()
    }

    pub fn is_equality(self) -> bool {
        matches!(self, Self::Eq | Self::Ne)
    }

    /// Whether the borrow of a subtraction decides it alone, with no test for equality.
    pub fn needs_only_borrow(self) -> bool {
        matches!(self.unsigned(), Self::Ltu | Self::Geu)
    }

    pub fn evaluate(self, a: &[u32], b: &[u32]) -> bool {
        let sign = u32::from(self.is_signed()) << 31;
        let key = |words: &[u32]| -> SmallVec<[u32; 4]> {
            words
                .iter()
                .rev()
                .enumerate()
                .map(|(i, &word)| if i == 0 { word ^ sign } else { word })
                .collect()
        };
        let order = key(a).cmp(&key(b));
        match self {
            Self::Eq => order.is_eq(),
            Self::Ne => order.is_ne(),
            Self::Ltu | Self::Lts => order.is_lt(),
            Self::Leu | Self::Les => order.is_le(),
            Self::Gtu | Self::Gts => order.is_gt(),
            Self::Geu | Self::Ges => order.is_ge(),
        }
    }
}

/// A word with its `bits` lowest bits set.
pub fn low_mask(bits: u32) -> u32 {
    !u32::MAX.unbounded_shl(bits)
}
