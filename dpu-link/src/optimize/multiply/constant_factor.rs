//! Products with a constant, as few instructions that each shift and add or subtract.

use crate::ir::BinaryOp::{Add, Shl, Sub};
use crate::ir::{Builder, Operand};

/// A number shifted left so far, and whether it is added or taken away.
type Term = (u32, bool);

/// A constant as a product of sums of powers of two.
#[derive(Debug, PartialEq)]
pub struct Chain(Vec<Vec<Term>>);

/// The terms that make `factor` in `width` bits with the fewest instructions.
fn signed_digits(factor: u32, width: u32) -> Vec<Term> {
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
    std::cmp::min_by_key(spelled(false), spelled(true), |digits| sum_cost(digits))
}

/// The number itself, as the first term, is free.
fn sum_cost(terms: &[Term]) -> usize {
    terms.len() - usize::from(terms.first() == Some(&(0, true)))
}

impl Chain {
    /// A short way to the lowest `width` bits of a product with `factor`.
    pub fn new(factor: u32, width: u32) -> Self {
        Self::search(factor as i32, width, 3)
    }

    /// Tries to split off up to `depth` factors of the form 1 ± 2^n, which take one instruction each.
    fn search(factor: i32, width: u32, depth: u32) -> Self {
        let mut best = Self(vec![signed_digits(factor as u32, width)]);
        for (place, adds) in itertools::iproduct!(2..31, [true, false]).chain([(1, true)]) {
            let part = if adds { 1 + (1 << place) } else { 1 - (1 << place) };
            if depth > 0 && best.cost() > 2 && factor % part == 0 {
                let mut chain = Self::search(factor / part, width, depth - 1);
                chain.0.push(vec![(0, true), (place, adds)]);
                best = std::cmp::min_by_key(best, chain, Self::cost);
            }
        }
        best
    }

    pub fn cost(&self) -> usize {
        self.0.iter().map(|terms| sum_cost(terms)).sum()
    }

    pub fn emit(&self, b: &mut Builder, x: Operand) -> Operand {
        self.0.iter().fold(x, |x, terms| {
            terms.iter().fold(Operand::ZERO, |sum, &(place, adds)| {
                let term = b.binary(Shl, x, place);
                b.binary(if adds { Add } else { Sub }, sum, term)
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::low_mask;

    #[test]
    fn runs_of_ones_and_factors_shorten_a_chain() {
        for (factor, cost) in [(3, 1), (10, 2), (255, 2), (45, 2), (0x0101_0101, 2), (u32::MAX, 1)]
        {
            assert_eq!(Chain::new(factor, 32).cost(), cost, "{factor}");
        }
        assert_eq!(Chain::new(0x301, 8).cost(), 0);
    }

    #[test]
    fn a_chain_makes_its_factor() {
        let scattered = (0..2000u32).map(|i| i.wrapping_mul(0x9e37_79b9));
        for factor in (-1000..1000).map(|i| i as u32).chain(scattered).chain([1 << 31]) {
            for width in [8, 20, 32] {
                let product = Chain::new(factor, width).emit(&mut Builder::new(1), 1.into());
                assert_eq!((product.as_const().unwrap() ^ factor) & low_mask(width), 0, "{factor}");
            }
        }
    }
}
