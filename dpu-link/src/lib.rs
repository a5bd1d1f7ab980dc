//! The linker and compiler back end for UPMEM DPUs: LLVM bitcode in, DPU ELF out.

pub mod command_line;
mod error;
mod options;

pub use error::Error;
pub use options::Options;

/// Changes whenever the linker does. Cargo cannot see that, so caches of kernels include it.
pub const IDENTITY: &str = concat!(env!("CARGO_PKG_VERSION"), "-", env!("DPU_LINK_SOURCE_HASH"));

/// Compiles and links a kernel, and returns its ELF file.
pub fn link(options: &Options) -> Result<Vec<u8>, Error> {
    Err(Error::Program(format!("no back end for {}", options.chip)))
}
