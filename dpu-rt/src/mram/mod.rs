//! MRAM: the DPU's 64 MiB, which only DMA reaches.

mod sequence;
pub(crate) mod storage;
pub(crate) mod transfer;
mod view;

pub use sequence::Sequence;
pub use storage::heap;
pub use view::Mram;
