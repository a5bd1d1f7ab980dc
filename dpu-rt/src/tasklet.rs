//! The running tasklet.

#![expect(unsafe_code, reason = "the count comes from `#[entry]` through the linker")]

use core::marker::PhantomData;

use dpu_sys::chip::{MAX_TASKLETS, WRAM_BYTES};

/// The hardware thread that runs this code, as [`#[entry]`](crate::entry) passes it.
///
/// There is one for each tasklet and launch. It cannot be copied, sent to another tasklet or kept
/// for the next launch.
#[derive(Debug)]
pub struct Tasklet<'launch>(PhantomData<*mut &'launch ()>);

impl Tasklet<'_> {
    /// This tasklet's index, from 0 to below [`count`](Self::count).
    #[inline(always)]
    pub fn id(&self) -> usize {
        id()
    }

    /// How many tasklets run the kernel.
    #[inline(always)]
    pub fn count(&self) -> usize {
        count()
    }
}

/// The running tasklet's index.
#[inline(always)]
pub(crate) fn id() -> usize {
    let id = dpu_sys::id() as usize;
    // SAFETY: the boot code starts no more tasklets than that. Saying so removes the bounds checks
    // from arrays that have an element for each.
    unsafe { core::hint::assert_unchecked(id < count()) };
    id
}

/// How many tasklets run the kernel.
#[inline(always)]
pub(crate) fn count() -> usize {
    #[cfg(target_os = "dpurte")]
    {
        unsafe extern "C" {
            /// Defined by `#[entry]`, and a constant once the program is linked.
            safe static __dpu_tasklets: u32;
        }
        __dpu_tasklets as usize
    }
    #[cfg(not(target_os = "dpurte"))]
    panic!("tasklets run only on a DPU")
}

/// The bytes of this tasklet's stack that are left for further recursion.
///
/// A recursive function can ask before it descends, and give up instead of overflowing. A kernel
/// that does not recurse has exactly the stack that it needs, and gets 0.
#[inline(always)]
pub fn stack_left() -> usize {
    #[cfg(target_os = "dpurte")]
    {
        unsafe extern "C" {
            /// The size and base of each tasklet's stack, from the linker.
            safe static __sys_thread_stack_table_ptr: [[usize; 2]; MAX_TASKLETS];
        }
        let [size, base] = __sys_thread_stack_table_ptr[id()];
        base + size - dpu_sys::stack_pointer()
    }
    #[cfg(not(target_os = "dpurte"))]
    panic!("tasklets run only on a DPU")
}

/// Halts the whole DPU with the fault that the vendor's `halt` and `abort` raise.
///
/// A `panic!` costs no more and can say why. To end only one tasklet, return from the entry
/// function.
#[inline(always)]
pub fn halt() -> ! {
    dpu_sys::fault::<4>()
}

/// The argument of the entry function.
///
/// # Safety
///
/// Each tasklet calls this at most once per launch, with a local.
#[inline(always)]
pub unsafe fn tasklet(_launch: &()) -> Tasklet<'_> {
    Tasklet(PhantomData)
}

/// Checks a number of tasklets, at compile time where it is a constant.
#[inline]
#[track_caller]
pub const fn tasklet_count(count: usize) -> u32 {
    const MESSAGE: &str = if cfg!(target_env = "v1b") {
        "the number of tasklets must be from 1 to 16 on v1B"
    } else {
        "the number of tasklets must be from 1 to 24 on v1A"
    };
    assert!(count >= 1 && count <= MAX_TASKLETS, "{}", MESSAGE);
    count as u32
}

/// Checks the option `recursion_stack` of `#[entry]`.
#[track_caller]
pub const fn stack_bytes(bytes: usize) -> u32 {
    assert!(bytes >= 1 && bytes < WRAM_BYTES, "`recursion_stack` must be positive and fit in WRAM");
    bytes as u32
}
