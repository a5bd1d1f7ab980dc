//! Deferred logging for DPU kernels: the device sends values, and the host formats them.
//!
//! Kernels use the macros through `dpu-rt`, which also supplies the buffer. Each call puts its
//! format string in the ELF section `.dpu.log`, which is never loaded. The feature `decoder` adds
//! the host's half.
//!
//! On any other target than a DPU, lines go nowhere, and a failed assertion panics without its
//! values.

#![no_std]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "decoder")]
extern crate std;

#[cfg(feature = "decoder")]
pub mod decoder;
#[cfg_attr(target_os = "dpurte", expect(unsafe_code, reason = "`write!` names a section"))]
mod format;
mod formatter;
mod level;
mod macros;
mod style;
mod transport;
mod unwrap;
mod wire;

pub use dpu_macros::Format;
pub use format::{Debug2Format, Display2Format, Format};
pub use formatter::Formatter;
pub use level::Level;

/// What the macros and `dpu-rt` use. Not part of the API.
#[doc(hidden)]
pub mod __private {
    pub use dpu_macros::log;

    #[cfg(all(feature = "decoder", not(target_os = "dpurte")))]
    pub use crate::transport::{Recording, record};
    pub use crate::{
        format::Format,
        level::is_enabled,
        style::Style,
        unwrap::IntoResult,
        wire::{CELL_BYTES, Piece, Site, Tag, buffer_bytes, head, room_for_lines},
    };
}
