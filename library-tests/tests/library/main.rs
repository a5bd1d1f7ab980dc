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

/// The heading and the cases of the section that a test is named for.
fn section(test: &str) -> (&'static str, fn(&mut Suite)) {
    match test {
        "string_h" => ("string.h", c_library::string),
        "ctype_h" => ("ctype.h", c_library::ctype),
        "stdlib_h" => ("stdlib.h", c_library::stdlib),
        "assert_h" => ("assert.h", c_library::assert),
        "stdio_h" => ("stdio.h", c_library::stdio),
        "maths" => ("Mathematics", mathematics::common),
        "more_maths" => ("More mathematics", mathematics::rest),
        "crates" => ("Crates", crates::all),
        _ => unreachable!("no section for {test}"),
    }
}

/// Declares the tests of one configuration.
macro_rules! tests {
    ($name:ident, $chip:ident, $profile:ident, always [$($test:ident)*], ignored [$($ignored:ident)*]) => {
        mod $name {
            use super::{Chip, Profile, Suite, section};

            fn run(test: &str) {
                let (heading, cases) = section(test);
                Suite::run(heading, Chip::$chip, Profile::$profile, cases);
            }

            $(#[test]
            fn $test() {
                run(stringify!($test));
            })*

            $(#[test]
            #[ignore = "part of the full matrix"]
            fn $ignored() {
                run(stringify!($ignored));
            })*
        }
    };
}

tests!(release_v1a, V1A, Release,
    always [string_h ctype_h stdlib_h assert_h stdio_h maths crates], ignored [more_maths]);
tests!(dev_v1b, V1B, Dev,
    always [assert_h crates], ignored [string_h ctype_h stdlib_h stdio_h maths more_maths]);
tests!(release_v1b, V1B, Release,
    always [], ignored [string_h ctype_h stdlib_h assert_h stdio_h maths more_maths crates]);
tests!(dev_v1a, V1A, Dev,
    always [], ignored [string_h ctype_h stdlib_h assert_h stdio_h maths more_maths crates]);
