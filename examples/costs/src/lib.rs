//! Measures what arithmetic, tasklets and memory cost on the simulator, for `docs/cost-model.md`.

#[path = "../kernel/src/access.rs"]
mod access;
pub mod arithmetic;
mod element;
pub mod memory;
#[path = "../kernel/src/operations.rs"]
mod operations;
pub mod page;
pub mod targets;
pub mod vendor;

use dpu_host::{Backend, DpuSet, Options, Program};
use element::Element;

/// One simulated DPU with this program.
fn simulate(elf: &[u8]) -> anyhow::Result<DpuSet> {
    let options = Options::new().backend(Backend::Simulator).progress(false);
    Ok(options.allocate(&Program::from_bytes(elf)?, 1)?)
}

/// The ELF file of one of the kernels.
macro_rules! kernel {
    ($name:literal) => {
        include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".elf"))
    };
}
use kernel;
