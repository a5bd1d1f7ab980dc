//! The 16 benchmarks of PrIM in safe Rust, and their comparison with the vendor-compiled C.

mod benchmark;
mod problem;
pub mod report;
pub mod suite;
mod traffic;
mod vendor;

pub use benchmark::{BENCHMARKS, Benchmark, Measurement, Setup};
pub use problem::{Problem, Solution, Values};
use problem::{elements, parts, split};
pub use traffic::Traffic;
