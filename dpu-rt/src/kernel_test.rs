//! What `#[dpu_rt::test]` expands to.

use core::fmt::Debug;

use crate::tasklet::{stack_bytes, tasklet_count};

/// A test's settings, which the linker reads (`dpu-link/src/test_suite.rs`). It is never loaded.
/// Zero stands for a setting that is not given.
#[repr(C, packed)]
pub struct TestRecord<const N: usize> {
    version: u32,
    tasklets: u32,
    recursion_stack: u32,
    schedules: u32,
    max_cycles: u64,
    /// Those of `#[ignore]` and `#[should_panic]`, each after a `u32`: its length plus one.
    texts: [u8; N],
}

#[expect(missing_docs, reason = "these are the options of `#[dpu_rt::test]`")]
impl<const N: usize> TestRecord<N> {
    pub const fn new(texts: [u8; N]) -> Self {
        Self { version: 1, tasklets: 1, recursion_stack: 0, schedules: 0, max_cycles: 0, texts }
    }

    #[track_caller]
    pub const fn tasklets(self, count: usize) -> Self {
        Self { tasklets: tasklet_count(count), ..self }
    }

    #[track_caller]
    pub const fn recursion_stack(self, bytes: usize) -> Self {
        Self { recursion_stack: stack_bytes(bytes), ..self }
    }

    #[track_caller]
    pub const fn schedules(self, schedules: u32) -> Self {
        assert!(schedules > 0, "`schedules` must be positive");
        Self { schedules, ..self }
    }

    #[track_caller]
    pub const fn max_cycles(self, max_cycles: u64) -> Self {
        assert!(max_cycles > 0, "`max_cycles` must be positive");
        Self { max_cycles, ..self }
    }
}

/// What a test may return.
#[diagnostic::on_unimplemented(message = "a test returns `()` or `Result<(), E>`, not `{Self}`")]
pub trait Verdict {
    /// Panics if the test failed.
    #[track_caller]
    fn report(self);
}

impl Verdict for () {
    fn report(self) {}
}

impl<E: Debug> Verdict for Result<(), E> {
    fn report(self) {
        self.expect("the test returned an error");
    }
}

#[doc(hidden)]
#[macro_export]
#[cfg(target_os = "dpurte")]
macro_rules! __kernel_test {
    ($name:ident: $($items:tt)*) => { $($items)* };
}

/// Off the DPU, editors check the test, and libtest says that it was skipped.
#[doc(hidden)]
#[macro_export]
#[cfg(not(target_os = "dpurte"))]
macro_rules! __kernel_test {
    ($name:ident: $($items:tt)*) => {
        #[::core::prelude::v1::test]
        #[ignore = "runs on a DPU, with `cargo dpu test`"]
        fn $name() {
            $($items)*
            ::core::panic!("this test runs on a DPU, with `cargo dpu test`");
        }
    };
}
