//! The arguments of a case: edge values, then seeded random ones.

use std::str::FromStr;

use anyhow::{Error, bail};
use bytemuck::{Pod, Zeroable};
use fastrand::Rng;

use crate::Case;

pub(crate) const MAX_ARGUMENTS: usize = 4;

/// One call of a case. The twin of `Record` in `harness/common.rs`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable, dpu_host::Plain)]
pub(crate) struct Record {
    pub arguments: [u128; MAX_ARGUMENTS],
    pub result: [u32; 8],
}

/// The type of a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    Integer { bits: u32, signed: bool },
    F32,
    F64,
    Shift,
}

impl FromStr for Type {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Ok(match name.split_at_checked(1) {
            Some((sign @ ("u" | "i"), bits @ ("8" | "16" | "32" | "64" | "128"))) => {
                Self::Integer { bits: bits.parse()?, signed: sign == "i" }
            }
            Some(("f", "32")) => Self::F32,
            Some(("f", "64")) => Self::F64,
            _ if name == "Shift" => Self::Shift,
            _ => bail!("`{name}` is not an integer of fixed width, a float, or `Shift`"),
        })
    }
}

impl Type {
    fn bits(self) -> u32 {
        match self {
            Self::Integer { bits, .. } => bits,
            Self::F32 | Self::Shift => 32,
            Self::F64 => 64,
        }
    }

    fn mask(self) -> u128 {
        u128::MAX >> (128 - self.bits())
    }

    fn fraction_bits(self) -> u32 {
        if self == Self::F32 { 23 } else { 52 }
    }

    fn float(self, value: f64) -> u128 {
        if self == Self::F32 { (value as f32).to_bits().into() } else { value.to_bits().into() }
    }

    /// The few values that are tried in every combination.
    fn corners(self) -> Vec<u128> {
        let top = 1 << (self.bits() - 1);
        let mut values = match self {
            Self::Shift => vec![0, 1, 7, 8, 15, 16, 31, 32, 33, 63, 64, 65, 96, 127, 128, 256, !0],
            Self::Integer { bits, .. } => {
                let mut values = vec![0, 1, 2, 3, !0, !1, top - 1, top, top + 1, u128::MAX / 3];
                for boundary in [bits / 2, 8, 32].map(|bit| 1u128 << bit) {
                    values.extend([boundary - 1, boundary, boundary / 2, boundary.wrapping_neg()]);
                }
                values
            }
            Self::F32 | Self::F64 => {
                let (normal, infinity) = (1 << self.fraction_bits(), self.float(f64::INFINITY));
                let one = self.float(1.0);
                let magnitudes = [0, 1, normal - 1, normal, one, one + 1, infinity - 1, infinity];
                let mut values: Vec<_> = magnitudes.iter().flat_map(|&m| [m, m | top]).collect();
                values.extend([f64::NAN, 0.5, 3.0].map(|value| self.float(value)));
                values
            }
        };
        values.iter_mut().for_each(|value| *value &= self.mask());
        values.sort_unstable();
        values.dedup();
        values
    }

    /// The many values at which some operation changes its ways.
    fn edges(self, constant: Option<i128>) -> Vec<u128> {
        let around = |value: u128| [value.wrapping_sub(1), value, value.wrapping_add(1)];
        let mut values = self.corners();
        match self {
            Self::Shift => values.extend(0..=130),
            Self::Integer { bits: 8, .. } => values.extend(0..256),
            Self::Integer { bits, signed } => {
                let powers = (0..bits).flat_map(|bit| around(1 << bit));
                values.extend(powers.flat_map(|value| [value, value.wrapping_neg()]));
                // The last multiple in range is where a wrong reciprocal shows.
                let magnitude = constant.map_or(1, i128::unsigned_abs).max(1);
                let last = (self.mask() >> u32::from(signed)) / magnitude * magnitude;
                let multiples = [magnitude, last].into_iter().flat_map(around);
                values.extend(multiples.flat_map(|value| [value, value.wrapping_neg()]));
            }
            Self::F32 | Self::F64 => {
                let limits = [-150, -149, -126, -1, 0, 7, 8, 15, 16, 23, 24, 31, 32, 52, 53, 63];
                for exponent in limits.into_iter().chain([64, 127, 128]) {
                    let power = 2f64.powi(exponent);
                    values.extend([power, -power].iter().flat_map(|&v| around(self.float(v))));
                }
            }
        }
        values
    }

