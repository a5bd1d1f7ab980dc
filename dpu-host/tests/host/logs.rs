//! Finding and checking a DPU's log.

use defmt_lite::decoder;
use dpu_host::DpuSet;
use sim_harness::printf;

use crate::elf::Kernel;

fn with_log(state_symbol: &str, buffer_symbol: &str, state: [u32; 2]) -> DpuSet {
    Kernel::new("").host(state_symbol, bytemuck::bytes_of(&state)).mram(buffer_symbol, 16).load(1)
}

#[test]
fn a_kernel_without_a_log_has_no_lines() {
    assert_eq!(Kernel::new("").load(1).log(0).unwrap(), [""; 0]);
}

#[test]
fn printf_output_is_cut_into_lines() {
    let mut dpus = with_log(printf::STATE_SYMBOL, printf::BUFFER_SYMBOL, [16, 0]);
    dpus.broadcast(printf::BUFFER_SYMBOL, b"%s\0one\ntwo\n\0\0\0\0\0").unwrap();
    assert_eq!(dpus.log(0).unwrap(), ["one", "two"]);
}

#[test]
fn dropped_lines_are_counted() {
    let dpus = with_log(decoder::STATE_SYMBOL, decoder::BUFFER_SYMBOL, [0, 7]);
    assert_eq!(dpus.log(0).unwrap(), ["(the log is full; lines dropped: 7)"]);
}

#[test]
fn a_bad_state_is_an_error() {
    for (dpus, cause) in [
        (with_log(printf::STATE_SYMBOL, printf::BUFFER_SYMBOL, [8, 1]), "overflowed its buffer"),
        (with_log(printf::STATE_SYMBOL, printf::BUFFER_SYMBOL, [24, 0]), "claims 24 bytes"),
        (with_log(decoder::STATE_SYMBOL, decoder::BUFFER_SYMBOL, [!7, 0]), "claims 4294967288"),
    ] {
        let message = dpus.log(0).unwrap_err().to_string();
        assert!(message.contains("log of DPU 0") && message.contains(cause), "{message}");
    }
}
