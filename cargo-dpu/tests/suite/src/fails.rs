use core::hint::black_box;

use dpu_rt::prelude::*;

#[dpu_rt::test]
fn assertion() {
    info!("about to compare");
    assert_eq!(black_box(2) + 2, 5);
}

#[dpu_rt::test]
fn returns_an_error() -> Result<(), ()> {
    Err(())
}

#[dpu_rt::test]
#[should_panic]
fn does_not_panic() {}

#[dpu_rt::test]
#[should_panic(expected = "fails.rs")]
fn other_message() {
    panic!("not that");
}

#[dpu_rt::test(max_cycles = 5_000)]
#[should_panic]
fn endless() -> ! {
    loop {
        black_box(());
    }
}

#[dpu_rt::test(recursion_stack = 256)]
fn too_deep() {
    fn depth(n: u32) -> u32 {
        if n == 0 { 0 } else { black_box(depth(n - 1)) + 1 }
    }
    depth(black_box(100));
}

#[dpu_rt::test]
fn too_large() {
    black_box([0u8; 100_000]);
}

#[dpu_rt::test(tasklets = 2)]
fn race(me: Tasklet) {
    crate::TASKLETS_SEEN.set(me.id() as u32);
}

#[dpu_rt::test(tasklets = 2)]
#[should_panic]
fn race_and_panic(me: Tasklet) {
    static RACED: Barrier = Barrier::new(2);
    crate::TASKLETS_SEEN.set(me.id() as u32);
    RACED.wait();
    panic!();
}

/// Tasklet 0 has a head start, and the chip's own order never takes that away.
#[dpu_rt::test(tasklets = 2, schedules = 200)]
fn depends_on_the_order(me: Tasklet) {
    static FIRST: Mutex<Option<usize>> = Mutex::new(None);
    (0..10 * me.id()).for_each(|_| black_box(()));
    assert!(*FIRST.lock().get_or_insert(me.id()) == 0);
}
