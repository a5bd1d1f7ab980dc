//! Transfers that are aligned whichever tasklet makes them.

#![no_std]
#![no_main]

use dpu_rt::prelude::*;

#[mram]
static DATA: [u32; 1024];

#[entry(tasklets = 2)]
fn main(me: Tasklet) {
    let mut block = DmaBuf::<u32, 4>::zeroed();
    DATA.read(me.id() * 4, &mut block);
    DATA.write(512 + me.id() * 4, &block);
}
