//! The prelude's float methods give the bits that `libm` gives on the host.

use dpu_rt::Float;

use crate::{
    device::{Device, args},
    inputs::Random,
    page,
    suite::Suite,
};

/// Declares the `f32` and `f64` cases by a list of `method(parameters) = f32 oracle, f64 oracle;`.
macro_rules! methods {
    ($suite:ident: $($method:ident($($parameter:ident),*) = $single:expr, $double:expr;)*) => {$(
        methods!(@one $suite, f32, singles, $method(x $(, $parameter)*), $single);
        methods!(@one $suite, f64, doubles, $method(x $(, $parameter)*), $double);
    )*};
    (@one $suite:ident, $ty:ty, $inputs:ident, $method:ident($($name:ident),*), $oracle:expr) => {
        case($suite, stringify!($ty), stringify!($method), &[$(stringify!($name)),*], |device| {
            for [$($name,)* ..] in $inputs() {
                device.returns(args![$($name),*], $oracle($($name),*));
            }
        });
    };
}

fn case(
    suite: &mut Suite,
    ty: &str,
    method: &str,
    names: &[&str],
    check: impl FnOnce(&mut Device),
) {
    let call = format!("{}.{method}({})", names[0], names[1..].join(", "));
    let typed = |name: &&str| format!("{name}: {}", if *name == "n" { "i32" } else { ty });
    let parameters = names.iter().map(typed).collect::<Vec<_>>().join(", ");
    let entry =
        format!("use dpu_rt::prelude::*;\nlibrary_kernels::kernel!(|{parameters}| {call});");
    suite.kernel(&format!("{ty}-{method}"), &entry, &page::code_cell(&call), check);
}

pub fn common(suite: &mut Suite) {
    methods! { suite:
        sqrt() = libm::sqrtf, libm::sqrt;
        exp() = libm::expf, libm::exp;
        ln() = libm::logf, libm::log;
        powf(y) = libm::powf, libm::pow;
        sin() = libm::sinf, libm::sin;
        atan2(y) = libm::atan2f, libm::atan2;
        tanh() = libm::tanhf, libm::tanh;
        floor() = libm::floorf, libm::floor;
        mul_add(y, z) = libm::fmaf, libm::fma;
    }
}

pub fn rest(suite: &mut Suite) {
    methods! { suite:
        ceil() = libm::ceilf, libm::ceil;
        round() = libm::roundf, libm::round;
        round_ties_even() = libm::roundevenf, libm::roundeven;
        trunc() = libm::truncf, libm::trunc;
        cbrt() = libm::cbrtf, libm::cbrt;
        hypot(y) = libm::hypotf, libm::hypot;
        exp2() = libm::exp2f, libm::exp2;
        exp_m1() = libm::expm1f, libm::expm1;
        ln_1p() = libm::log1pf, libm::log1p;
        log2() = libm::log2f, libm::log2;
        log10() = libm::log10f, libm::log10;
        cos() = libm::cosf, libm::cos;
        tan() = libm::tanf, libm::tan;
        sin_cos() = libm::sincosf, libm::sincos;
        asin() = libm::asinf, libm::asin;
        acos() = libm::acosf, libm::acos;
        atan() = libm::atanf, libm::atan;
        sinh() = libm::sinhf, libm::sinh;
        cosh() = libm::coshf, libm::cosh;
        asinh() = libm::asinhf, libm::asinh;
        acosh() = libm::acoshf, libm::acosh;
        atanh() = libm::atanhf, libm::atanh;
        // `libm` has no function for these.
        fract() = f32::fract, f64::fract;
        div_euclid(y) = f32::div_euclid, f64::div_euclid;
        rem_euclid(y) = f32::rem_euclid, f64::rem_euclid;
        log(y) = Float::log, Float::log;
    }
    case(suite, "f32", "powi", &["x", "n"], |device| {
        for ([x, ..], n) in singles().into_iter().zip((-20..20).cycle()) {
            device.returns(args![x, n], Float::powi(x, n));
        }
    });
    case(suite, "f64", "powi", &["x", "n"], |device| {
        for ([x, ..], n) in doubles().into_iter().zip((-20..20).cycle()) {
            device.returns(args![x, n], Float::powi(x, n));
        }
    });
}

/// Defines a list of triples: all pairs of corner values, moderate numbers, and any bits.
macro_rules! inputs {
    ($name:ident, $ty:ty) => {
        fn $name() -> Vec<[$ty; 3]> {
            type T = $ty;
            let mut random = Random::new();
            let pi = std::f64::consts::PI as T;
            let sizes = [0.0, T::from_bits(1), T::MIN_POSITIVE, 0.5, 1.0, 2.5, 3.0, pi, T::MAX];
            let signed = sizes.into_iter().chain([T::INFINITY]).flat_map(|x| [x, -x]);
            let corners: Vec<_> = signed.chain([T::NAN]).collect();
            let mut triples = Vec::new();
            for &x in &corners {
                triples
                    .extend(corners.iter().map(|&y| [x, y, corners[random.below(corners.len())]]));
            }
            triples.extend((0..400).map(|_| [(); 3].map(|()| random.moderate_float() as T)));
            triples.extend((0..200).map(|_| [(); 3].map(|()| T::from_bits(random.bits() as _))));
            triples
        }
    };
}
inputs!(singles, f32);
inputs!(doubles, f64);
