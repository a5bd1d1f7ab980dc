use dpu_rt::prelude::*;

static NOBODY: Barrier = Barrier::new(0);
static POINTER: Mutex<*mut u8> = Mutex::new(core::ptr::null_mut());

fn share<T: Sync>(_: T) {}

fn share_a_cell(mutex: &Mutex<core::cell::Cell<u8>>) {
    share(mutex.lock());
}

fn main() {}
