//! Runs the same Rust natively and on the simulated DPU, and compares the results.
//!
//! A [`Case`] is the source of one function. It comes from `cases/` ([`catalogue`]) or from a seed
//! ([`random::program`]); a [`Runner`] compiles it for both sides. See `docs/testing.md`.

mod case;
pub mod catalogue;
mod failure;
mod inputs;
mod native;
pub mod random;
mod reduce;
mod runner;
mod source;

pub use case::Case;
pub use failure::{Failure, Symptom};
pub use reduce::reduce;
pub use runner::{Configuration, Runner, Summary};
