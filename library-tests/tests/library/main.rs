//! Runs library code on the simulator, and holds `docs/library.md` to what it finds.
//!
//! There is a test for each section of the page, and a kernel for each size in it.

mod c_library;
mod crates;
mod device;
mod inputs;
mod mathematics;
mod page;
mod project;
mod suite;

// What the host shares with the kernels.
#[path = "../../kernels/src/call.rs"]
mod call;
#[path = "../../kernels/src/encode.rs"]
mod encode;
#[path = "../../kernels/src/crates"]
mod native {
    pub mod collections;
    pub mod decompress;
    pub mod hashes;
    pub mod numbers;
}

use dpu_build::{Chip, Profile};

use crate::suite::Suite;

/// Declares a test for each section of the page, in one configuration.
macro_rules! tests {
    ($(#[$attribute:meta])? $name:ident, $chip:ident, $profile:ident) => {
        mod $name {
            use super::*;

            tests!(@each [$(#[$attribute])?] $chip, $profile:
                string_h, "string.h", c_library::string;
                ctype_h, "ctype.h", c_library::ctype;
                stdlib_h, "stdlib.h", c_library::stdlib;
                assert_h, "assert.h", c_library::assert;
                stdio_h, "stdio.h", c_library::stdio;
                maths, "Mathematics", mathematics::common;
                more_maths, "More mathematics", mathematics::rest;
                published_crates, "Crates", crates::all;
            );
        }
    };
    (@each $attribute:tt $chip:ident, $profile:ident: $($test:ident, $heading:expr, $cases:path;)*) => {
        $(tests!(@one $attribute $test, Suite::run($heading, Chip::$chip, Profile::$profile, $cases));)*
    };
    (@one [$($attribute:tt)*] $test:ident, $body:expr) => {
        #[test]
        $($attribute)*
        fn $test() {
            $body
        }
    };
}

tests!(release_v1a, V1A, Release);
tests!(dev_v1b, V1B, Dev);
tests!(
    #[ignore = "slow"]
    release_v1b,
    V1B,
    Release
);
tests!(
    #[ignore = "slow"]
    dev_v1a,
    V1A,
    Dev
);
