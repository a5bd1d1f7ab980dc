//! Builds Rust kernels for UPMEM DPUs. It needs only the Rust toolchain: the linker is part of
//! this crate, and the standard library for the DPU is built on first use.
//!
//! In the `build.rs` of a host program:
//!
//! ```no_run
//! dpu_build::build("kernel");
//! ```
//!
//! For each binary of the crate in `kernel/`, `mod kernel { dpu_host::include_kernel!("NAME"); }`
//! then gives the program and a typed handle for each of its variables. The executable itself is
//! `OUT_DIR/NAME.elf`. [`Builder`] has the options, and serves tools and tests too.
//!
//! | Variable | Meaning |
//! |---|---|
//! | `DPU_CACHE_DIR` | Holds sysroots and fetched sources; by default `dpu-sdk` in the user's cache |
//! | `DPU_RUST_SRC` | The `library` folder of `rust-src`, if the toolchain has none |
//! | `DPU_TARGET_DIR` | Replaces the default target directory; kernels may share one |

mod bindings;
mod build_script;
mod builder;
mod cache;
mod dep_info;
mod doctor;
mod error;
mod hand_over;
mod profile;
mod project;
mod rust_src;
mod sysroot;
mod target;
#[doc(hidden)]
pub mod test_suite;
mod toolchain;

pub use build_script::build;
pub use builder::{Builder, Kernel};
pub use doctor::{Check, Health, doctor};
pub use dpu_isa::Chip;
pub use error::Error;
pub use profile::Profile;
pub use target::Target;
pub use toolchain::SUPPORTED_RUSTC;

/// Tells the user about slow work that is done once.
type Notify<'a> = &'a dyn Fn(&str);
