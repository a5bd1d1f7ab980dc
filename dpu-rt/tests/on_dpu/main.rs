//! Builds the kernels of `tests/kernels` for both chips and runs them on the simulator.

mod allocators;
mod allocators_on_host;
mod doc_kernels;
mod failures;
mod harness;
mod logging;
mod mram_records;
mod mram_teams;
mod program;
mod teamwork;
mod transfers;

use harness::*;
