//! Stands in for `std`, so that the tests compile unchanged: it is `core`, `alloc`, and stubs that
//! end a test which needs more.

#![no_std]
#![feature(core_float_math, f16, macro_attr, rustc_attrs)]

extern crate alloc as alloc_crate;

mod floats;
mod heap;
mod runtime;
mod stubs;

pub use core::*;

pub use alloc_crate::{alloc, borrow, boxed, fmt, format, rc, slice, str, string, vec};
pub use runtime::{Termination, run};
pub use stubs::{needs_std, panic, thread};

pub mod collections {
    // The one test that wants a `HashSet` only compares two of them.
    pub use alloc_crate::collections::{BTreeSet as HashSet, *};
}

pub mod sync {
    pub use core::sync::*;

    pub use alloc_crate::sync::*;

    pub use crate::stubs::MutexGuard;
}

pub mod hash {
    pub use core::hash::*;

    pub type DefaultHasher = SipHasher;
    pub type RandomState = BuildHasherDefault<DefaultHasher>;
}

pub mod task {
    pub use core::task::*;

    pub use alloc_crate::task::*;
}

pub mod prelude {
    pub mod rust_2024 {
        pub use core::prelude::rust_2024::*;

        pub use alloc_crate::{
            borrow::ToOwned,
            boxed::Box,
            format,
            string::{String, ToString},
            vec,
            vec::Vec,
        };

        #[cfg(opaque)]
        pub use core_tests_opaque::{assert, assert_eq, assert_ne, test};

        #[cfg(not(opaque))]
        pub use crate::export_test as test;
        pub use crate::{println, println as eprintln, thread_local};
    }
}

/// `#[test]`. The symbol's name is all that the host learns of a test: its path and attributes.
#[macro_export]
macro_rules! export_test {
    attr() { $(#[$attribute:meta])* $visibility:vis $(const)? fn $name:ident $($rest:tt)* } => {
        $(#[$attribute])*
        $visibility fn $name $($rest)*

        const _: () = {
            #[unsafe(export_name = concat!(
                "#test#", module_path!(), "::", stringify!($name) $(, "#test#", stringify!($attribute))*
            ))]
            fn exported_test() {
                $crate::Termination::check($name())
            }
        };
    };
}

/// Evaluates its arguments and prints nothing.
#[macro_export]
macro_rules! println {
    ($($arguments:tt)*) => {{
        let _ = format_args!($($arguments)*);
    }};
}

#[macro_export]
macro_rules! thread_local {
    (static $name:ident: $type:ty = $value:expr;) => {
        static $name: $crate::thread::LocalKey<$type> = $crate::thread::LocalKey::NEW;
    };
}
