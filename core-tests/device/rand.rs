//! Stands in for the little of the `rand` crate that the tests use.

use std::ops::Range;

/// SplitMix64.
#[derive(Default)]
pub struct Generator(u64);

pub trait Rng {
    fn next(&mut self) -> u64;

    fn random<T: Integer>(&mut self) -> T {
        T::truncate(self.next())
    }
}

impl Rng for Generator {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }
}

pub trait Integer: Copy {
    fn truncate(bits: u64) -> Self;
}

macro_rules! integers {
    ($($integer:ty)*) => {$(
        impl Integer for $integer {
            fn truncate(bits: u64) -> Self {
                bits as Self
            }
        }
    )*};
}

integers!(u16 i32 u32 u64);

pub mod seq {
    pub trait IndexedRandom<T> {
        fn choose(&self, generator: &mut impl super::Rng) -> Option<&T>;
    }

    impl<T> IndexedRandom<T> for [T] {
        fn choose(&self, generator: &mut impl super::Rng) -> Option<&T> {
            self.get((generator.next() as usize).checked_rem(self.len())?)
        }
    }
}

pub mod distr {
    use super::{Integer, Range, Rng};

    pub trait Distribution<T> {
        fn sample(&self, generator: &mut impl Rng) -> T;
    }

    pub struct Uniform<T>(Range<T>);

    impl<T: PartialOrd> Uniform<T> {
        pub fn new(start: T, end: T) -> Option<Self> {
            (start < end).then_some(Self(start..end))
        }
    }

    impl<T: Integer + Into<u64>> Distribution<T> for Uniform<T> {
        fn sample(&self, generator: &mut impl Rng) -> T {
            let (start, end) = (self.0.start.into(), self.0.end.into());
            T::truncate(start + generator.next() % (end - start))
        }
    }
}
