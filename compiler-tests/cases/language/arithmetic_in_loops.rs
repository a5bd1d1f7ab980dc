//! In a loop, products are expanded inline and a divisor that stays the same is prepared once.

/// Numbers of every magnitude, a third of them of full width.
fn numbers(seed: u32) -> [u32; 24] {
    let words = Noise(seed).words::<24>();
    core::hint::black_box(words.map(|word| word >> (word % 48).saturating_sub(16)))
}

pub fn times_the_same(seed: u32, k: u32) -> u32 {
    numbers(seed).iter().fold(0, |hash, x| mix(hash, x.wrapping_mul(k)))
}

pub fn times_each_other(first: u32, second: u32) -> u32 {
    let (a, b) = (numbers(first), numbers(second));
    a.iter().zip(&b).fold(0, |hash, (a, b)| mix(hash, a.wrapping_mul(*b)))
}

pub fn power(base: u32, exponent: u8) -> u32 {
    base.wrapping_pow(exponent.into())
}

pub fn wide_times_narrow(seed: u32, half: u16, byte: u8) -> u64 {
    numbers(seed)
        .iter()
        .map(|&x| u64::from(x))
        .fold(0, |hash, x| mix64(hash as u32, x * u64::from(half)) as u64 + x * u64::from(byte))
}

pub fn three_signed_bytes(seed: u32, k: i8) -> u32 {
    numbers(seed)
        .iter()
        .fold(0, |hash, &x| mix(hash, ((x as i32 >> 8).wrapping_mul(k.into())) as u32))
}

pub fn by_every_byte(seed: u32) -> u32 {
    let numbers = numbers(seed);
    let quotients = |hash, k| numbers[..3].iter().fold(hash, |hash, x| mix(hash, !x / k));
    (1..=260).step_by(1 + seed as usize % 4).fold(0, quotients)
}

pub fn by_the_same_or_zero(seed: u32, k: u32) -> u32 {
    numbers(seed).iter().fold(0, |hash, x| mix(hash, x.checked_div(k).unwrap_or(7)))
}

pub fn both_results(seed: u32, k: u8) -> u32 {
    let k = u32::from(k) + 1;
    numbers(seed).iter().fold(0, |hash, x| mix(mix(hash, x / k), x % k))
}

pub fn signed_by_the_same(seed: u32, k: i16, shift: u8) -> u32 {
    let k = i32::from(k >> (shift % 12)) | 1;
    let hash = |hash, x: i32| mix(mix(hash, x.wrapping_div(k) as u32), x.wrapping_rem(k) as u32);
    numbers(seed).iter().map(|&x| x as i32).fold(0, hash)
}

pub fn by_constants(seed: u32) -> u32 {
    numbers(seed).iter().fold(0, |hash, &x| {
        let signed = (x as i32 / 100) as u32 ^ (x as i32 % -1000) as u32;
        mix(mix(mix(hash, x / 100), x % 1000), signed ^ (x / 641) ^ (x % 86_400))
    })
}
