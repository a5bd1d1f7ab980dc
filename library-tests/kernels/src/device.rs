//! The part of a kernel that takes arguments from the host and gives it the result.

use dpu_rt::prelude::*;

use crate::call::{SLOT_BYTES, SLOTS, Slot};

#[host]
pub static ARGUMENTS: [[u8; SLOT_BYTES]; SLOTS];
#[host]
pub static ARGUMENT_LENS: [u32; SLOTS];
#[host]
static RESULT: [u8; SLOT_BYTES];
#[host]
static RESULT_LEN: u32;

/// Static, because zeroing it would call `memset`, which would count in every measured size.
static COPIES: Mutex<[Slot; SLOTS]> = Mutex::new([Slot::EMPTY; SLOTS]);

/// Lends the arguments to `call`, and returns them to the host as it leaves them.
#[inline(always)]
pub fn with_arguments(call: impl FnOnce(&mut [Slot; SLOTS])) {
    let mut slots = COPIES.lock();
    for (index, slot) in slots.iter_mut().enumerate() {
        slot.len = ARGUMENT_LENS.at(index).get() as usize;
        ARGUMENTS.at(index).read(0, slot.contents());
    }
    call(&mut slots);
    for (index, slot) in slots.iter_mut().enumerate() {
        ARGUMENTS.at(index).write(0, slot.contents());
    }
}

/// Adds a byte to the result. The host refuses a result that has wrapped around.
#[inline(always)]
pub fn emit(byte: u8) {
    let len = RESULT_LEN.get();
    RESULT.at(len as usize % SLOT_BYTES).set(byte);
    RESULT_LEN.set(len.wrapping_add(1));
}

/// Defines the entry of a kernel that calls one function.
#[macro_export]
macro_rules! kernel {
    ($function:expr) => {
        #[dpu_rt::entry]
        fn main() {
            $crate::device::with_arguments(
                #[inline(always)]
                |slots| $crate::call::Call::call($function, slots, &mut $crate::device::emit),
            );
        }
    };
}
