//! Allocators for WRAM and MRAM.
//!
//! | Need | Allocator | Hands out |
//! |---|---|---|
//! | Any sizes, freed in any order | [`Buddy`] | [`BuddyBox`] |
//! | The same in MRAM | [`MramBuddy`] | [`MramBox`] |
//! | Any sizes with no waste, freed all at once | [`Bump`] | [`BumpBox`] |
//! | Many values of one type | [`Pool`] | [`PoolBox`] |
//! | `Vec`, `Box`, `String`, `BTreeMap` | The feature `alloc`, and `extern crate alloc;` | |
//!
//! Each is a plain static that all tasklets can use at once, and returns [`Error::Full`] when it
//! has no room. A box owns its value, and gives the room back when it is dropped.
//!
//! ```no_run
#![doc = include_str!("../../doc/heap.rs")]
//! ```

#[macro_use]
mod owning;

mod blocks;
mod buddy;
mod bump;
mod free_trees;
#[cfg(feature = "alloc")]
mod global;
mod mram_box;
mod mram_buddy;
mod pool;
mod statistics;
mod wram;

use core::fmt;

pub use buddy::{Buddy, BuddyBox};
pub use bump::{Bump, BumpBox};
#[cfg(feature = "alloc")]
pub use global::global_statistics;
pub use mram_box::MramBox;
pub use mram_buddy::MramBuddy;
pub use pool::{Pool, PoolBox};
pub use statistics::Statistics;

/// Why an allocator refused. It has changed nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, defmt_lite::Format)]
#[non_exhaustive]
pub enum Error {
    /// No free block is large enough.
    Full,
    /// A [`Bump`] cannot be reset while one of its boxes lives.
    InUse,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Full => "the allocator has no free block that is large enough",
            Self::InUse => "the allocator cannot be reset while one of its boxes lives",
        })
    }
}

impl core::error::Error for Error {}
