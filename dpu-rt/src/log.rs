//! The transport of `defmt-lite`: one buffer in MRAM, written under one lock.
//!
//! Only the log macros reach these statics, so the linker drops them from a kernel that has none.

#![cfg(target_os = "dpurte")]
#![expect(unsafe_code, reason = "the log's state is guarded by an atomic bit")]

use dpu_sys::MramAddress;

use crate::mram::{
    storage::{MramStorage, mram_uninit},
    transfer::Aligned,
};

const BUFFER_BYTES: usize = 1 << 20;
const CELL_BYTES: usize = 8;
/// The ELF address of the section `.dpu.log`.
const TABLE_BASE: usize = 0x0200_0000;

/// What the host reads, as `defmt_lite::decoder::State`. Accesses are volatile to keep it whole.
#[repr(C)]
struct State {
    used: usize,
    dropped: u32,
}

/// The line that is being written. It counts only once it ends, so a fault leaves no half line.
struct Line {
    cell: Aligned<[u32; 2]>,
    end: usize,
}

dpu_sys::atomic_bit! {
    /// Held from the beginning of a line to its end. Guards the statics below.
    static LOCK
}

#[unsafe(export_name = "__dpu_log_state")]
#[unsafe(link_section = ".dpu_host.launch")]
static mut STATE: State = State { used: 0, dropped: 0 };

#[unsafe(export_name = "__dpu_log_buffer")]
#[unsafe(link_section = ".mram.noinit")]
static BUFFER: MramStorage<[u8; BUFFER_BYTES]> = mram_uninit();

static mut LINE: Line = Line { cell: Aligned([0; 2]), end: 0 };

#[unsafe(no_mangle)]
fn __dpu_log_begin(entry: &'static [u8]) {
    // Inlining this wrapper leaves one constant argument at the call.
    #[inline(never)]
    fn begin(entry_offset: u32) {
        LOCK.acquire();
        // SAFETY: this tasklet holds the lock.
        unsafe {
            LINE.end = (&raw const STATE.used).read_volatile();
            __dpu_log_cell(entry_offset, dpu_sys::id());
        }
    }
    begin(entry.as_ptr().addr().wrapping_sub(TABLE_BASE) as u32);
}

/// # Safety
///
/// This tasklet holds the lock.
#[unsafe(no_mangle)]
#[inline(never)]
unsafe fn __dpu_log_cell(first: u32, second: u32) {
    // SAFETY: the caller holds the lock, and the cell goes inside the buffer.
    unsafe {
        let at = LINE.end;
        if at < BUFFER_BYTES {
            LINE.end = at + CELL_BYTES;
            LINE.cell.0 = [first, second];
            let into = MramAddress::of_static(&raw const BUFFER).byte_add(at);
            dpu_sys::sdma((&raw const LINE.cell).cast(), into, CELL_BYTES);
        }
    }
}

/// # Safety
///
/// This tasklet holds the lock.
#[unsafe(no_mangle)]
#[inline(never)]
unsafe fn __dpu_log_end() {
    // SAFETY: the caller holds the lock.
    unsafe {
        // A line that reached the end of the buffer may have lost cells.
        if LINE.end < BUFFER_BYTES {
            (&raw mut STATE.used).write_volatile(LINE.end);
        } else {
            let dropped = &raw mut STATE.dropped;
            dropped.write_volatile(dropped.read_volatile().wrapping_add(1));
        }
        LOCK.release();
    }
}
