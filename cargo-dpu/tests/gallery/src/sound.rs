//! Correct kernels that a careless checker would report.

use core::{
    cell::UnsafeCell,
    hint::black_box,
    sync::atomic::{AtomicBool, Ordering},
};

use dpu_rt::{
    heapless::spsc::{Consumer, Queue},
    prelude::*,
};

use crate::{INPUT, OUTPUT, RESULT, TASKLETS, races::Shared, waits::MANY};

pub fn neighbouring_elements(me: &Tasklet) {
    let mine = OUTPUT.at(me.id());
    mine.set(1);
    for _ in 0..3 {
        mine.set(mine.get() + 1);
    }
    assert_eq!(mine.get(), 4);
}

pub fn release_and_acquire(me: &Tasklet) {
    static MESSAGE: Shared<u32> = Shared(UnsafeCell::new(0));
    static READY: AtomicBool = AtomicBool::new(false);
    if me.id() == 2 {
        // SAFETY: nobody reads it before the flag is set.
        unsafe { *MESSAGE.0.get() = black_box(42) };
        READY.store(true, Ordering::Release);
    }
    while !READY.load(Ordering::Acquire) {}
    // SAFETY: nobody writes it after the flag is set.
    assert_eq!(unsafe { *MESSAGE.0.get() }, 42);
}

pub fn queue(me: &Tasklet) {
    static QUEUE: Shared<Queue<u32, 4>> = Shared(UnsafeCell::new(Queue::new()));
    static CONSUMER: Mutex<Option<Consumer<'static, u32>>> = Mutex::new(None);
    if me.id() == 0 {
        // SAFETY: only this tasklet reaches the queue by name, and only once.
        let (mut producer, consumer) = unsafe { &mut *QUEUE.0.get() }.split();
        *CONSUMER.lock() = Some(consumer);
        (0..20).for_each(|number| while producer.enqueue(number).is_err() {});
    } else if me.id() == 1 {
        let mut consumer =
            core::iter::repeat_with(|| CONSUMER.lock().take()).flatten().next().unwrap();
        assert!(core::iter::repeat_with(|| consumer.dequeue()).flatten().take(20).eq(0..20));
    }
}

pub fn mutexes_without_bits(_: &Tasklet) {
    MANY[70..].iter().for_each(|mutex| *mutex.lock() += 1);
    barrier();
    assert_eq!(*MANY[black_box(75)].lock(), TASKLETS as u32);
}

pub fn last_one_sums(me: &Tasklet) {
    #[mram]
    static DONE: u32 = 0;
    #[mram]
    static LATEST: u32 = 0;
    LATEST.swap(me.id() as u32);
    OUTPUT.at(me.id()).set(5);
    if DONE.fetch_add(1) == TASKLETS as u32 - 1 {
        assert_eq!((0..TASKLETS).map(|id| OUTPUT.at(id).get()).sum::<u32>(), 20);
    }
}

/// The arithmetic branches on the garbage after the input, but the host does not read that.
pub fn unused_tail(me: &Tasklet) {
    if me.id() == 0 {
        let mut block = DmaBuf::<u32, 16>::zeroed();
        INPUT.read(0, &mut block[..]);
        block.iter_mut().for_each(|x| *x = x.wrapping_mul(*x / black_box(3)).min(1000));
        OUTPUT.write(0, &block[..]);
    }
}

pub fn padding(me: &Tasklet) {
    static LATEST: Mutex<Option<(u8, u32)>> = Mutex::new(None);
    let mine = black_box(me.id().is_multiple_of(2).then_some((1, 2)));
    if let Some((small, large)) = core::mem::replace(&mut *LATEST.lock(), mine) {
        assert_eq!(u32::from(small) + large, 3);
    }
    if me.id() == 0 {
        RESULT.set(black_box(None::<u32>).is_some_and(|value| value > 5).into());
    }
}