    /// Of any magnitude, and often with long runs of equal bits, which carries and ties need.
    fn random(self, rng: &mut Rng) -> u128 {
        let bits = self.bits();
        let pattern = match rng.u8(..4) {
            0 => (0..3).fold(0, |runs, _| runs ^ u128::MAX << rng.u32(..bits)),
            _ => rng.u128(..),
        };
        match self {
            Self::Shift => rng.u128(..=130),
            _ if rng.u8(..3) == 0 => pattern,
            Self::Integer { .. } => {
                let magnitude = (pattern & self.mask()) >> rng.u32(..bits);
                if rng.u8(..4) == 0 { magnitude.wrapping_neg() } else { magnitude }
            }
            Self::F32 | Self::F64 => {
                let fraction = pattern & ((1 << self.fraction_bits()) - 1);
                let exponent = match rng.u8(..8) {
                    0 => rng.u128(..3) << self.fraction_bits(),
                    1..4 => self.float(2f64.powi(rng.i32(-2..3))),
                    _ => self.float(2f64.powi(rng.i32(-40..70))),
                };
                u128::from(rng.bool()) << (bits - 1) | exponent | fraction
            }
        }
    }

    pub fn show(self, value: u128) -> String {
        match self {
            Self::F32 => format!("{:e} ({value:#x})", f32::from_bits(value as u32)),
            Self::F64 => format!("{:e} ({value:#x})", f64::from_bits(value as u64)),
            Self::Integer { .. } | Self::Shift => format!("{value:#x}"),
        }
    }
}

/// The inputs of a case. They depend on its parameters and not on its name, so that a case that is
/// saved to a file fails there as it did before.
pub(crate) fn records(case: &Case) -> Vec<Record> {
    let types = &case.parameters;
    let mut rng = Rng::with_seed(0);
    let mut rows: Vec<[u128; MAX_ARGUMENTS]> = vec![[0; MAX_ARGUMENTS]];
    let edges: Vec<_> = types.iter().map(|parameter| parameter.edges(case.constant)).collect();

    for (position, parameter) in types.iter().enumerate() {
        let values = if types.len() == 1 { edges[0].clone() } else { parameter.corners() };
        let with = |mut row: [u128; MAX_ARGUMENTS], value| {
            row[position] = value;
            row
        };
        rows = rows.iter().flat_map(|&row| values.iter().map(move |&v| with(row, v))).collect();
        if rows.len() > case.inputs * 5 / 6 {
            rng.shuffle(&mut rows);
            rows.truncate(case.inputs / 2);
        }
    }

    while rows.len() < case.inputs {
        let mut row = [0u128; MAX_ARGUMENTS];
        for (position, parameter) in types.iter().enumerate() {
            row[position] = match rng.u8(..8) {
                0 | 1 => edges[position][rng.usize(..edges[position].len())],
                // Operands that agree in all but one bit, or in all.
                2 if position > 0 && *parameter == types[0] => {
                    row[0] ^ u128::from(rng.bool()) << rng.u32(..parameter.bits())
                }
                _ => parameter.random(&mut rng),
            };
        }
        rows.push(row);
    }

    let record = |mut arguments: [u128; MAX_ARGUMENTS]| {
        arguments.iter_mut().zip(types).for_each(|(value, parameter)| *value &= parameter.mask());
        Record { arguments, result: [0; 8] }
    };
    rows.into_iter().map(record).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn arguments(parameters: &str, constant: Option<i128>) -> Vec<[u128; MAX_ARGUMENTS]> {
        let case = Case::only_in(String::new(), &format!("pub fn case({parameters})")).unwrap();
        records(&Case { inputs: 1000, constant, ..case }).iter().map(|r| r.arguments).collect()
    }

    #[test]
    fn two_operands_meet_at_every_corner() {
        let rows = arguments("a: i128, b: i128", None);
        assert!(rows.contains(&[1 << 127, u128::MAX, 0, 0]));
        assert!(rows.contains(&[u64::MAX.into(), 1, 0, 0]));
    }

    #[test]
    fn a_divisor_brings_its_last_multiple() {
        let last = u128::from(u32::MAX / 1000 * 1000);
        let rows = arguments("a: u32", Some(1000));
        assert!(rows.contains(&[last, 0, 0, 0]) && rows.contains(&[last - 1, 0, 0, 0]));
    }
}
