//! The ELF file that holds a DPU program.

pub mod abi;
