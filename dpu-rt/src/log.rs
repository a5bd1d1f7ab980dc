//! The transport of `defmt-lite`: one buffer in MRAM, to which tasklets append a cell at a time.
//!
//! Only the log macros reach these statics, so the linker drops them from a kernel that has none.

#![cfg(target_os = "dpurte")]
#![expect(unsafe_code, reason = "the log's state is guarded by an atomic bit")]

use core::mem::MaybeUninit;

use defmt_lite::__private::{CELL_BYTES, Tag, buffer_bytes, head, room_for_lines};
use dpu_sys::MramAddress;
use volatile_register::RW;

const BUFFER_BYTES: usize = buffer_bytes(option_env!("DEFMT_LOG_BYTES"));

/// What the host reads, as `defmt_lite::decoder::State`.
#[repr(C)]
struct State {
    used: RW<usize>,
    refused_lines: RW<u32>,
}

#[repr(C, align(8))]
struct Cell([u32; 2]);

dpu_sys::atomic_bit! {
    /// Held while one cell is appended. Guards the statics below.
    static LOCK
}

// SAFETY: zeros are valid numbers.
#[unsafe(export_name = "__dpu_log_state")]
#[unsafe(link_section = ".dpu_host.launch")]
static mut STATE: State = unsafe { MaybeUninit::zeroed().assume_init() };

#[unsafe(export_name = "__dpu_log_buffer")]
#[unsafe(link_section = ".mram.noinit")]
static mut BUFFER: MaybeUninit<[u8; BUFFER_BYTES]> = MaybeUninit::uninit();

static mut CELL: Cell = Cell([0; 2]);

/// A bit for each tasklet that is about to panic. No launch follows one in which a bit is set.
static mut FAILING: u32 = 0;

/// Inlined with a constant tag, which leaves one call.
#[unsafe(no_mangle)]
fn __dpu_log_cell(tag: Tag, word: u32) {
    if tag == Tag::Failure {
        claim_reserve();
    }
    append(tag, word);
}

#[inline(never)]
fn claim_reserve() {
    LOCK.acquire();
    // SAFETY: this tasklet holds the lock.
    unsafe {
        FAILING |= 1 << dpu_sys::id();
        LOCK.release();
    }
}

#[inline(never)]
fn append(tag: Tag, word: u32) {
    LOCK.acquire();
    // SAFETY: this tasklet holds the lock, and the cell goes inside the buffer.
    unsafe {
        let state = &raw const STATE;
        let used = (*state).used.read();
        if used < const { room_for_lines(BUFFER_BYTES) }
            || used < BUFFER_BYTES && FAILING & 1 << dpu_sys::id() != 0
        {
            CELL = Cell([head(tag, dpu_sys::id()), word]);
            let into = MramAddress::of_static(&raw const BUFFER).byte_add(used);
            dpu_sys::sdma((&raw const CELL).cast(), into, CELL_BYTES);
            // Only now, so that a fault of another tasklet leaves no unwritten cell in the log.
            (*state).used.write(used + CELL_BYTES);
        } else if tag == Tag::Line {
            (*state).refused_lines.modify(|lines| lines.saturating_add(1));
        }
        LOCK.release();
    }
}
