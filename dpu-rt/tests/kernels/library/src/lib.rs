//! A crate whose variable has the name of one in the kernel `refused`.

#![no_std]

#[dpu_rt::host]
pub static FIRST: u64;
