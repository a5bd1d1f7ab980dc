//! `heapless::spsc` between two tasklets, with no lock around the queue.

use dpu_rt::prelude::*;
use heapless::spsc::{Consumer, Producer, Queue};

use crate::device::{ARGUMENT_LENS, ARGUMENTS, emit};

/// Short, so that each side often has to wait for the other.
type Bytes = Queue<u8, 4>;
type Ends = (Mutex<Producer<'static, u8>>, Mutex<Consumer<'static, u8>>);

/// Each tasklet holds the lock of its own end only.
#[expect(unsafe_code, reason = "the ends borrow the queue for ever")]
static ENDS: Ends = {
    static mut QUEUE: Bytes = Queue::new();
    let queue = &raw mut QUEUE;
    // SAFETY: nothing else can name `QUEUE`, and this initialiser is evaluated once.
    let (producer, consumer) = unsafe { &mut *queue }.split_const();
    (Mutex::new(producer), Mutex::new(consumer))
};

/// Tasklet 0 sends the first argument to tasklet 1, which makes it the result.
#[inline(never)]
pub fn relay(me: Tasklet) {
    let len = ARGUMENT_LENS.at(0).get() as usize;
    if me.id() == 0 {
        let mut producer = ENDS.0.lock();
        for index in 0..len {
            while producer.enqueue(ARGUMENTS.at(0).at(index).get()).is_err() {}
        }
    } else {
        let mut consumer = ENDS.1.lock();
        for _ in 0..len {
            let byte = loop {
                if let Some(byte) = consumer.dequeue() {
                    break byte;
                }
            };
            // Delays that vary, so that the queue is by turns full and empty.
            (0..byte.saturating_sub(224)).for_each(|_| dpu_rt::sys::nop());
            emit(byte);
        }
    }
}
