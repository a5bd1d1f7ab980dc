//! Loads a program on a set of UPMEM DPUs, copies data in, launches it, and copies results out.
//! The DPUs are simulated.
//!
//! ```no_run
//! use dpu_host::{DpuSet, Program};
//!
//! let input: Vec<u32> = (0..4000).collect();
//! let mut dpus = DpuSet::new(&Program::from_file("checksum.elf")?, 4)?;
//! dpus.scatter("INPUT", input.chunks(1000))?;
//! dpus.set("LEN", 1000_u32)?;
//! let report = dpus.launch()?;
//! for dpu in 0..dpus.len() {
//!     println!("{}", dpus.get::<u32>(dpu, "checksum")?);
//! }
//! println!("{report}");
//! # Ok::<(), dpu_host::Error>(())
//! ```

#[cfg(target_endian = "big")]
compile_error!("values cross to the DPU byte for byte, so the host must be little-endian");

mod backend;
mod diagnosis;
mod error;
mod failure;
mod log;
mod place;
mod program;
mod report;
mod set;
mod source;
mod transfer;
mod unwind;

pub use bytemuck::{Pod, Zeroable};
pub use dpu_isa::{
    Chip, Pc,
    executable::{Memory, metadata::Location},
};
pub use error::Error;
pub use failure::{Failure, FailureKind, LaunchError, TaskletTrace};
pub use place::{Place, Variable};
pub use program::{Program, Symbol};
pub use report::{DpuReport, Report};
pub use set::DpuSet;
pub use sim_harness::{Activity, TaskletId};
pub use source::Frame;
