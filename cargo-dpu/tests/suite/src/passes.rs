use core::hint::black_box;

use dpu_rt::prelude::*;

#[host]
static ALSO_LARGE: [u32; 10_000];
static RUNS: Mutex<u32> = Mutex::new(0);

/// Each has 40 KB of data, and finds the DPU fresh.
macro_rules! large_tests {
    ($($name:ident: $variable:expr),*) => {$(
        #[dpu_rt::test]
        fn $name() {
            assert_eq!(core::mem::replace(&mut *RUNS.lock(), 1), 0);
            assert_eq!($variable.at(black_box(9_999)).get(), 0);
        }
    )*};
}
large_tests!(fresh_a: crate::LARGE, fresh_b: ALSO_LARGE);

#[dpu_rt::test(tasklets = 1 + 2, schedules = 3)]
fn calls_the_entry_function(me: Tasklet) {
    let id = me.id();
    crate::main(me);
    if id == 0 {
        assert_eq!(crate::TASKLETS_SEEN.get(), 3);
        println!("the log of a passing test");
    }
}

#[should_panic(expected = "7 is too many")]
#[dpu_rt::test]
fn panics_with_a_value() {
    panic!("{} is too many", black_box(7));
}

#[dpu_rt::test]
#[cfg_attr(any(target_env = "v1a", target_env = "v1b"), should_panic)]
fn overflows() {
    black_box(black_box(u32::MAX) + 1);
}

#[dpu_rt::test]
#[ignore = "takes \"long\""]
fn r#loop() -> Result<(), u8> {
    Ok(())
}
