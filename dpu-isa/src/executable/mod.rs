//! The ELF file that holds a DPU program.

pub mod abi;
pub mod metadata;
mod panic;
