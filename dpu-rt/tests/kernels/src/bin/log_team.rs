//! All tasklets log at once, with a `Format` that logs and takes a lock under which others log.

#![no_std]
#![no_main]

#[path = "../team.rs"]
mod team;

use dpu_rt::{Formatter, prelude::*};

static LOCK: Mutex<()> = Mutex::new(());

struct Meddler(usize);

impl Format for Meddler {
    fn format(&self, f: Formatter<'_>) {
        dpu_rt::write!(f, "<");
        let _guard = LOCK.lock();
        warn!("inside {}", self.0);
        dpu_rt::write!(f, "{}>", self.0);
    }
}

#[entry(tasklets = team::TASKLETS)]
fn main(me: Tasklet) {
    let id = me.id();
    if id < team::size() {
        info!("{id} {} {:#x}", "some text", (id as u64) << 40);
        println!("{}", [Meddler(id)]);
        let _guard = LOCK.lock();
        error!("{}", [id; 3]);
    }
}
