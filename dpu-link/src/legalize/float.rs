//! Floating point: bit operations inline, the rest by [`routines`](crate::routines). Those that
//! are not written by hand come from `compiler_builtins`, whose names all of them follow.

use std::ops::RangeInclusive;

use super::{Arithmetic, Int, Legalizer, Refusal};
use crate::ir::BinaryOp::{And, Or, Xor};
use crate::ir::{Comparison, Operand};

/// The outcomes of a comparison, as LLVM's predicates have them.
const EQUAL: u8 = 1;
const GREATER: u8 = 2;
const LESS: u8 = 4;
const UNORDERED: u8 = 8;

/// How the routines' names spell a float of this width.
fn float_mode(bits: u32) -> Result<&'static str, Refusal> {
    match bits {
        32 => Ok("sf"),
        64 => Ok("df"),
        _ => Err(format!("arithmetic on `f{bits}`")),
    }
}

/// The width of the integer that a conversion routine takes for `bits`, and its part of the name.
fn int_mode(bits: u32) -> Result<(u32, &'static str), Refusal> {
    match bits {
        ..=32 => Ok((32, "si")),
        33..=64 => Ok((64, "di")),
        65..=128 => Ok((128, "ti")),
        _ => Err(format!("conversion between floats and {bits}-bit integers")),
    }
}

/// The bits of the smallest normal number, and of infinity.
fn landmarks(bits: u32) -> Result<(u64, u64), Refusal> {
    float_mode(bits)?;
    Ok(match bits {
        32 => (f32::MIN_POSITIVE.to_bits().into(), f32::INFINITY.to_bits().into()),
        _ => (f64::MIN_POSITIVE.to_bits(), f64::INFINITY.to_bits()),
    })
}

/// The bit patterns that compare with the number `constant` with one of `outcomes`.
fn spans_around(constant: u64, outcomes: u8, sign: u64, infinity: u64) -> Vec<RangeInclusive<u64>> {
    let magnitude = constant & !sign;
    let mut spans: Vec<RangeInclusive<u64>> = Vec::new();
    // Among the numbers of one sign, patterns rise with the distance from zero.
    for (base, nearer, farther) in [(0, LESS, GREATER), (sign, GREATER, LESS)] {
        let parts = if constant & sign == base || magnitude == 0 {
            vec![
                (nearer, 0..magnitude),
                (EQUAL, magnitude..magnitude + 1),
                (farther, magnitude + 1..infinity + 1),
            ]
        } else {
            vec![(farther, 0..infinity + 1)]
        };
        for (outcome, part) in parts.into_iter().filter(|(_, part)| !part.is_empty()) {
            let (first, last) = (base + part.start, base + part.end - 1);
            match spans.last_mut() {
                _ if outcomes & outcome == 0 => {}
                Some(span) if span.end() + 1 == first => *span = *span.start()..=last,
                _ => spans.push(first..=last),
            }
        }
    }
    spans
}

