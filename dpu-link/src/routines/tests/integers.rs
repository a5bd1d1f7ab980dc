use super::{Random, check};

#[test]
fn products() {
    check("__mul32", |r| (r.word(), r.word()), |(a, b)| a.wrapping_mul(b));
    check("__umul32_wide", |r| (r.word(), r.word()), |(a, b)| u64::from(a) * u64::from(b));
    check("__mul64", |r| (r.integer(64), r.integer(64)), |(a, b)| a.wrapping_mul(b));
}

#[test]
fn quotients() {
    check("__udivrem32", |r| (0u32, (r.word(), r.word().max(1))), |(_, (a, b))| (a / b, a % b));
    check("__udivrem64", |r| (r.integer(64), r.integer(64).max(1)), |(a, b)| (a / b, a % b));
}

/// The reciprocal and the shift, as the optimiser computes them.
fn prepared(divisor: u32) -> (u32, u32) {
    let shift = ((divisor - 1) >> u32::from(divisor == 136) | 1).ilog2();
    (if divisor < 256 { (u32::MAX >> (8 - shift)) / divisor } else { 0 }, shift)
}

#[test]
fn quotients_by_a_prepared_divisor() {
    let draw = |r: &mut Random| {
        let divisor = if r.below(8) == 0 { r.word().max(1) } else { 1 + r.below(255) };
        let (dividend, (reciprocal, shift)) = (!r.word(), prepared(divisor));
        [dividend, dividend.rotate_left(16), divisor, reciprocal >> 8, reciprocal, shift]
    };
    check("__udiv32_prepared", draw, |[a, _, b, ..]| a / b);
    check("__udivrem32_prepared", draw, |[a, _, b, ..]| (a / b, a % b));
}

/// The dividend's bytes each add to what the six products leave out, so the largest loses most.
#[test]
fn the_steps_make_up_for_every_reciprocal() {
    for divisor in 1..256 {
        let (reciprocal, shift) = prepared(divisor);
        let [m0, m1, m2, 0] = reciprocal.to_le_bytes().map(u32::from) else { panic!("{divisor}") };
        let sum = 255 * ((m2 << 16) + ((m1 + m2) << 8) + m0 + m1 + m2);
        let least = (f64::from(sum) + 1.0) / f64::from(1 << shift) - 1.0;
        let missing = f64::from(u32::MAX) / f64::from(divisor) - least;
        assert!(missing < f64::from(1 << (10 - shift)), "{divisor}");
        assert!(divisor << (10 - shift) <= 1 << 16, "{divisor}");
    }
}
