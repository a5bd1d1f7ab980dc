//! The generated handles of a kernel that has every kind of variable.
//!
//! This compiles:
//!
//! ```no_run
//! # use host_tests::kernel;
//! # let mut dpus = dpu_host::DpuSet::new(&kernel::program(), 1).unwrap();
//! dpus.set(kernel::LEN, 1_u32);
//! dpus.broadcast(kernel::BYTES, &[1_u8]);
//! dpus.send(0, kernel::REQUESTS, &[1_u32]);
//! mod own {
//!     #[derive(Clone, Copy, Debug, PartialEq, dpu_host::Plain)]
//!     #[repr(C)]
//!     pub struct Line { factor: u16, offset: u16 }
//!     dpu_host::include_kernel!("many-jobs");
//! }
//! ```
//!
//! Each of these differs from it in one thing. A name:
//!
//! ```compile_fail,E0425
//! # use host_tests::kernel;
//! # let mut dpus = dpu_host::DpuSet::new(&kernel::program(), 1).unwrap();
//! dpus.set(kernel::LENGTH, 1_u32);
//! ```
//!
//! The type of a value:
//!
//! ```compile_fail,E0308
//! # use host_tests::kernel;
//! # let mut dpus = dpu_host::DpuSet::new(&kernel::program(), 1).unwrap();
//! dpus.set(kernel::LEN, 1_i32);
//! ```
//!
//! The type of the elements:
//!
//! ```compile_fail,E0308
//! # use host_tests::kernel;
//! # let mut dpus = dpu_host::DpuSet::new(&kernel::program(), 1).unwrap();
//! dpus.broadcast(kernel::BYTES, &[1_u32]);
//! ```
//!
//! The direction of a FIFO:
//!
//! ```compile_fail,E0277
//! # use host_tests::kernel;
//! # let mut dpus = dpu_host::DpuSet::new(&kernel::program(), 1).unwrap();
//! dpus.send(0, kernel::SQUARES, &[1_u64]);
//! ```
//!
//! The fields of the host's own struct:
//!
//! ```compile_fail,E0080
//! mod own {
//!     #[derive(Clone, Copy, Debug, PartialEq, dpu_host::Plain)]
//!     #[repr(C)]
//!     pub struct Line { offset: u16, factor: u16 }
//!     dpu_host::include_kernel!("many-jobs");
//! }
//! ```

/// With the shared crate's `Line` in place of a generated one.
pub mod kernel {
    pub use host_tests_shared::Line;
    dpu_host::include_kernel!("many-jobs");
}
