//! The functions that `dpu-link` turns into instructions.

unsafe extern "C" {
    pub safe fn __dpu_id() -> u32;
    pub fn __dpu_ldma(wram: *mut u8, mram: u32, bytes: u32);
    pub fn __dpu_sdma(wram: *const u8, mram: u32, bytes: u32);
    pub fn __dpu_acquire(bit: u32);
    pub fn __dpu_release(bit: u32);
    pub safe fn __dpu_mul_step(pair: u64, a: u32, shift: u32) -> u64;
    pub safe fn __dpu_div_step(pair: u64, a: u32, shift: u32) -> u64;
}
