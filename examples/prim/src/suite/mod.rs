//! The 16 host programs. Each file makes an input, solves it on the CPU, and solves it on DPUs with
//! the kernel of the same name in `kernel/src/bin`.

pub mod bfs;
pub mod bs;
pub mod gemv;
pub mod hst_l;
pub mod hst_s;
pub(crate) mod image;
pub mod mlp;
pub mod nw;
mod prefix_sums;
pub mod red;
pub mod scan_rss;
pub mod scan_ssa;
pub mod sel;
pub mod spmv;
pub mod trns;
pub mod ts;
pub mod uni;
pub mod va;
