//! Products: by shifts, by the bytes that can matter, or by a routine.

use std::rc::Rc;

use dpu_isa::Factor;
use smallvec::smallvec;

use super::constant_factor::Chain;
use super::{Expander, Number};
use crate::inline_asm::InlineAsm;
use crate::ir::BinaryOp::*;
use crate::ir::{Bits, Op, Operand, Operands};

/// `__mul32` without its call: `{0} = {3} * {4}`, with `{1}` and `{2}` as scratch. It takes 3
/// instructions for bytes, 9 for halves and 21 at most.
const ANY_FACTORS: &str = "
    lsr ${2}, ${3}, 16, nz, 2f
    lsr ${2}, ${4}, 16, nz, 1f
    mul_ul_ul ${0}, ${3}, ${4}, small, 5f
4:  mul_ul_uh ${1}, ${3}, ${4};  lsl_add ${0}, ${0}, ${1}, 8
    mul_uh_ul ${1}, ${3}, ${4};  lsl_add ${0}, ${0}, ${1}, 8
    mul_uh_uh ${1}, ${3}, ${4};  lsl_add ${0}, ${0}, ${1}, 16, true, 5f
1:  mul_ul_ul ${0}, ${3}, ${4}, true, 3f
2:  mul_ul_ul ${0}, ${3}, ${4}
    mul_ul_ul ${1}, ${2}, ${4};  lsl_add ${0}, ${0}, ${1}, 16
    mul_ul_uh ${1}, ${2}, ${4};  lsl_add ${0}, ${0}, ${1}, 24
    mul_uh_ul ${1}, ${2}, ${4};  lsl_add ${0}, ${0}, ${1}, 24
    lsr ${2}, ${4}, 16, z, 4b
3:  mul_ul_ul ${1}, ${2}, ${3};  lsl_add ${0}, ${0}, ${1}, 16
    mul_ul_uh ${1}, ${2}, ${3};  lsl_add ${0}, ${0}, ${1}, 24
    mul_uh_ul ${1}, ${2}, ${3};  lsl_add ${0}, ${0}, ${1}, 24, true, 4b
5:";

/// The same when `{5} = {4} >> 16` is computed before the loop, which saves one more.
const SETTLED_FACTOR: &str = "
    lsr ${2}, ${3}, 16, nz, 2f
    jnz ${5}, 2f
    mul_ul_ul ${0}, ${3}, ${4}, small, 5f
4:  mul_ul_uh ${1}, ${3}, ${4};  lsl_add ${0}, ${0}, ${1}, 8
    mul_uh_ul ${1}, ${3}, ${4};  lsl_add ${0}, ${0}, ${1}, 8
    mul_uh_uh ${1}, ${3}, ${4};  lsl_add ${0}, ${0}, ${1}, 16, true, 5f
2:  mul_ul_ul ${0}, ${3}, ${4}
    mul_ul_ul ${1}, ${2}, ${4}, sz, 3f;  lsl_add ${0}, ${0}, ${1}, 16
    mul_ul_uh ${1}, ${2}, ${4};  lsl_add ${0}, ${0}, ${1}, 24
    mul_uh_ul ${1}, ${2}, ${4};  lsl_add ${0}, ${0}, ${1}, 24
3:  mul_ul_ul ${1}, ${5}, ${3}, sz, 4b;  lsl_add ${0}, ${0}, ${1}, 16
    mul_ul_uh ${1}, ${5}, ${3};  lsl_add ${0}, ${0}, ${1}, 24
    mul_uh_ul ${1}, ${5}, ${3};  lsl_add ${0}, ${0}, ${1}, 24, true, 4b
5:";

/// The length of the longer of those two.
const GENERAL_COST: usize = 24;
/// With more byte products than this, skipping zero halves at run time is worth its tests.
const MOST_BYTE_PRODUCTS: usize = 7;

/// The bytes that make up a number and may not be 0, with their places. Bytes 2 and 3 are read after
/// a shift by 16.
fn digits(bits: Bits) -> Vec<(u32, Factor)> {
    use Factor::*;
    let unsigned = &[Ul, Uh, Ul, Uh][..bits.width().div_ceil(8) as usize];
    let signed: &[Factor] = match bits.signed_width() {
        ..=8 => &[Sl],
        9..=16 => &[Ul, Sh],
        17..=24 => &[Ul, Uh, Sl],
        _ => unsigned,
    };
    let shorter = if signed.len() < unsigned.len() { signed } else { unsigned };
    let may_count = |&(place, _): &(u32, Factor)| bits.max() >> (8 * place) & 0xff != 0;
    (0..).zip(shorter.iter().copied()).filter(may_count).collect()
}

/// The pairs of digits whose products reach the lowest `width` bits, the lowest first.
fn digit_pairs(a: Bits, b: Bits, width: u32) -> Vec<[(u32, Factor); 2]> {
    let pairs = itertools::iproduct!(digits(a), digits(b));
    pairs.filter(|(a, b)| 8 * (a.0 + b.0) < width).map(Into::into).collect()
}

