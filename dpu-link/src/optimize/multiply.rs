//! Expands products and quotients. The machine multiplies only bytes, so what is known of the
//! factors, and how much of the product is read, decide between inline code and a routine.

use dpu_isa::Factor;
use smallvec::smallvec;

use super::demanded::Demanded;
use super::rebuild::rewrite;
use crate::ir::BinaryOp::*;
use crate::ir::{Bits, Body, Builder, Comparison, KnownBits, Op, Operand, Operands, Program};
use crate::routines::Routine;

struct Expander<'a> {
    b: &'a mut Builder,
    program: &'a mut Program,
    /// The most instructions that a product may take inline.
    budget: usize,
}

pub fn expand(body: &mut Body, program: &mut Program, for_size: bool) {
    let (known, demanded) = (KnownBits::analyze(body, &body.cfg()), Demanded::analyze(body));
    *body = rewrite(body, |b, inst, args| {
        let mut expander = Expander { b, program, budget: if for_size { 5 } else { 13 } };
        let factor = |index: usize| (args[index], known.of(inst.args[index]));
        let wanted = |index: usize| 32 - demanded.of(inst.results[index]).leading_zeros();
        Some(match inst.op {
            Op::Binary(Mul) => smallvec![expander.product(factor(0), factor(1), wanted(0))],
            Op::MulWide if wanted(1) == 0 => {
                smallvec![expander.product(factor(0), factor(1), wanted(0)), Operand::ZERO]
            }
            Op::MulWide => expander.call(Routine::MulWide, args).into_iter().rev().collect(),
            Op::DivRem { signed: false } => expander.call(Routine::DivRem, args),
            Op::DivRem { signed: true } => expander.signed_division(args[0], args[1]),
            _ => return None,
        })
    });
}

/// The bytes that make up a number, lowest first. Bytes 2 and 3 are read after a shift by 16.
fn digits(bits: Bits) -> &'static [Factor] {
    use Factor::*;
    let unsigned = &[Ul, Uh, Ul, Uh][..bits.width().div_ceil(8) as usize];
    let signed: &[Factor] = match bits.signed_width() {
        ..=8 => &[Sl],
        9..=16 => &[Ul, Sh],
        _ => unsigned,
    };
    if signed.len() < unsigned.len() { signed } else { unsigned }
}

/// Powers of two, each added (`true`) or taken away, that make `factor` in `width` bits with the
/// fewest instructions.
fn signed_digits(factor: u32, width: u32) -> Vec<(u32, bool)> {
    let spelled = |use_subtraction: bool| {
        let mut rest = u64::from(factor);
        let mut digits = Vec::new();
        while rest.trailing_zeros() < width {
            let place = rest.trailing_zeros();
            let adds = !use_subtraction || rest >> place & 2 == 0 || place + 1 == width;
            rest = if adds { rest - (1 << place) } else { rest + (1 << place) };
            digits.push((place, adds));
        }
        // Starting with an addition saves a negation.
        digits.sort_by_key(|&(place, adds)| (!adds, place));
        digits
    };
    // The number itself, as the first term, is free.
    let cost = |digits: &Vec<_>| digits.len() - usize::from(digits.first() == Some(&(0, true)));
    std::cmp::min_by_key(spelled(false), spelled(true), cost)
}

impl Expander<'_> {
    fn call(&mut self, routine: Routine, args: &[Operand]) -> Operands {
        self.b.append(Op::Call(routine.id(self.program)), args, routine.signature().results)
    }

    /// A word whose lowest `width` bits are those of the product.
    fn product(&mut self, a: (Operand, Bits), b: (Operand, Bits), width: u32) -> Operand {
        for ((x, _), (other, bits)) in [(a, b), (b, a)] {
            if other.as_const().is_none() && bits.is_bool() {
                let mask = self.b.binary(Sub, 0, other);
                return self.b.binary(And, x, mask);
            }
            if other.as_const().is_none() && bits.sign_bits == 32 {
                let selected = self.b.binary(And, x, other);
                return self.b.binary(Sub, 0, selected);
            }
        }

        let (digits_a, digits_b) = (digits(a.1), digits(b.1));
        let pairs = (0..digits_a.len()).flat_map(|i| (0..digits_b.len()).map(move |j| (i, j)));
        let pairs: Vec<_> = pairs.filter(|(i, j)| 8 * (i + j) < width as usize).collect();
        let by_bytes = 2 * pairs.len();
        let by_shifts = [(a.0, b.0), (b.0, a.0)]
            .into_iter()
            .find_map(|(x, other)| Some((x, signed_digits(other.as_const()?, width))));
        match by_shifts {
            Some((x, digits)) if digits.len() <= by_bytes.min(self.budget) => {
                digits.into_iter().fold(Operand::ZERO, |sum, (place, adds)| {
                    let term = self.b.binary(Shl, x, place);
                    self.b.binary(if adds { Add } else { Sub }, sum, term)
                })
            }
            _ if by_bytes <= self.budget + 1 => {
                pairs.into_iter().fold(Operand::ZERO, |sum, (i, j)| {
                    let [x, y] = [(a.0, i), (b.0, j)]
                        .map(|(word, byte)| self.b.binary(Shr, word, 16 * (byte as u32 / 2)));
                    // The instructions have their signed factor first.
                    let partial = match (digits_a[i], digits_b[j]) {
                        (of_x @ (Factor::Ul | Factor::Uh), of_y @ (Factor::Sl | Factor::Sh)) => {
                            self.b.binary(MulBytes(of_y, of_x), y, x)
                        }
                        (of_x, of_y) => self.b.binary(MulBytes(of_x, of_y), x, y),
                    };
                    let term = self.b.binary(Shl, partial, 8 * (i + j) as u32);
                    self.b.binary(Add, sum, term)
                })
            }
            _ => self.call(Routine::Mul, &[a.0, b.0])[0],
        }
    }

    fn signed_division(&mut self, a: Operand, b: Operand) -> Operands {
        let magnitudes = [a, b].map(|x| self.negated_if_negative(x, x));
        let (results, signs) = (self.call(Routine::DivRem, &magnitudes), self.b.binary(Xor, a, b));
        smallvec![
            self.negated_if_negative(results[0], signs),
            self.negated_if_negative(results[1], a)
        ]
    }

    fn negated_if_negative(&mut self, x: Operand, sign: Operand) -> Operand {
        let (negative, negated) =
            (self.b.compare(Comparison::Lts, sign, 0), self.b.binary(Sub, 0, x));
        self.b.select(negative, negated, x)
    }
}

#[cfg(test)]
mod tests {
    use super::signed_digits;

    #[test]
    fn runs_of_ones_become_one_subtraction() {
        assert_eq!(signed_digits(10, 32), [(1, true), (3, true)]);
        assert_eq!(signed_digits(3, 32), [(0, true), (1, true)]);
        assert_eq!(signed_digits(255, 32), [(8, true), (0, false)]);
        assert_eq!(signed_digits(u32::MAX, 32), [(0, false)]);
        assert_eq!(signed_digits(0x301, 8), [(0, true)]);
    }
}
