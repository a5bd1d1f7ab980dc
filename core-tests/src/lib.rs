//! Runs the tests of Rust's `core` library, from `rust-src`, on the simulated DPU.
//!
//! Each module of the tests is compiled once, against the stand-in for `std` in `device/`, into a
//! library that exports every test. Small kernels then link a few tests each.

mod kernel;
mod outcome;
mod runner;
mod sources;
mod test;
mod toolchain;

pub use outcome::{Outcome, Summary, Verdict};
pub use runner::{Configuration, Runner};
pub use test::Test;
