//! Floating point: bit operations inline, the rest by the routines of `compiler_builtins`.

use super::{Int, Legalizer, Refusal};
use crate::ir::BinaryOp::{And, Or, Xor};
use crate::ir::{Comparison, Operand};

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

impl Legalizer<'_> {
    fn call_for(&mut self, routine: &str, args: &[Int], bits: u32) -> Int {
        self.call_library(routine, args, &[bits]).remove(0)
    }

    /// `add`, `sub`, `mul` or `div`.
    pub fn float_arithmetic(&mut self, name: &str, a: &Int, b: &Int) -> Result<Int, Refusal> {
        Ok(self.call_for(
            &format!("__{name}{}3", float_mode(a.bits)?),
            &[a.clone(), b.clone()],
            a.bits,
        ))
    }

    /// A function of C's `math.h`, by its name for doubles.
    pub fn float_function(&mut self, name: &str, args: &[Int]) -> Result<Int, Refusal> {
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

    /// Whether the outcome is among `outcomes`: equal (1), greater (2), less (4), unordered (8).
    pub fn float_compare(&mut self, outcomes: u8, a: &Int, b: &Int) -> Result<Operand, Refusal> {
        if outcomes & 8 != 0 {
            let opposite = self.float_compare(outcomes ^ 15, a, b)?;
            return Ok(self.b.binary(Xor, opposite, 1));
        }
        // For unordered numbers, `__le` returns 1 and `__ge` returns -1.
        let (routine, comparison) = match outcomes {
            1 => ("le", Comparison::Eq),
            2 => ("ge", Comparison::Gts),
            3 => ("ge", Comparison::Ges),
            4 => ("le", Comparison::Lts),
            5 => ("le", Comparison::Les),
            6 => {
                let (ordered, equal) = (self.float_compare(7, a, b)?, self.float_compare(1, a, b)?);
                return Ok(self.b.binary(Xor, ordered, equal));
            }
            7 => {
                let (a_is_nan, b_is_nan) = (self.float_class(a, 3)?, self.float_class(b, 3)?);
                let either = self.b.binary(Or, a_is_nan, b_is_nan);
                return Ok(self.b.binary(Xor, either, 1));
            }
            _ => return Ok(Operand::ZERO),
        };
        let order = self.call_for(
            &format!("__{routine}{}2", float_mode(a.bits)?),
            &[a.clone(), b.clone()],
            32,
        );
        Ok(self.b.compare(comparison, order.low(), 0))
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
