//! MRAM: the DPU's 64 MiB, which only DMA reaches.
//!
//! | Need | Item |
//! |---|---|
//! | An array, a part of one, or an element | [`Mram`] |
//! | Arrays whose sizes only the host knows | [`heap`] |
//! | A map or a reduction by all tasklets | [`Mram::blocks`], [`Blocks`] |
//! | Any other work on blocks | [`Block`], [`Buffer`] |
//! | One record after another | [`Reader`], [`Writer`], [`share`] |
//! | An element that several tasklets change | [`Mram::update`], [`Mram::fetch_add`] |
//!
//! ```no_run
#![doc = include_str!("../../doc/mram.rs")]
//! ```

mod blocks;
mod buffer;
mod bulk;
mod cache;
mod reader;
mod sequence;
mod split;
pub(crate) mod storage;
pub(crate) mod transfer;
mod update;
mod view;
mod word_lock;
mod writer;

pub use blocks::{Block, Blocks, share};
pub use buffer::Buffer;
pub use cache::{Cache, PastEnd};
pub use reader::Reader;
pub use sequence::Sequence;
pub use storage::heap;
pub use view::Mram;
pub use writer::Writer;
