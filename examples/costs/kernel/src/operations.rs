//! The operations that are measured. The kernels compile them for the DPU, and the host program runs
//! them to check the results.

#[cfg(target_os = "dpurte")]
use dpu_rt::Float;

use super::Element;

/// The elements that share one `k`.
pub const BLOCK: usize = 256;
/// How many blocks an operation is measured on. MRAM holds a `k` for each, and then the elements.
pub const BLOCKS: usize = 32;

/// How the random values of `x` and of `k` are drawn.
#[derive(Clone, Copy, PartialEq)]
pub enum Operands {
    /// From all the type's values.
    Full,
    /// Both below 2 to this power.
    Below(u32),
    /// `x` from all values, and `k` from those of so many bits, but for 0 and -1.
    Divisor(u32),
    /// Normal floats of either sign, with exponents within ±8.
    Normal,
}

/// Is shown each operation in turn.
pub trait Visitor {
    /// `for x in block.iter_mut() { *x = operation(*x, k) }`
    fn map<T: Element>(&mut self, name: &str, operands: Operands, operation: impl Fn(T, T) -> T);
}

pub fn words(visitor: &mut impl Visitor) {
    use Operands::*;
    visitor.map("x + k", Full, u32::wrapping_add);
    for operands in [Full, Below(16), Below(8)] {
        visitor.map("x * k", operands, u32::wrapping_mul);
    }
    visitor.map("x * k", Full, u16::wrapping_mul);
    visitor.map("x * k", Full, u8::wrapping_mul);
    visitor.map("x * 1000", Full, |x: u32, _| x.wrapping_mul(1000));
    visitor.map("x * 0x9e3779b9", Full, |x: u32, _| x.wrapping_mul(0x9e37_79b9));
    for bits in [8, 16] {
        visitor.map("x / k", Divisor(bits), |x: u32, k| x / k);
    }
    visitor.map("x / k", Divisor(8), |x: i32, k| x / k);
    visitor.map("x % k", Divisor(8), |x: u32, k| x % k);
    visitor.map("x / 16", Full, |x: u32, _| x / 16);
    visitor.map("x / 10", Full, |x: u32, _| x / 10);
    visitor.map("x / 10", Full, |x: i32, _| x / 10);
    visitor.map("x / 10", Full, |x: u8, _| x / 10);
    visitor.map("x % 1000", Full, |x: u32, _| x % 1000);
}

pub fn doublewords(visitor: &mut impl Visitor) {
    use Operands::*;
    visitor.map("x + k", Full, u64::wrapping_add);
    visitor.map("x << k", Below(6), |x: u64, k| x.wrapping_shl(k as u32));
    visitor.map("x.min(k)", Full, u64::min);
    for operands in [Full, Below(32)] {
        visitor.map("x * k", operands, u64::wrapping_mul);
    }
    for bits in [8, 30, 40] {
        visitor.map("x / k", Divisor(bits), |x: u64, k| x / k);
    }
}

macro_rules! float_operations {
    ($visitor:ident, $float:ty) => {
        $visitor.map("x + k", Operands::Normal, |x: $float, k| x + k);
        $visitor.map("x * k", Operands::Normal, |x: $float, k| x * k);
        $visitor.map("x / k", Operands::Normal, |x: $float, k| x / k);
        $visitor.map(
            "if x < k { x } else { k }",
            Operands::Normal,
            |x: $float, k| {
                if x < k { x } else { k }
            },
        );
        $visitor.map("x as i32 as _", Operands::Normal, |x: $float, _| x as i32 as $float);
        $visitor.map("x.abs().sqrt()", Operands::Normal, |x: $float, _| x.abs().sqrt());
    };
}

pub fn floats(visitor: &mut impl Visitor) {
    float_operations!(visitor, f32);
    float_operations!(visitor, f64);
}
