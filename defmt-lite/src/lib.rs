//! Deferred logging for DPU kernels: the device sends values, and the host formats them.
//!
//! Kernels use the macros through `dpu-rt`, which also supplies the buffer. Each call puts its
//! format string in the ELF section `.dpu.log`, which is never loaded. The feature `decoder` adds
//! the host's half.

#![no_std]

#[cfg(feature = "decoder")]
extern crate std;

#[cfg(feature = "decoder")]
pub mod decoder;
mod format;
mod level;
mod record;
mod wire;

pub use format::Format;
pub use level::Level;

/// What the macros expand to. Not part of the API.
#[doc(hidden)]
pub mod __private {
    pub use dpu_macros::log;

    pub use crate::{
        record::Record,
        wire::{Piece, Site, Style},
    };
}

/// Logs a line that has no level.
///
/// The format string is that of `core::fmt`, with literal widths and precisions. The arguments
/// implement [`Format`].
#[macro_export]
macro_rules! println {
    () => { $crate::println!("") };
    ($($line:tt)+) => { $crate::__private::log!($crate, ::core::option::Option::None, $($line)+) };
}

/// Logs a line at [`Level::Trace`], as [`println!`] does.
#[macro_export]
macro_rules! trace {
    ($($line:tt)+) => {
        $crate::__private::log!($crate, ::core::option::Option::Some($crate::Level::Trace), $($line)+)
    };
}

/// Logs a line at [`Level::Debug`], as [`println!`] does.
#[macro_export]
macro_rules! debug {
    ($($line:tt)+) => {
        $crate::__private::log!($crate, ::core::option::Option::Some($crate::Level::Debug), $($line)+)
    };
}

/// Logs a line at [`Level::Info`], as [`println!`] does.
#[macro_export]
macro_rules! info {
    ($($line:tt)+) => {
        $crate::__private::log!($crate, ::core::option::Option::Some($crate::Level::Info), $($line)+)
    };
}

/// Logs a line at [`Level::Warn`], as [`println!`] does.
#[macro_export]
macro_rules! warn {
    ($($line:tt)+) => {
        $crate::__private::log!($crate, ::core::option::Option::Some($crate::Level::Warn), $($line)+)
    };
}

/// Logs a line at [`Level::Error`], as [`println!`] does.
#[macro_export]
macro_rules! error {
    ($($line:tt)+) => {
        $crate::__private::log!($crate, ::core::option::Option::Some($crate::Level::Error), $($line)+)
    };
}
