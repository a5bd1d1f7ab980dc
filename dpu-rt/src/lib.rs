//! The safe runtime for Rust kernels on UPMEM DPUs, and the one crate that a kernel names.
//!
//! ```no_run
//! #![no_std]
//! #![no_main]
//! use dpu_rt::prelude::*;
//!
//! #[mram]
//! static NUMBERS: [u32; 4096];
//! #[host]
//! static FACTOR: u32 = 3;
//!
//! #[entry(tasklets = 16)]
//! fn main(me: Tasklet) {
//!     let mut block = DmaBuf::<u32, 256>::zeroed();
//!     let factor = FACTOR.get();
//!     NUMBERS.read(me.id() * 256, &mut block);
//!     block.iter_mut().for_each(|number| *number *= factor);
//!     NUMBERS.write(me.id() * 256, &block);
//!     info!("scaled by {factor}");
//! }
//! ```
//!
//! | Need | Item |
//! |---|---|
//! | Start the kernel | [`#[entry]`](entry), [`Tasklet`] |
//! | Share a small value with the host | [`#[host]`](macro@host), [`Host`] |
//! | Keep large data | [`#[mram]`](macro@mram), [`Mram`], [`DmaBuf`], and the rest of [`mod@mram`] |
//! | Put a struct in either | [`Plain`](trait@Plain) |
//! | Work together | [`Mutex`], [`Barrier`], and the rest of [`sync`] |
//! | Talk to the host during a launch | [`#[fifo]`](macro@fifo), [`mod@fifo`] |
//! | Allocate, or use `Vec` and `Box` | [`heap`] |
//! | Count cycles and time sections | [`counter`] |
//! | Log | [`println!`], [`info!`], [`warn!`], [`error!`], [`Format`](trait@Format); with `DEFMT_LOG` set, [`debug!`] and [`trace!`] |
//! | Panic with values | [`assert!`], [`assert_eq!`], [`panic!`], [`unwrap!`] and their kin |
//! | Compute with floats | [`Float`] |
//!
//! State persists from launch to launch; only loading the program resets it. A panic halts the
//! DPU, and the host reports it.
//!
//! On other targets the crate compiles, for editors and for crates that a kernel shares with its
//! host program, but whatever needs a DPU panics.

#![no_std]

// Off the DPU, std supplies the panic handler.
#[cfg(not(target_os = "dpurte"))]
extern crate std;

mod bounds;
pub mod counter;
mod dma_buf;
pub mod fifo;
mod float;
mod formats;
pub mod heap;
mod host_variable;
mod kernel_test;
mod log;
pub mod mram;
mod off_target;
#[cfg(target_os = "dpurte")]
mod panic;
pub mod sync;
mod tasklet;

pub use defmt_lite::{
    __private::Format, Debug2Format, Display2Format, Formatter, assert, assert_eq, assert_ne,
    debug, debug_assert, debug_assert_eq, debug_assert_ne, error, expect, info, panic, println,
    todo, trace, unimplemented, unreachable, unwrap, warn, write,
};
pub use dma_buf::DmaBuf;
/// Derives [`Format`](trait@Format), so that the log macros take the type.
///
/// ```
/// use dpu_rt::prelude::*;
///
/// #[derive(Format)]
/// enum Step<T> {
///     Skip,
///     Move { by: T },
/// }
///
/// info!("{} {}", Step::<u8>::Skip, Step::Move { by: 3 }); // Skip Move { by: 3 }
/// ```
///
pub use dpu_macros::KernelFormat as Format;
/// Derives [`Plain`](trait@Plain).
///
/// A `no_std` crate that depends on `dpu-rt` can hold such types for both a kernel and its host
/// program.
///
/// ```
/// #[derive(Clone, Copy, dpu_rt::Plain)]
/// #[repr(C)]
/// struct Edge {
///     weight: f64,
///     ends: [u32; 2],
/// }
/// ```
///
pub use dpu_macros::Plain;
/// Marks the function that every tasklet runs once per launch: `fn main()` or
/// `fn main(me: Tasklet)`.
///
/// | Option | Meaning |
/// |---|---|
/// | `tasklets = N` | How many tasklets run: 1 unless given, at most 24 on v1A and 16 on v1B |
/// | `recursion_stack = BYTES` | Each tasklet's stack, if the kernel recurses. Otherwise the linker knows the exact size |
///
/// Both are constant expressions of type `usize`.
///
pub use dpu_macros::entry;
/// Declares an [`InputFifo`](fifo::InputFifo) or an [`OutputFifo`](fifo::OutputFifo), as in
/// `#[fifo] static JOBS: InputFifo<u32, 8>;`.
///
/// The elements are [plain data](trait@Plain), and the capacity is a power of two up to 1024. The
/// symbol is the static's name, or that of `#[fifo(name = "symbol")]`.
///
pub use dpu_macros::fifo;
/// Puts a static in WRAM where the host can read and write it. See [`Host`].
///
/// The symbol is the static's name, or that of `#[host(name = "symbol")]`. Without an initialiser
/// the value starts as zeros.
///
pub use dpu_macros::host;
/// Puts a static in MRAM, where the host can read and write it. See [`Mram`].
///
/// The symbol is the static's name, or that of `#[mram(name = "symbol")]`. Without an initialiser
/// the static takes no room in the file, and holds arbitrary values until it is written.
///
pub use dpu_macros::mram;
/// Marks a test that runs as DPU code, on a fresh simulated DPU with the checkers on:
/// `fn name()` or `fn name(me: Tasklet)`, which may return a `Result`. `cargo dpu test` runs it.
///
/// ```no_run
/// #[dpu_rt::test(tasklets = 4)]
/// fn tasklets_are_numbered_from_zero(me: dpu_rt::Tasklet) {
///     assert!(me.id() < 4);
/// }
/// ```
///
/// | Option | Meaning |
/// |---|---|
/// | `tasklets = N`, `recursion_stack = BYTES` | As for [`#[entry]`](entry), from which nothing is inherited |
/// | `max_cycles = N` | The test fails if it has not finished after so many cycles |
/// | `schedules = N` | It must also pass under N seeded interleavings of its tasklets |
///
/// All are constant expressions. `#[should_panic]` and `#[ignore]` work as they do with `#[test]`.
///
pub use dpu_macros::test;
pub use dpu_sys::{self as sys, Plain};
pub use float::Float;
pub use heapless;
pub use host_variable::Host;
pub use mram::Mram;
pub use sync::{Barrier, Mutex};
pub use tasklet::{Tasklet, halt, stack_left};

/// What nearly every kernel uses.
pub mod prelude {
    pub use crate::{
        Barrier, DmaBuf, Float as _, Format, Host, Mram, Mutex, Plain, Tasklet, debug, entry,
        error, fifo, host, info, mram, println,
        sync::{barrier, barrier_then},
        trace, unwrap, warn,
    };
}

/// What the macros expand to. Not part of the API.
#[doc(hidden)]
pub mod __private {
    pub use defmt_lite;
    pub use dpu_sys::{data, record_type};

    #[cfg(not(target_os = "dpurte"))]
    pub use crate::off_target::explain;
    pub use crate::{
        __kernel_test as kernel_test, __main_off_target as main_off_target,
        kernel_test::{TestRecord, Verdict},
    };
    pub use crate::{
        fifo::ring::{Fifo, Header as FifoHeader},
        host_variable::{host, host_zeroed},
        mram::storage::{MramStorage, mram_storage, mram_uninit},
        tasklet::{stack_bytes, tasklet, tasklet_count},
    };
}
