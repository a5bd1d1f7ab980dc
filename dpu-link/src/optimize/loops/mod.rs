//! Loops. A taken branch costs nothing extra, so all that is to gain is the instructions that
//! count and test, and wider loads and stores.

mod align;
mod close;
mod copy;
mod counters;
mod exits;
mod hoist;
mod inclusive;
mod plan;
mod shape;
mod unroll;

pub use align::align;
pub use counters::{count_to_zero, merge_outer_counters, share_pointers};
pub use hoist::hoist;
pub use inclusive::step_by_one;
pub use plan::plan;
pub use shape::add_preheaders;
pub use unroll::unroll;
