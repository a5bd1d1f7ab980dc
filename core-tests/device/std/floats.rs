//! The methods that `std` adds to floats. Those that `core` can compute work; the rest need the C
//! library.

macro_rules! from_core {
    ($float:ident, $(fn $name:ident($($argument:ident: $type:ty),*) $($constness:ident)?;)*) => {$(
        #[rustc_allow_incoherent_impl]
        #[inline]
        pub $($constness)? fn $name(self, $($argument: $type),*) -> Self {
            core::$float::math::$name(self, $($argument),*)
        }
    )*};
}

macro_rules! missing {
    ($(fn $name:ident($($type:ty)?) -> $result:ty;)*) => {$(
        #[rustc_allow_incoherent_impl]
        pub fn $name(self, $(_: $type)?) -> $result {
            crate::needs_std()
        }
    )*};
    ($($name:ident)*) => {
        missing! { $(fn $name() -> Self;)* }
    };
}

macro_rules! computed {
    ($($float:ident)*) => {$(
        impl $float {
            from_core! {
                $float,
                fn floor() const;
                fn ceil() const;
                fn round() const;
                fn round_ties_even() const;
                fn trunc() const;
                fn fract() const;
                fn mul_add(factor: Self, addend: Self) const;
                fn div_euclid(divisor: Self);
                fn rem_euclid(divisor: Self);
                fn powi(exponent: i32);
                fn sqrt();
                fn abs_sub(other: Self);
                fn cbrt();
            }
        }
    )*};
}

macro_rules! transcendental {
    ($($float:ident)*) => {$(
        impl $float {
            missing!(exp exp2 ln log2 log10 asinh acosh atanh sinh cosh tanh gamma);
            missing! {
                fn powf(Self) -> Self;
                fn log(Self) -> Self;
                fn ln_gamma() -> (Self, i32);
            }
        }
    )*};
}

computed!(f32 f64);
transcendental!(f16 f32 f64);

/// The tests take this from the C library, to write exact values.
#[unsafe(no_mangle)]
extern "C" fn ldexp(value: f64, exponent: i32) -> f64 {
    let power_of_two = |exponent: i32| f64::from_bits(((1023 + exponent) as u64) << 52);
    assert!(exponent.abs() < 2044);
    value * power_of_two(exponent / 2) * power_of_two(exponent - exponent / 2)
}
