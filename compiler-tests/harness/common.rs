// Both sides: how a case gets its arguments and gives its result.

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Record {
    arguments: [u128; 4],
    result: [u32; 8],
}

/// A `u32` that takes every value up to 130.
pub type Shift = u32;

pub trait Argument {
    fn from_bits(bits: u128) -> Self;
}

pub trait Outcome {
    const WORDS: usize;
    fn store(self, words: &mut [u32]);
}

macro_rules! integers {
    ($($type:ty => $words:literal),*) => {$(
        impl Argument for $type {
            #[inline(always)]
            fn from_bits(bits: u128) -> Self {
                bits as Self
            }
        }

        impl Outcome for $type {
            const WORDS: usize = $words;

            /// Extends to a whole word, so that stray bits above a narrow value show.
            #[inline(always)]
            fn store(self, words: &mut [u32]) {
                words[0] = self as u32;
                if $words > 1 {
                    words[1] = (self as u64 >> 32) as u32;
                }
                if $words > 2 {
                    words[2] = (self as u128 >> 64) as u32;
                    words[3] = (self as u128 >> 96) as u32;
                }
            }
        }
    )*};
}
integers!(u8 => 1, i8 => 1, u16 => 1, i16 => 1, u32 => 1, i32 => 1);
integers!(u64 => 2, i64 => 2, u128 => 4, i128 => 4);

macro_rules! floats {
    ($($type:ty => $bits:ty),*) => {$(
        impl Argument for $type {
            #[inline(always)]
            fn from_bits(bits: u128) -> Self {
                <$type>::from_bits(bits as $bits)
            }
        }

        impl Outcome for $type {
            const WORDS: usize = <$bits>::WORDS;

            /// Rust leaves the sign and payload of a NaN open.
            #[inline(always)]
            fn store(self, words: &mut [u32]) {
                let bits = self.to_bits();
                let is_nan = bits << 1 > <$type>::INFINITY.to_bits() << 1;
                (if is_nan { <$bits>::MAX } else { bits }).store(words)
            }
        }
    )*};
}
floats!(f32 => u32, f64 => u64);

impl Outcome for bool {
    const WORDS: usize = 1;

    #[inline(always)]
    fn store(self, words: &mut [u32]) {
        words[0] = self as u32;
    }
}

impl<T: Outcome> Outcome for Option<T> {
    const WORDS: usize = 1 + T::WORDS;

    #[inline(always)]
    fn store(self, words: &mut [u32]) {
        words[0] = self.is_some() as u32;
        if let Some(value) = self {
            value.store(&mut words[1..]);
        }
    }
}

impl<A: Outcome, B: Outcome> Outcome for (A, B) {
    const WORDS: usize = A::WORDS + B::WORDS;

    #[inline(always)]
    fn store(self, words: &mut [u32]) {
        self.0.store(words);
        self.1.store(&mut words[A::WORDS..]);
    }
}

impl<A: Outcome, B: Outcome, C: Outcome> Outcome for (A, B, C) {
    const WORDS: usize = A::WORDS + B::WORDS + C::WORDS;

    #[inline(always)]
    fn store(self, words: &mut [u32]) {
        ((self.0, self.1), self.2).store(words)
    }
}

/// Makes a condition decide a jump, where LLVM would rather compute a value.
#[inline(always)]
pub fn branch(condition: bool) -> u32 {
    #[inline(never)]
    fn taken() -> u32 {
        // SAFETY: the pointer comes from a reference.
        unsafe { core::ptr::read_volatile(&1) }
    }
    if condition { taken() } else { 0 }
}

/// A hash in which every value and its position count.
#[inline(always)]
pub fn mix(hash: u32, value: u32) -> u32 {
    (hash.rotate_left(5) ^ value).wrapping_add(hash)
}

#[inline(always)]
pub fn mix64(hash: u32, value: u64) -> u32 {
    mix(mix(hash, value as u32), (value >> 32) as u32)
}

#[inline(never)]
pub fn digest(bytes: &[u8]) -> u32 {
    bytes.iter().fold(bytes.len() as u32, |hash, &byte| mix(hash, byte as u32))
}

/// Pseudo-random values that depend on a case's argument.
pub struct Noise(pub u32);

impl Noise {
    #[inline(never)]
    pub fn next(&mut self) -> u32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9);
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 17;
        self.0 ^= self.0 << 5;
        self.0
    }

    pub fn bytes<const N: usize>(&mut self) -> [u8; N] {
        core::array::from_fn(|_| self.next() as u8)
    }

    pub fn words<const N: usize>(&mut self) -> [u32; N] {
        core::array::from_fn(|_| self.next())
    }
}
