//! What several kernels share.

#![no_std]

pub mod recursion;
pub mod workload;

use core::hint::black_box;

/// Runs `inner` above `WORDS` words of stack, and panics unless they are intact afterwards.
#[inline(always)]
pub fn with_canaries<const WORDS: usize>(seed: u32, inner: impl FnOnce() -> u32) -> u32 {
    let mut canaries = [seed; WORDS];
    black_box(&mut canaries);
    let result = inner();
    assert!(black_box(&canaries).iter().all(|&word| word == seed), "a frame was overwritten");
    result
}

/// Repeats code that no optimiser can shorten, once for each factor of the product.
#[macro_export]
macro_rules! repeat {
    ($code:expr;) => { $code };
    ($code:expr; 2 $($rest:tt)*) => {{
        $crate::repeat!($code; $($rest)*);
        $crate::repeat!($code; $($rest)*);
    }};
    ($code:expr; 8 $($rest:tt)*) => { $crate::repeat!($code; 2 2 2 $($rest)*) };
}
