use std::cmp::Ordering;

use super::{Random, check};

#[derive(Clone, Copy)]
struct Format {
    fraction_bits: u32,
    bias: i32,
}

const SINGLE: Format = Format { fraction_bits: 23, bias: 127 };
const DOUBLE: Format = Format { fraction_bits: 52, bias: 1023 };

impl Format {
    /// A number whose biased exponent is at or around `exponent`.
    fn near(self, r: &mut Random, exponent: i32) -> u64 {
        let reach = [0, 2, self.fraction_bits + 12][r.below(3) as usize];
        let exponent = exponent + r.below(2 * reach + 1) as i32 - reach as i32;
        let sign = r.below(2) as i32 * (2 * self.bias + 2);
        let top = (sign + exponent.clamp(0, 2 * self.bias + 1)) as u64;
        top << self.fraction_bits | r.pattern(self.fraction_bits)
    }

    fn any(self, r: &mut Random) -> u64 {
        let (bias, anywhere) = (self.bias, r.below(2 * self.bias as u32) as i32);
        // With the ends of the integers' ranges, and of `f32`'s.
        let landmarks = [
            0,
            2 * bias + 1,
            bias,
            bias + 31,
            bias + 63,
            bias + 127,
            bias - 127,
            anywhere,
            anywhere,
        ];
        let landmark = landmarks[r.below(landmarks.len() as u32) as usize];
        self.near(r, landmark)
    }

    /// Two numbers that often nearly cancel, or whose product or quotient is at an end of the range.
    fn pair(self, r: &mut Random) -> (u64, u64) {
        let (a, bias) = (self.any(r), self.bias);
        let exponent = (a >> self.fraction_bits) as i32 & (2 * bias + 1);
        let sign = 1 << (self.fraction_bits + (2 * bias as u32 + 2).ilog2());
        let b = match r.below(10) {
            0 => a ^ r.integer(self.fraction_bits) ^ (sign * u64::from(r.below(2))),
            1..4 => self.near(r, exponent),
            4 => self.near(r, bias - exponent),
            5 => self.near(r, 3 * bias - exponent),
            6 => self.near(r, exponent + bias),
            7 => self.near(r, exponent - bias),
            _ => self.any(r),
        };
        if r.below(2) == 0 { (a, b) } else { (b, a) }
    }
}

fn single(r: &mut Random) -> f32 {
    f32::from_bits(SINGLE.any(r) as u32)
}

fn double(r: &mut Random) -> f64 {
    f64::from_bits(DOUBLE.any(r))
}

fn singles(r: &mut Random) -> (f32, f32) {
    let (a, b) = SINGLE.pair(r);
    (f32::from_bits(a as u32), f32::from_bits(b as u32))
}

fn doubles(r: &mut Random) -> (f64, f64) {
    let (a, b) = DOUBLE.pair(r);
    (f64::from_bits(a), f64::from_bits(b))
}

fn outcome(order: Option<Ordering>) -> u32 {
    match order {
        Some(Ordering::Greater) => 1,
        Some(Ordering::Less) => 2,
        Some(Ordering::Equal) => 4,
        None => 8,
    }
}

#[test]
fn single_arithmetic() {
    check("__addsf3", singles, |(a, b)| a + b);
    check("__mulsf3", singles, |(a, b)| a * b);
    check("__divsf3", singles, |(a, b)| a / b);
    check("__f32_sqrt", single, f32::sqrt);
    check("__f32_compare", singles, |(a, b)| outcome(a.partial_cmp(&b)));
}

#[test]
fn double_arithmetic() {
    check("__adddf3", doubles, |(a, b)| a + b);
    check("__muldf3", doubles, |(a, b)| a * b);
    check("__divdf3", doubles, |(a, b)| a / b);
    check("__f64_compare", doubles, |(a, b)| outcome(a.partial_cmp(&b)));
}

/// Random operands hardly ever give a result within a hair of a representable number or of a tie.
#[test]
fn double_results_that_are_nearly_exact() {
    let quotient_and_divisor = |r: &mut Random| {
        let (a, b) = doubles(r);
        (a / b, b)
    };
    check("__muldf3", quotient_and_divisor, |(a, b)| a * b);
    let product_and_factor = |r: &mut Random| {
        let (a, b) = doubles(r);
        (a * b, b)
    };
    check("__divdf3", product_and_factor, |(a, b)| a / b);
}

#[test]
fn conversions_between_floats() {
    check("__extendsfdf2", single, f64::from);
    check("__truncdfsf2", double, |x| x as f32);
}

#[test]
fn conversions_from_integers() {
    check("__floatunsisf", Random::word, |x| x as f32);
    check("__floatunsidf", Random::word, f64::from);
    check("__floatsisf", |r| r.signed(32) as i32, |x| x as f32);
    check("__floatsidf", |r| r.signed(32) as i32, f64::from);
    check("__floatundisf", |r| r.integer(64), |x| x as f32);
    check("__floatundidf", |r| r.integer(64), |x| x as f64);
    check("__floatdisf", |r| r.signed(64), |x| x as f32);
    check("__floatdidf", |r| r.signed(64), |x| x as f64);
}

#[test]
fn conversions_to_integers() {
    check("__fixunssfsi", single, |x| x as u32);
    check("__fixsfsi", single, |x| x as i32);
    check("__fixunsdfsi", double, |x| x as u32);
    check("__fixdfsi", double, |x| x as i32);
    check("__fixunsdfdi", double, |x| x as u64);
    check("__fixdfdi", double, |x| x as i64);
}
