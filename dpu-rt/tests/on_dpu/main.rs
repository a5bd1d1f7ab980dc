//! Builds the kernels of `tests/kernels` for both chips and runs them on the simulator.

mod doc_kernels;
mod failures;
mod harness;
mod logging;
mod program;
mod teamwork;
mod transfers;

use harness::*;
