//! Multiplication and division.

use super::{Arithmetic, Int, Legalizer, Refusal, Shift};
use crate::ir::{BinaryOp, Comparison, Op, Operand, Operands};

impl Legalizer<'_> {
    pub(super) fn multiply(&mut self, a: &Int, b: &Int) -> Int {
        let significant = |x: &Int| x.words.iter().filter(|&&word| word != Operand::ZERO).count();
        // The library's routine is built of 64-bit halves, so it never takes this path itself.
        if a.words.len() == 4 && significant(a) * significant(b) > 4 {
            let factors = [self.widen(a, false), self.widen(b, false)];
            let product = self.call_library("__multi3", &factors, &[128]);
            return self.resize(&product[0], a.bits, false);
        }
        if a.words.len() == 2 && self.has_costly_top(a) && self.has_costly_top(b) {
            let factors = [self.widen(a, false), self.widen(b, false)];
            let product = self.call_library("__mul64", &factors, &[64]);
            return self.resize(&product[0], a.bits, false);
        }
        let words = self.long_product(&a.words, &b.words, a.words.len());
        self.truncated(a.bits, &words)
    }

    /// Whether a product with the top word takes more than two instructions.
    fn has_costly_top(&self, x: &Int) -> bool {
        let bits = self.b.bits(x.top());
        bits.sign_bits < 32 && bits.as_const().is_none_or(|top| top.count_ones() > 2)
    }

    /// The lowest `count` words of an unsigned product, a row at a time.
    fn long_product(&mut self, a: &[Operand], b: &[Operand], count: usize) -> Operands {
        let mut product = Operands::from_elem(Operand::ZERO, count);
        for (i, &a) in a.iter().enumerate() {
            let mut carry = Operand::ZERO;
            for (j, &b) in b.iter().enumerate().take(count - i) {
                if i + j + 1 == count {
                    let term = self.b.binary(BinaryOp::Mul, a, b);
                    let sum = self.b.binary(BinaryOp::Add, product[i + j], carry);
                    product[i + j] = self.b.binary(BinaryOp::Add, sum, term);
                } else {
                    let mut sum = self.b.emit(Op::MulWide, &[a, b]);
                    for addend in [product[i + j], carry] {
                        sum = self.b.emit(Op::AddWide, &[sum[0], sum[1], addend, Operand::ZERO]);
                    }
                    (product[i + j], carry) = (sum[0], sum[1]);
                }
            }
            if let Some(next) = product.get_mut(i + b.len()) {
                *next = carry;
            }
        }
        product
    }

    pub(super) fn overflowing_multiply(
        &mut self,
        signed: bool,
        a: &Int,
        b: &Int,
    ) -> (Int, Operand) {
        if a.bits == 128 {
            let routine = if signed { "__rust_i128_mulo" } else { "__rust_u128_mulo" };
            let flag = self.new_local_word();
            let product = self
                .call_library(routine, &[a.clone(), b.clone(), Int::word(flag)], &[128])
                .remove(0);
            let wrapped = self.load(flag, 32, 4, crate::ir::Access::default());
            return (product, self.b.compare(Comparison::Ne, wrapped.low(), 0));
        }
        let (wide_a, wide_b) = (self.widen(a, signed), self.widen(b, signed));
        let exact = if a.bits <= 16 {
            self.multiply(&wide_a, &wide_b)
        } else {
            self.exact_product(signed, &wide_a, &wide_b)
        };
        let result = self.resize(&exact, a.bits, false);
        let restored = self.resize(&result, exact.bits, signed);
        (result, self.compare(Comparison::Ne, &exact, &restored))
    }

    /// The product at twice the width, for factors of whole words.
    fn exact_product(&mut self, signed: bool, a: &Int, b: &Int) -> Int {
        let count = a.words.len();
        let words = self.long_product(&a.words, &b.words, 2 * count);
        let [low, mut high] =
            [&words[..count], &words[count..]].map(|half| Int { bits: a.bits, words: half.into() });
        if signed {
            // Read as unsigned, a negative factor is too large by one unit of the high half.
            for (factor, other) in [(a, b), (b, a)] {
                let sign = self.shift(Shift::RightSigned, factor, (a.bits - 1).into());
                let excess = self.bitwise(BinaryOp::And, other, &sign);
                high = self.arithmetic(Arithmetic::Sub, &high, &excess);
            }
        }
        self.concatenate(&[low, high])
    }

    /// Multiplies as polynomials over one bit: with `xor` in place of addition.
    pub fn carryless_multiply(&mut self, a: &Int, b: &Int) -> Int {
        (0..a.bits).fold(Int::constant(a.bits, 0), |product, place| {
            let (term, bit) = (self.shift(Shift::Left, a, place.into()), self.extract(b, place, 1));
            let added = self.bitwise(BinaryOp::Xor, &product, &term);
            self.select(bit.low(), &added, &product)
        })
    }

    pub fn divide(
        &mut self,
        signed: bool,
        remainder: bool,
        a: &Int,
        b: &Int,
    ) -> Result<Int, Refusal> {
        let power = b.as_u64().filter(|divisor| divisor.is_power_of_two()).map(u64::ilog2);
        if let Some(power) = power.filter(|&power| signed && power + 1 < a.bits) {
            return Ok(self.divide_by_power_of_two(remainder, a, power));
        }
        let bits = a.bits.next_power_of_two().max(32);
        let operands = [self.resize(a, bits, signed), self.resize(b, bits, signed)];
        let result = match bits {
            32 => {
                let words = operands.each_ref().map(Int::low);
                Int::word(self.b.emit(Op::DivRem { signed }, &words)[usize::from(remainder)])
            }
            64 if signed => self.divide_signed_doublewords(remainder, &operands),
            64 => self.divide_doublewords(remainder, &operands),
            128 => {
                let sign = if signed { "" } else { "u" };
                let routine = format!("__{sign}{}ti3", if remainder { "mod" } else { "div" });
                self.call_library(&routine, &operands, &[bits]).remove(0)
            }
            _ => return Err(format!("division of {}-bit integers", a.bits)),
        };
        Ok(self.resize(&result, a.bits, false))
    }

    fn divide_doublewords(&mut self, remainder: bool, operands: &[Int; 2]) -> Int {
        self.call_library("__udivrem64", operands, &[64, 64]).remove(remainder.into())
    }

    fn divide_signed_doublewords(&mut self, remainder: bool, [a, b]: &[Int; 2]) -> Int {
        let magnitudes = [self.absolute(a), self.absolute(b)];
        let result = self.divide_doublewords(remainder, &magnitudes);
        let signs = if remainder { a.clone() } else { self.bitwise(BinaryOp::Xor, a, b) };
        let negative = self.is_negative(&signs);
        let negated = self.arithmetic(Arithmetic::Sub, &Int::constant(64, 0), &result);
        self.select(negative, &negated, &result)
    }

    /// A shift rounds down, so a negative dividend is first moved up by all but one of the divisor.
    fn divide_by_power_of_two(&mut self, remainder: bool, a: &Int, power: u32) -> Int {
        let sign = self.shift(Shift::RightSigned, a, (a.bits - 1).into());
        let bias = self.bitwise(BinaryOp::And, &sign, &Int::ones(a.bits, power));
        let biased = self.arithmetic(Arithmetic::Add, a, &bias);
        if !remainder {
            return self.shift(Shift::RightSigned, &biased, power.into());
        }
        let low_bits = self.bitwise(BinaryOp::And, &biased, &Int::ones(a.bits, power));
        self.arithmetic(Arithmetic::Sub, &low_bits, &bias)
    }
}
