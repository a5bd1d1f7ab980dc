//! Constants and special instructions of the UPMEM DPU, one thin function for each.
//!
//! Kernels use the safe layer above this one, `dpu-rt`, which re-exports this crate as
//! `dpu_rt::sys`. On any other target the crate compiles, for documentation and editors, and its
//! functions panic.

#![no_std]
#![expect(unsafe_code, reason = "this crate is the boundary to the hardware")]

/// Runs `$code` on a DPU and panics elsewhere.
macro_rules! on_dpu {
    ([$($operand:ident),*] $code:block) => {{
        #[cfg(target_os = "dpurte")]
        $code
        #[cfg(not(target_os = "dpurte"))]
        {
            $(let _ = $operand;)*
            panic!("this instruction runs only on a DPU")
        }
    }};
}

mod arithmetic;
mod atomic_bit;
pub mod chip;
mod control;
pub mod data;
mod dma;
#[cfg(target_os = "dpurte")]
mod intrinsics;
mod plain;

pub use arithmetic::{div_step, mul_step};
pub use atomic_bit::AtomicBit;
pub use control::{fault, id, nop, resume, resume_others, stack_pointer, stop, time, time_cfg};
pub use dma::{MramAddress, ldma, sdma};
pub use plain::Plain;
