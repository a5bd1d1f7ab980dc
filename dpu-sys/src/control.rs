//! Threads, the counter and faults.

#[cfg(target_os = "dpurte")]
use core::arch::asm;

/// The register `id`: the index of this thread, from 0.
#[inline(always)]
pub fn id() -> u32 {
    on_dpu!([] { crate::intrinsics::__dpu_id() })
}

/// The register `r22`: the end of this thread's stack frames, which grow upward.
#[inline(always)]
pub fn stack_pointer() -> usize {
    on_dpu!([] {
        let pointer;
        // SAFETY: it writes only its result.
        unsafe { asm!("move {0}, r22", out(reg) pointer, options(nomem, nostack)) };
        pointer
    })
}

/// `stop`: sleeps until another thread calls [`resume`]. No memory access moves across it.
///
/// # Safety
///
/// No thread may be about to resume this one for another reason: a wake-up does not say whose it
/// is.
#[inline(always)]
pub unsafe fn stop() {
    on_dpu!([] {
        // SAFETY: registers are kept while the thread sleeps.
        unsafe { asm!("stop", options(nostack)) }
    })
}

/// `resume`: wakes `thread`. The hardware forgets a wake-up sent to a running thread, so this
/// spins until `thread` has stopped. No memory access moves across it.
///
/// # Safety
///
/// `thread` must be at, or on its way to, a [`stop`] that waits for this very call.
#[inline(always)]
pub unsafe fn resume(thread: u32) {
    on_dpu!([thread] {
        // SAFETY: the caller vouches that the thread expects to go on.
        unsafe { asm!("2: resume {0}, 0, nz, 2b", in(reg) thread, options(nostack)) }
    })
}

/// [`resume`]s each of the threads `0..count` but this one, with two instructions for each.
///
/// # Safety
///
/// `count` is not 0, and each of those threads is as `resume` requires.
#[inline(always)]
pub unsafe fn resume_others(count: u32) {
    on_dpu!([count] {
        // SAFETY: the caller vouches for the others, and resuming a running thread does nothing.
        unsafe {
            asm!(
                "2: resume {thread}, 0, z, 3f",
                "jneq id, {thread}, 2b",
                "3: add {thread}, {thread}, -1, pl, 2b",
                thread = inout(reg) count.wrapping_sub(1) => _,
                options(nostack),
            );
        }
    })
}

/// `time`: the DPU's performance counter, in units of 16.
#[inline(always)]
pub fn time() -> u32 {
    on_dpu!([] {
        let count;
        // SAFETY: it writes only its result.
        unsafe { asm!("time {0}", out(reg) count, options(nostack)) };
        count
    })
}

/// `time_cfg`: reads the counter as [`time`] does, and configures it.
///
/// Bit 0 of `configuration` resets the count. Bits 2 and 1 choose what to count: 0 the same as
/// before, 1 cycles, 2 instructions, 3 nothing. v1B also has the operands 14 to count both, and
/// 10 and 12 to halt both and show cycles or instructions.
///
/// All tasklets share the counter, so this spoils the measurements of `dpu_rt::counter`.
#[inline(always)]
pub fn time_cfg(configuration: u32) -> u32 {
    on_dpu!([configuration] {
        let count;
        // SAFETY: it writes only its result and the counter.
        unsafe {
            asm!("time_cfg {0}, {1}", lateout(reg) count, in(reg) configuration, options(nostack));
        }
        count
    })
}

/// `fault`: halts the whole DPU and shows `CODE` to the host.
#[inline(always)]
pub fn fault<const CODE: u32>() -> ! {
    // A debugger steps over code 0, and the field is a signed 24-bit number.
    const { assert!(CODE != 0 && CODE < 1 << 23, "a fault code is from 1 to 0x7F_FFFF") };
    on_dpu!([] {
        // SAFETY: nothing runs after a fault.
        unsafe { asm!("fault {0}", const CODE, options(noreturn, nostack)) }
    })
}

/// `nop`: takes one slot.
#[inline(always)]
pub fn nop() {
    on_dpu!([] {
        // SAFETY: it does nothing.
        unsafe { asm!("nop", options(nomem, nostack)) }
    })
}
