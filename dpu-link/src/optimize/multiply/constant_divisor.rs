//! Ways to divide by a constant. The usual one, the upper word of a product with the reciprocal,
//! would take longer here than the division itself.

/// `dividend * factor >> shift` is the quotient, and the product fits in a word.
pub struct Reciprocal {
    pub factor: u32,
    pub shift: u32,
}

impl Reciprocal {
    /// One that serves for dividends up to `largest`.
    pub fn new(divisor: u32, largest: u32) -> Option<Self> {
        let (divisor, largest) = (u64::from(divisor), u64::from(largest));
        (0..32).find_map(|shift| {
            let factor = (1u64 << shift).div_ceil(divisor);
            let is_exact = (factor * divisor - (1 << shift)) * largest < 1 << shift;
            let fits = factor * largest <= u32::MAX.into();
            (is_exact && fits).then_some(Self { factor: factor as u32, shift })
        })
    }
}

/// A quotient that may be a little too small, from the first binary digits of the reciprocal.
#[derive(Clone, Debug)]
pub struct Estimate {
    /// The dividend is shifted right by each of these, and the results are summed.
    pub terms: Vec<u32>,
    /// Where the digits repeat, the sum is shifted right by each of these and added to itself.
    pub repeats: Vec<u32>,
    /// The last shift right.
    pub shift: u32,
    /// The bits of the most that can be missing. So many steps of long division make the quotient exact.
    pub steps: u32,
}

impl Estimate {
    /// All that are worth comparing, for dividends up to `largest` and a divisor that is no power of two.
    pub fn all(divisor: u32, largest: u32) -> Vec<Self> {
        let shift = divisor.ilog2();
        // The reciprocal is scaled to lie between a half and 1, so that no sum overflows.
        let digits = (1u64 << (shift + 32)) / u64::from(divisor);
        let ones: Vec<u32> = (1..32).filter(|place| digits >> (32 - place) & 1 == 1).collect();
        let mut shapes: Vec<_> =
            (0..=ones.len()).map(|count| (ones[..count].to_vec(), Vec::new())).collect();

        let odd_part = divisor >> divisor.trailing_zeros();
        if let Some(period) = (1..32).find(|period| (1 << period) % odd_part == 1) {
            let terms: Vec<_> = ones.iter().copied().take_while(|&place| place <= period).collect();
            let repeats: Vec<_> = (0..5).map(|n| period << n).filter(|&by| by < 32).collect();
            shapes
                .extend((1..=repeats.len()).map(|count| (terms.clone(), repeats[..count].into())));
        }
        let estimate = |(terms, repeats)| {
            let mut estimate = Self { terms, repeats, shift, steps: 0 };
            let missing = estimate.most_missing(divisor, largest).min(largest / divisor);
            estimate.steps = u32::BITS - missing.leading_zeros();
            estimate
        };
        shapes.into_iter().map(estimate).collect()
    }

    /// The sum is at least `ratio * dividend - lost`, as each shift drops less than 1.
    fn most_missing(&self, divisor: u32, largest: u32) -> u32 {
        // Far above the error of these few operations on `f64`.
        const MARGIN: f64 = 1e-4;
        let weight = |&shift: &u32| 0.5f64.powi(shift as i32);
        let (mut ratio, mut lost) = (0.0, 0.0);
        for weight in self.terms.iter().map(weight) {
            (ratio, lost) = (ratio + weight, lost + 1.0 - weight);
        }
        for weight in self.repeats.iter().map(weight) {
            (ratio, lost) = (ratio * (1.0 + weight), lost * (1.0 + weight) + 1.0 - weight);
        }
        let (largest, scale) = (f64::from(largest), weight(&self.shift));
        let least = (ratio * largest - lost) * scale - (1.0 - scale);
        (largest / f64::from(divisor) - least + MARGIN) as u32
    }

    /// Its instructions, given those of a product with the divisor.
    pub fn cost(&self, product_cost: usize) -> usize {
        let estimating = match self.terms.len() {
            0 => 0,
            terms => terms + self.repeats.len() + product_cost + 2,
        };
        estimating + if self.steps == 1 { 2 } else { self.steps as usize + 2 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn divisors() -> impl Iterator<Item = u32> {
        let scattered = (1..200u32).map(|i| i.wrapping_mul(0x9e37_79b9) >> (i % 24));
        (3..300).chain(scattered).chain([u32::MAX]).filter(|divisor| !divisor.is_power_of_two())
    }

    /// Errors are largest at the top of the range, on a multiple and where all dropped bits are set.
    fn dividends(divisor: u32, largest: u32) -> impl Iterator<Item = u32> {
        let near_top = (0..32).map(move |bit| largest & !(1 << bit)).chain([largest, 0]);
        near_top.flat_map(move |n| [n, n - n % divisor, (n - n % divisor).saturating_sub(1)])
    }

    #[test]
    fn an_estimate_misses_no_more_than_its_steps_make_up() {
        for (divisor, largest) in itertools::iproduct!(divisors(), [0xffff, 1 << 31, u32::MAX]) {
            for estimate in Estimate::all(divisor, largest) {
                assert!(u64::from(divisor) << estimate.steps < 1 << 33);
                for n in dividends(divisor, largest) {
                    let sum: u32 = estimate.terms.iter().map(|by| n >> by).sum();
                    let sum = estimate.repeats.iter().fold(sum, |sum, by| sum + (sum >> by));
                    let missing = n / divisor - (sum >> estimate.shift);
                    assert!(u64::from(missing) < 1 << estimate.steps, "{n}/{divisor} {estimate:?}");
                }
            }
        }
    }

    #[test]
    fn a_reciprocal_is_exact() {
        assert!(Reciprocal::new(10, 0xffff).is_some() && Reciprocal::new(10, u32::MAX).is_none());
        for (divisor, largest) in itertools::iproduct!(divisors(), [0xff, 0x8000, 0xffff]) {
            let Some(Reciprocal { factor, shift }) = Reciprocal::new(divisor, largest) else {
                continue;
            };
            dividends(divisor, largest)
                .for_each(|n| assert_eq!((n * factor) >> shift, n / divisor));
        }
    }
}
