//! The methods of `f32` and `f64` that `core` lacks.

mod sealed {
    pub trait Sealed {}
    impl Sealed for f32 {}
    impl Sealed for f64 {}
}

/// `libm`, but for what the linker has written by hand.
mod math {
    pub use libm::*;

    #[cfg(target_os = "dpurte")]
    #[allow(unsafe_code)]
    // SAFETY: the linker defines it with these types, and it only computes its result.
    unsafe extern "C" {
        #[link_name = "__f32_sqrt"]
        pub safe fn sqrtf(x: f32) -> f32;
    }
}

/// Declares the trait from a table of `method(parameters) = f32 function, f64 function;`.
macro_rules! float_trait {
    ($($(#[$doc:meta])* $method:ident($($parameter:ident),*) = $single:ident, $double:ident;)*) => {
        /// The mathematics that `std` gives `f32` and `f64`, here from the `libm` crate.
        ///
        /// The DPU has no floating-point unit. Most methods take hundreds to thousands of slots,
        /// and each takes room in IRAM if it is used.
        pub trait Float: Sized + sealed::Sealed {
            $($(#[$doc])* #[must_use] fn $method(self $(, $parameter: Self)*) -> Self;)*
            /// What [`trunc`](Self::trunc) removes.
            #[must_use]
            fn fract(self) -> Self;
            /// This number to a whole power.
            #[must_use]
            fn powi(self, exponent: i32) -> Self;
            /// The logarithm to `base`.
            #[must_use]
            fn log(self, base: Self) -> Self;
            /// The sine and the cosine.
            #[must_use]
            fn sin_cos(self) -> (Self, Self);
            /// The quotient that goes with [`rem_euclid`](Self::rem_euclid).
            #[must_use]
            fn div_euclid(self, divisor: Self) -> Self;
            /// The remainder that is not negative.
            #[must_use]
            fn rem_euclid(self, divisor: Self) -> Self;
        }

        float_impl!(f32, sincosf, $($method($($parameter),*) = $single;)*);
        float_impl!(f64, sincos, $($method($($parameter),*) = $double;)*);
    };
}

macro_rules! float_impl {
    ($ty:ty, $sin_cos:ident, $($method:ident($($parameter:ident),*) = $function:ident;)*) => {
        impl Float for $ty {
            $(#[inline]
            fn $method(self $(, $parameter: Self)*) -> Self {
                math::$function(self $(, $parameter)*)
            })*

            #[inline]
            fn fract(self) -> Self {
                self - Float::trunc(self)
            }

            #[inline]
            fn powi(self, exponent: i32) -> Self {
                let (mut power, mut square, mut bits) = (1.0, self, exponent.unsigned_abs());
                while bits != 0 {
                    if bits & 1 != 0 {
                        power *= square;
                    }
                    bits >>= 1;
                    if bits != 0 {
                        square *= square;
                    }
                }
                if exponent < 0 { 1.0 / power } else { power }
            }

            #[inline]
            fn log(self, base: Self) -> Self {
                Float::ln(self) / Float::ln(base)
            }

            #[inline]
            fn sin_cos(self) -> (Self, Self) {
                libm::$sin_cos(self)
            }

            #[inline]
            fn div_euclid(self, divisor: Self) -> Self {
                let quotient = Float::trunc(self / divisor);
                if self % divisor < 0.0 { quotient - divisor.signum() } else { quotient }
            }

            #[inline]
            fn rem_euclid(self, divisor: Self) -> Self {
                let remainder = self % divisor;
                if remainder < 0.0 { remainder + divisor.abs() } else { remainder }
            }
        }
    };
}

float_trait! {
    /// The largest whole number that is not above this one.
    floor() = floorf, floor;
    /// The smallest whole number that is not below this one.
    ceil() = ceilf, ceil;
    /// The nearest whole number; halves go away from 0.
    round() = roundf, round;
    /// The nearest whole number; halves go to the even one.
    round_ties_even() = roundevenf, roundeven;
    /// The whole part.
    trunc() = truncf, trunc;
    /// The square root.
    sqrt() = sqrtf, sqrt;
    /// The cube root.
    cbrt() = cbrtf, cbrt;
    /// `e` to this power.
    exp() = expf, exp;
    /// 2 to this power.
    exp2() = exp2f, exp2;
    /// `exp() - 1`, accurate near 0.
    exp_m1() = expm1f, expm1;
    /// The natural logarithm.
    ln() = logf, log;
    /// The natural logarithm of `1 + self`, accurate near 0.
    ln_1p() = log1pf, log1p;
    /// The logarithm to base 2.
    log2() = log2f, log2;
    /// The logarithm to base 10.
    log10() = log10f, log10;
    /// The sine, of radians.
    sin() = sinf, sin;
    /// The cosine, of radians.
    cos() = cosf, cos;
    /// The tangent, of radians.
    tan() = tanf, tan;
    /// The arcsine.
    asin() = asinf, asin;
    /// The arccosine.
    acos() = acosf, acos;
    /// The arctangent.
    atan() = atanf, atan;
    /// The hyperbolic sine.
    sinh() = sinhf, sinh;
    /// The hyperbolic cosine.
    cosh() = coshf, cosh;
    /// The hyperbolic tangent.
    tanh() = tanhf, tanh;
    /// The inverse hyperbolic sine.
    asinh() = asinhf, asinh;
    /// The inverse hyperbolic cosine.
    acosh() = acoshf, acosh;
    /// The inverse hyperbolic tangent.
    atanh() = atanhf, atanh;
    /// This number to a power.
    powf(exponent) = powf, pow;
    /// The length of the vector `(self, other)`.
    hypot(other) = hypotf, hypot;
    /// The angle of the point `(x, self)`.
    atan2(x) = atan2f, atan2;
    /// `self * factor + addend`, rounded once.
    mul_add(factor, addend) = fmaf, fma;
}

#[cfg(test)]
mod tests {
    use super::Float;

    /// Compares methods with those of `std`, which differ at most in the last bits.
    macro_rules! compare {
        ($ty:ty: $($method:ident $arguments:tt)*) => {
            for x in [-2.5, -0.7, 0.0, 0.3, 0.5, 1.0, 1.75, 9.0] {
                $(compare!(@one $ty, x, $method $arguments);)*
                assert_eq!(<$ty as Float>::sin_cos(x), (Float::sin(x), Float::cos(x)));
            }
        };
        (@one $ty:ty, $x:ident, $method:ident($($argument:expr),*)) => {
            let ours = <$ty as Float>::$method($x $(, $argument)*);
            let std = <$ty>::$method($x $(, $argument)*);
            let is_close = (ours - std).abs() <= 4.0 * <$ty>::EPSILON * std.abs();
            let is_same = ours == std || ours.is_nan() && std.is_nan();
            assert!(is_close || is_same, "{}({}): {ours}, not {std}", stringify!($method), $x);
        };
    }

    macro_rules! compare_all {
        ($($ty:ty)*) => {$(
            compare!($ty:
                floor() ceil() round() round_ties_even() trunc() fract() sqrt() cbrt() exp() exp2()
                exp_m1() ln() ln_1p() log2() log10() log(3.0) sin() cos() tan() asin() acos() atan()
                sinh() cosh() tanh() asinh() acosh() atanh() powf(1.5) powi(0) powi(5) powi(-6)
                hypot(2.0) atan2(-2.0) mul_add(3.0, 0.25) div_euclid(2.0) div_euclid(-2.0)
                rem_euclid(2.0) rem_euclid(-2.0)
            );
        )*};
    }

    #[test]
    fn methods_agree_with_std() {
        compare_all!(f32 f64);
    }
}