impl Expander<'_> {
    /// About how many instructions the product of `x` and a constant takes inline.
    pub(super) fn constant_product_cost(&self, x: Bits, factor: u32) -> usize {
        let by_bytes = 2 * digit_pairs(x, self.b.bits(factor.into()), 32).len();
        by_bytes.min(Chain::new(factor, 32).cost())
    }

    /// A word whose lowest `width` bits are those of the product.
    pub(super) fn product(&mut self, a: Number, b: Number, width: u32) -> Operand {
        for (x, other) in [(a.word, b), (b.word, a)] {
            if other.word.as_const().is_none() && other.bits.is_bool() {
                let mask = self.b.binary(Sub, 0, other.word);
                return self.b.binary(And, x, mask);
            }
            if other.word.as_const().is_none() && other.bits.sign_bits == 32 {
                let selected = self.b.binary(And, x, other.word);
                return self.b.binary(Sub, 0, selected);
            }
        }

        let pairs = digit_pairs(a.bits, b.bits, width);
        let by_bytes = (2 * pairs.len()).saturating_sub(1);
        let by_shifts = [(a.word, b.word), (b.word, a.word)]
            .into_iter()
            .find_map(|(x, other)| Some((x, Chain::new(other.as_const()?, width))));
        // A word times a half is as many products, and the word is often small. Negative halves
        // and constants gain nothing from the tests.
        let is_plain = |x: Number| {
            x.word.as_const().is_none()
                && digits(x.bits).iter().all(|(_, digit)| matches!(digit, Factor::Ul | Factor::Uh))
        };
        let tests_pay = GENERAL_COST <= self.budget && is_plain(a) && is_plain(b);
        let most_products = MOST_BYTE_PRODUCTS - usize::from(tests_pay);
        match by_shifts {
            Some((x, chain)) if chain.cost() <= by_bytes.min(self.budget) => chain.emit(self.b, x),
            _ if by_bytes <= self.budget && pairs.len() <= most_products => {
                self.sum_of_byte_products([a.word, b.word], &pairs)
            }
            _ if GENERAL_COST <= self.budget => self.general_product(a, b),
            _ => self.call("__mul32", &[a.word, b.word])[0],
        }
    }

    fn sum_of_byte_products(
        &mut self,
        words: [Operand; 2],
        pairs: &[[(u32, Factor); 2]],
    ) -> Operand {
        pairs.iter().fold(Operand::ZERO, |sum, &[(i, of_x), (j, of_y)]| {
            let [x, y] = [(words[0], i), (words[1], j)]
                .map(|(word, place)| self.b.binary(Shr, word, 16 * (place / 2)));
            // The instructions have their signed factor first.
            let partial = match (of_x, of_y) {
                (Factor::Ul | Factor::Uh, Factor::Sl | Factor::Sh) => {
                    self.b.binary(MulBytes(of_y, of_x), y, x)
                }
                _ => self.b.binary(MulBytes(of_x, of_y), x, y),
            };
            let term = self.b.binary(Shl, partial, 8 * (i + j));
            self.b.binary(Add, sum, term)
        })
    }

    fn general_product(&mut self, a: Number, b: Number) -> Operand {
        let (a, b) = if b.settled_in.is_some() { (a, b) } else { (b, a) };
        let mut args = vec![a.word, b.word];
        args.extend(
            b.settled_in.map(|block| self.within(block, |this| this.b.binary(Shr, b.word, 16))),
        );
        let text = if b.settled_in.is_some() { SETTLED_FACTOR } else { ANY_FACTORS };
        self.b.emit(Op::Asm(Rc::new(InlineAsm::pure(text, 3, args.len()))), &args)[0]
    }

    /// Both words of an unsigned product.
    pub(super) fn wide_product(&mut self, a: Number, b: Number) -> Operands {
        let (long, short) = if a.bits.width() < b.bits.width() { (b, a) } else { (a, b) };
        // Each half of the longer factor has a product with the shorter that fits in a word.
        let cost = match short.bits.width() {
            ..=8 => 11,
            9..=16 => 19,
            _ => usize::MAX,
        };
        if cost > self.budget {
            return self.call("__umul32_wide", &[a.word, b.word]).into_iter().rev().collect();
        }
        let halves = [self.b.binary(And, long.word, 0xffff), self.b.binary(Shr, long.word, 16)];
        let [low, high] = halves.map(|half| self.product(self.number(half), short, 32));
        let (carried, raised) = (self.b.binary(Shr, low, 16), self.b.binary(Shl, high, 16));
        let upper = self.b.binary(Add, high, carried);
        smallvec![self.b.binary(Add, low, raised), self.b.binary(Shr, upper, 16)]
    }
}