impl Legalizer<'_> {
    fn call_for(&mut self, routine: &str, args: &[Int], bits: u32) -> Int {
        self.call_library(routine, args, &[bits]).remove(0)
    }

    /// `add`, `sub`, `mul` or `div`.
    pub fn float_arithmetic(&mut self, name: &str, a: &Int, b: &Int) -> Result<Int, Refusal> {
        if name == "sub" {
            let negated = self.float_negate(b);
            return self.float_arithmetic("add", a, &negated);
        }
        Ok(self.call_for(
            &format!("__{name}{}3", float_mode(a.bits)?),
            &[a.clone(), b.clone()],
            a.bits,
        ))
    }

    /// A function of C's `math.h`, by its name for doubles.
    pub fn float_function(&mut self, name: &str, args: &[Int]) -> Result<Int, Refusal> {
        if (name, args[0].bits) == ("sqrt", 32) {
            return Ok(self.call_for("__f32_sqrt", args, 32));
        }
        let suffix = if float_mode(args[0].bits)? == "sf" { "f" } else { "" };
        Ok(self.call_for(&format!("{name}{suffix}"), args, args[0].bits))
    }

    pub fn float_power(&mut self, base: &Int, exponent: &Int) -> Result<Int, Refusal> {
        let args = [base.clone(), self.resize(exponent, 32, true)];
        Ok(self.call_for(&format!("__powi{}2", float_mode(base.bits)?), &args, base.bits))
    }

    pub fn float_negate(&mut self, x: &Int) -> Int {
        self.bitwise(Xor, x, &Int::sign_bit(x.bits))
    }

    pub fn float_magnitude(&mut self, x: &Int) -> Int {
        self.bitwise(And, x, &Int::ones(x.bits, x.bits - 1))
    }

    pub fn float_copy_sign(&mut self, x: &Int, sign_of: &Int) -> Int {
        let (magnitude, sign) =
            (self.float_magnitude(x), self.bitwise(And, sign_of, &Int::sign_bit(x.bits)));
        self.bitwise(Or, &magnitude, &sign)
    }

    /// Whether the outcome is among `outcomes`, a set of [`EQUAL`] and its kin.
    pub fn float_compare(&mut self, outcomes: u8, a: &Int, b: &Int) -> Result<Operand, Refusal> {
        let (_, infinity) = landmarks(a.bits)?;
        let sign = 1 << (a.bits - 1);
        let number = |x: &Int| x.as_u64().filter(|bits| bits & !sign <= infinity);
        if outcomes & UNORDERED != 0 {
            let opposite = self.float_compare(outcomes ^ 15, a, b)?;
            return Ok(self.b.binary(Xor, opposite, 1));
        }
        if outcomes == EQUAL | GREATER | LESS {
            let (a_is_nan, b_is_nan) = (self.float_class(a, 3)?, self.float_class(b, 3)?);
            let either = self.b.binary(Or, a_is_nan, b_is_nan);
            return Ok(self.b.binary(Xor, either, 1));
        }
        if let Some(constant) = number(b) {
            let spans = spans_around(constant, outcomes, sign, infinity);
            return Ok(self.has_bits_in(a, &spans));
        }
        // The routine's bits are greater (1), less (2), equal (4) and unordered (8).
        let wanted = outcomes >> 1 | (outcomes & EQUAL) << 2;
        let outcome = self.call_for(&format!("__f{}_compare", a.bits), &[a.clone(), b.clone()], 32);
        let found = self.b.binary(And, outcome.low(), u32::from(wanted));
        Ok(self.b.compare(Comparison::Ne, found, 0))
    }

    fn has_bits_in(&mut self, x: &Int, spans: &[RangeInclusive<u64>]) -> Operand {
        let constant = |value| Int::constant(x.bits, value);
        let sign = 1 << (x.bits - 1);
        if spans == [0..=0, sign..=sign] {
            let magnitude = self.float_magnitude(x);
            return self.compare(Comparison::Eq, &magnitude, &constant(0));
        }
        spans.iter().fold(Operand::ZERO, |so_far, span| {
            let inside = if span.start() == span.end() {
                self.compare(Comparison::Eq, x, &constant(*span.start()))
            } else {
                let offset = self.arithmetic(Arithmetic::Sub, x, &constant(*span.start()));
                self.compare(Comparison::Leu, &offset, &constant(span.end() - span.start()))
            };
            self.b.binary(Or, so_far, inside)
        })
    }

    /// `llvm.is.fpclass`: whether `x` is in one of the classes whose bits are set.
    pub fn float_class(&mut self, x: &Int, classes: u32) -> Result<Operand, Refusal> {
        let (normal, infinity) = landmarks(x.bits)?;
        let (quiet, sign) = (infinity + normal / 2, 1 << (x.bits - 1));
        // By magnitude: its last value, and its class when positive and when negative.
        let kinds = [
            (0, 6, 5),
            (normal - 1, 7, 4),
            (infinity - 1, 8, 3),
            (infinity, 9, 2),
            (quiet - 1, 0, 0),
            (sign - 1, 1, 1),
        ];
        let has = |class: u32| classes >> class & 1 == 1;
        let symmetric = kinds.iter().all(|&(_, positive, negative)| has(positive) == has(negative));
        let mut spans: Vec<_> =
            kinds.iter().map(|&(last, positive, _)| (last, has(positive))).collect();
        let x = if symmetric {
            self.float_magnitude(x)
        } else {
            spans.extend(kinds.iter().map(|&(last, _, negative)| (sign + last, has(negative))));
            x.clone()
        };
        // The answer flips at each border between a span that is in and one that is out.
        let mut answer = Operand::Const(spans[0].1.into());
        for border in spans.windows(2).filter(|pair| pair[0].1 != pair[1].1) {
            let past = self.compare(Comparison::Gtu, &x, &Int::constant(x.bits, border[0].0));
            answer = self.b.binary(Xor, answer, past);
        }
        Ok(answer)
    }

    pub fn float_resize(&mut self, x: &Int, bits: u32) -> Result<Int, Refusal> {
        let verb = if bits > x.bits { "extend" } else { "trunc" };
        Ok(self.call_for(
            &format!("__{verb}{}{}2", float_mode(x.bits)?, float_mode(bits)?),
            std::slice::from_ref(x),
            bits,
        ))
    }

    pub fn int_to_float(&mut self, signed: bool, x: &Int, bits: u32) -> Result<Int, Refusal> {
        let (width, mode) = int_mode(x.bits)?;
        let routine =
            format!("__float{}{mode}{}", if signed { "" } else { "un" }, float_mode(bits)?);
        let extended = self.resize(x, width, signed);
        Ok(self.call_for(&routine, &[extended], bits))
    }

    /// Saturates and turns NaN into 0, as Rust's `as` does and as the routines do at their widths.
    pub fn float_to_int(&mut self, signed: bool, x: &Int, bits: u32) -> Result<Int, Refusal> {
        let (width, mode) = int_mode(bits)?;
        if (x.bits, width) == (32, 64) {
            let exact = self.float_resize(x, 64)?;
            return self.float_to_int(signed, &exact, bits);
        }
        let routine =
            format!("__fix{}{}{mode}", if signed { "" } else { "uns" }, float_mode(x.bits)?);
        let mut result = self.call_for(&routine, std::slice::from_ref(x), width);
        if bits < width && signed {
            let max = Int::ones(width, bits - 1);
            let min = self.not(&max);
            result = self.pick(Comparison::Les, &result, &max);
            result = self.pick(Comparison::Ges, &result, &min);
        } else if bits < width {
            result = self.pick(Comparison::Leu, &result, &Int::ones(width, bits));
        }
        Ok(self.resize(&result, bits, false))
    }
}
