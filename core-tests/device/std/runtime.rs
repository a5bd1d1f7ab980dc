//! The kernel around the tests. It speaks to the linker directly, so a failure is never `dpu-rt`'s.

use core::panic::{Location, PanicInfo, PanicMessage};

#[unsafe(no_mangle)]
static __dpu_tasklets: u32 = 1;
#[unsafe(no_mangle)]
static __dpu_recursion_stack: u32 = 24 * 1024;

#[unsafe(no_mangle)]
#[unsafe(link_section = ".dpu_host")]
static mut __dpu_var_TEST: usize = 0;
#[unsafe(no_mangle)]
#[unsafe(link_section = ".dpu_host")]
static mut __dpu_var_RETURNED: u32 = 0;

/// Calls the test that the host chose. Through a pointer, each call costs the same.
pub fn run(tests: &'static [fn()]) {
    // SAFETY: there is one tasklet.
    unsafe {
        (&raw const tests[__dpu_var_TEST]).read_volatile()();
        __dpu_var_RETURNED = 1;
    }
}

/// What a test may return.
pub trait Termination {
    fn check(self);
}

impl Termination for () {
    #[inline(always)]
    fn check(self) {}
}

impl<E> Termination for Result<(), E> {
    fn check(self) {
        assert!(self.is_ok(), "the test returned an error");
    }
}

#[panic_handler]
fn panic(info: &PanicInfo<'_>) -> ! {
    unsafe extern "C" {
        fn __dpu_panic(template: usize, arguments: usize, location: &Location<'_>) -> !;
    }
    // SAFETY: a `PanicMessage` is a reference to the two words of a `fmt::Arguments`, and every
    // panic has a location.
    unsafe {
        let words = core::mem::transmute::<PanicMessage<'_>, &[usize; 2]>(info.message());
        __dpu_panic(words[0], words[1], info.location().unwrap_unchecked())
    }
}
