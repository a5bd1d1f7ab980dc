//! The functions that `library-tests` runs. It makes a kernel of each with [`kernel!`], and also
//! compiles those of [`crates`] for the host.

#![no_std]

pub mod call;
pub mod device;
pub mod encode;

/// The vendor's C library in Rust. The body of each function is a snippet of `docs/library.md`.
pub mod c {
    pub mod ctype;
    pub mod stdio;
    pub mod stdlib;
    pub mod string;
}

/// Uses of published crates.
pub mod crates {
    pub mod collections;
    pub mod decompress;
    pub mod hashes;
    pub mod numbers;
    pub mod queue;
}
