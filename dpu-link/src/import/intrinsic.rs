//! LLVM's intrinsic functions.

use super::{Importer, Scalars};
use crate::ir::{BinaryOp, Comparison};
use crate::legalize::{Arithmetic, Int, Legalizer, Refusal, Transfer};
use crate::llvm::Instruction;

/// Hints to the optimiser, which has finished.
const HINTS: &[&str] = &[
    "assume",
    "donothing",
    "experimental.noalias.scope.decl",
    "invariant.end",
    "lifetime.end",
    "lifetime.start",
    "prefetch",
    "sideeffect",
];

/// The name without the types at its end, such as `.i32`, `.p0` and `.v4f32`.
fn base_name(mut name: &str) -> &str {
    while let Some((rest, last)) = name.rsplit_once('.')
        && last.as_bytes().get(1).is_some_and(u8::is_ascii_digit)
    {
        name = rest;
    }
    name
}

/// Reads the likes of `uadd` and `smul`: the operation, and whether it is signed.
fn signed_arithmetic(name: &str) -> Option<(Arithmetic, bool)> {
    let (sign, op) = name.split_at_checked(1)?;
    let ops = [("add", Arithmetic::Add), ("sub", Arithmetic::Sub), ("mul", Arithmetic::Mul)];
    Some((ops.into_iter().find(|(known, _)| *known == op)?.1, sign == "s"))
}

impl<'m> Importer<'m, '_> {
    pub(super) fn intrinsic(
        &mut self,
        call: Instruction<'m>,
        full_name: &str,
    ) -> Result<Scalars, Refusal> {
        let (name, arguments) = (base_name(full_name), call.arguments());
        if HINTS.contains(&name) {
            return Ok(Vec::new());
        }
        if let Some((op, signed)) = name.strip_suffix(".with.overflow").and_then(signed_arithmetic)
        {
            let (a, b) = (self.scalars(arguments[0])?, self.scalars(arguments[1])?);
            let lanes = a.iter().zip(&b).map(|(a, b)| self.legal.overflowing(op, signed, a, b));
            let (results, flags): (Vec<_>, Vec<_>) = lanes.unzip();
            return Ok(results.into_iter().chain(flags.into_iter().map(Int::flag)).collect());
        }
        if let Some(op) = name.strip_prefix("vector.reduce.") {
            let lanes = self.all_scalars(&arguments)?;
            let combine =
                |so_far: Int, lane: &Int| reduction_step(&mut self.legal, op, &so_far, lane);
            return Ok(vec![lanes[1..].iter().try_fold(lanes[0].clone(), combine)?]);
        }
        match name {
            "memcpy" | "memcpy.inline" | "memmove" | "memset" | "memset.inline" => {
                let to = (self.word(arguments[0])?, call.argument_alignment(0));
                let (from, len) = (self.word(arguments[1])?, self.word(arguments[2])?);
                match name {
                    "memset" | "memset.inline" => self.legal.fill(to, from, len),
                    "memmove" => self.legal.transfer(
                        Transfer::Move,
                        to,
                        (from, call.argument_alignment(1)),
                        len,
                    ),
                    _ => self.legal.transfer(
                        Transfer::Copy,
                        to,
                        (from, call.argument_alignment(1)),
                        len,
                    ),
                }
                Ok(Vec::new())
            }
            "stacksave" | "stackrestore" => Err("dynamic stack allocation".into()),
            "invariant.start" => Ok(vec![Int::word(0)]),
            _ if call.arguments().is_empty()
                || super::types::widths(call.value().ty())?.is_empty() =>
            {
                Err(unknown(name))
            }
            _ => self.lanewise(call.value(), &arguments, |legal, args, bits| {
                scalar_intrinsic(legal, name, args, bits)
            }),
        }
    }
}

fn unknown(name: &str) -> Refusal {
    format!("a call of the intrinsic `llvm.{name}`")
}

fn reduction_step(legal: &mut Legalizer<'_>, op: &str, a: &Int, b: &Int) -> Result<Int, Refusal> {
    match op {
        "add" => Ok(legal.arithmetic(Arithmetic::Add, a, b)),
        "mul" => Ok(legal.arithmetic(Arithmetic::Mul, a, b)),
        "and" => Ok(legal.bitwise(BinaryOp::And, a, b)),
        "or" => Ok(legal.bitwise(BinaryOp::Or, a, b)),
        "xor" => Ok(legal.bitwise(BinaryOp::Xor, a, b)),
        "fadd" | "fmul" => legal.float_arithmetic(&op[1..], a, b),
        _ => scalar_intrinsic(legal, op, &[a.clone(), b.clone()], a.bits),
    }
}

fn scalar_intrinsic(
    legal: &mut Legalizer<'_>,
    name: &str,
    args: &[Int],
    bits: u32,
) -> Result<Int, Refusal> {
    if let (Some((op, signed)), [a, b]) =
        (name.strip_suffix(".sat").and_then(signed_arithmetic), args)
    {
        return Ok(legal.saturating(op, signed, a, b));
    }
    Ok(match (name, args) {
        (
            "expect" | "canonicalize" | "launder.invariant.group" | "strip.invariant.group",
            [x, ..],
        ) => x.clone(),
        ("ptrmask", [pointer, mask]) => legal.bitwise(BinaryOp::And, pointer, mask),
        ("abs", [x, _]) => legal.absolute(x),
        ("smax", [a, b]) => legal.pick(Comparison::Ges, a, b),
        ("smin", [a, b]) => legal.pick(Comparison::Les, a, b),
        ("umax", [a, b]) => legal.pick(Comparison::Geu, a, b),
        ("umin", [a, b]) => legal.pick(Comparison::Leu, a, b),
        ("scmp" | "ucmp", [a, b]) => legal.ordering(name == "scmp", a, b, bits),
        ("clmul", [a, b]) => legal.carryless_multiply(a, b),
        ("ctpop", [x]) => legal.count_ones(x),
        ("ctlz", [x, _]) => legal.leading_zeros(x),
        ("cttz", [x, _]) => legal.trailing_zeros(x),
        ("bswap", [x]) => legal.swap_bytes(x),
        ("bitreverse", [x]) => legal.reverse_bits(x),
        ("fshl" | "fshr", [high, low, count]) => {
            legal.funnel_shift(name == "fshl", high, low, count)
        }

        ("fabs", [x]) => legal.float_magnitude(x),
        ("copysign", [x, sign]) => legal.float_copy_sign(x, sign),
        ("is.fpclass", [x, classes]) => {
            Int::flag(legal.float_class(x, classes.low().as_const().unwrap_or(0))?)
        }
        ("fptosi.sat" | "fptoui.sat", [x]) => legal.float_to_int(name == "fptosi.sat", x, bits)?,
        ("powi", [base, exponent]) => legal.float_power(base, exponent)?,
        ("fmuladd", [a, b, c]) => {
            let product = legal.float_arithmetic("mul", a, b)?;
            legal.float_arithmetic("add", &product, c)?
        }
        ("minnum" | "minimumnum" | "fmin", _) => legal.float_function("fmin", args)?,
        ("maxnum" | "maximumnum" | "fmax", _) => legal.float_function("fmax", args)?,
        ("minimum" | "maximum", _) => legal.float_function(&format!("f{name}"), args)?,
        ("nearbyint", _) => legal.float_function("rint", args)?,
        ("ceil" | "floor" | "fma" | "rint" | "round" | "roundeven" | "sqrt" | "trunc", _) => {
            legal.float_function(name, args)?
        }
        _ => return Err(unknown(name)),
    })
}
