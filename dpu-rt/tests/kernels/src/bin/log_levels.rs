//! Logs at every level, to be built with different filters.

#![no_std]
#![no_main]
#![forbid(unsafe_code)]

use dpu_rt::prelude::*;

#[entry]
fn main() {
    trace!("t");
    debug!("d");
    info!("i");
    warn!("w");
    error!("e");
    inner::speak();
}

mod inner {
    pub fn speak() {
        dpu_rt::trace!("inner");
    }
}
