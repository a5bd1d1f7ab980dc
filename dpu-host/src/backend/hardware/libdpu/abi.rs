//! The C types of `libdpu`, for 64-bit hosts. Only [`Context`] differs between versions.

use std::ffi::c_void;

/// `dpu_error_t`. Only 0 means the same in every version.
pub type Code = u32;

pub const OK: Code = 0;
pub const ALLOCATE_ALL: u32 = u32::MAX;
pub const SYNCHRONOUS: u32 = 1;
pub const TO_DPU: u32 = 0;
pub const FROM_DPU: u32 = 1;
pub const DEFAULT_FLAGS: u32 = 0;
/// In [`Context::scheduling`], a thread that was not running.
pub const NOT_SCHEDULED: u8 = 0xFF;

/// A `dpu_t *` or a `dpu_rank_t *`.
pub type Opaque = *mut c_void;

/// `dpu_set_t`. `dpu_free` compares its padding too, so every byte must survive a copy.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Set {
    kind_and_padding: u64,
    /// The `dpu_t *` of a single DPU, or else the number of ranks and padding.
    pub dpu: Opaque,
    ranks: Opaque,
}

/// `dpu_symbol_t`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Symbol {
    pub address: u32,
    pub size: u32,
}

/// `dpu_set_rank_iterator_t` if `Outer` is a pointer to the set, and `dpu_set_dpu_iterator_t` if it
/// is the former. The library leaves `next` uninitialised at the end.
#[repr(C)]
pub struct Cursor<Outer> {
    outer: Outer,
    count: u32,
    next_index: u32,
    pub has_next: bool,
    pub next: std::mem::MaybeUninit<Set>,
}

pub type RankCursor = Cursor<*mut Set>;
pub type DpuCursor = Cursor<RankCursor>;

/// `dpu_context_t` of SDK 2024.2.
#[derive(Default)]
#[repr(C)]
pub struct Context {
    pub threads: u32,
    pub registers_each: u32,
    atomic_bits: u32,
    iram_instructions: u16,
    pub mram_bytes: u32,
    wram_words: u32,
    pub memories: [Opaque; 3],
    pub registers: *mut u32,
    pub pcs: *mut u16,
    atomic_bits_and_flags: [Opaque; 3],
    running_threads: u8,
    pub scheduling: *mut u8,
    /// Whether there was a breakpoint, a DMA fault and a memory fault.
    pub faults: [u8; 3],
    /// The thread of each.
    pub fault_threads: [u8; 3],
    pub breakpoint_code: u32,
    /// Not the library's: room for what another version may write before it is found out.
    spare: [u64; 32],
}

#[cfg(target_pointer_width = "64")]
const _: () = {
    assert!(size_of::<Set>() == 24 && size_of::<RankCursor>() == 48);
    assert!(size_of::<DpuCursor>() == 88 && std::mem::offset_of!(Context, spare) == 120);
};
