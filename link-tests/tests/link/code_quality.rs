//! Guards on what instruction selection and register allocation achieve.

use dpu_isa::{Instruction, Reg};

use crate::kernel::{Function, Kernel};

fn function(name: &str) -> Function {
    Kernel::new("quality").function(&format!("quality::{name}"))
}

fn count(code: &[Instruction], mnemonic: &str) -> usize {
    code.iter()
        .filter(|instruction| instruction.to_string().split(' ').next() == Some(mnemonic))
        .count()
}

/// At most `limit` instructions before the return.
#[track_caller]
fn assert_within(function: &Function, limit: usize) {
    assert!(function.code.len() <= limit + 1, "{function}");
}

/// Each run of instructions from the target of a backward jump to that jump.
fn loops(function: &Function) -> impl Iterator<Item = &[Instruction]> {
    function.code.iter().enumerate().filter_map(|(end, instruction)| {
        let start = usize::from(instruction.target()?.0.checked_sub(function.start.0)?);
        (start <= end).then(|| &function.code[start..=end])
    })
}

/// Some loop takes at most `limit` instructions for each that has this mnemonic.
#[track_caller]
fn assert_loop_within(function: &Function, mnemonic: &str, limit: f64) {
    let is_within =
        |body: &[Instruction]| body.len() as f64 <= limit * count(body, mnemonic) as f64;
    assert!(loops(function).any(is_within), "{function}");
}

#[test]
fn offsets_and_addresses_of_statics_fold_into_loads() {
    assert_within(&function("field"), 4 + 3);
    assert_within(&function("table"), 3);
}

#[test]
fn constants_of_32_bits_are_immediates() {
    assert_within(&function("immediates"), 2);
}

#[test]
fn a_shift_folds_into_an_addition() {
    let function = function("shift_add");
    assert_eq!(count(&function.code, "lsl_add"), 1, "{function}");
    assert_within(&function, 1);
}

#[test]
fn small_products_call_no_routine() {
    assert_within(&function("bytes"), 1);
    assert_within(&function("by_ten"), 2);
}

#[test]
fn a_loops_jump_rides_on_its_counter() {
    assert_loop_within(&function("count_down"), "nop", 2.0);
}

#[test]
fn loops_over_any_slice_are_unrolled_and_paired_and_use_no_stack() {
    for (name, for_two_words) in [("sum", 3.5), ("scale", 4.5)] {
        let function = function(name);
        assert_loop_within(&function, "ld", for_two_words);
        let mut registers = function.code.iter().flat_map(Instruction::registers_read);
        assert!(!registers.any(|register| register == Reg::STACK), "{function}");
    }
}

#[test]
fn numbers_of_64_bits_move_in_pairs() {
    let function = function("add_wide");
    assert_eq!(["ld", "sd"].map(|mnemonic| count(&function.code, mnemonic)), [2, 1], "{function}");
    assert_within(&function, 5);
}

#[test]
fn the_base_of_mram_folds_away() {
    let function = function("fetch");
    let counts = ["ldma", "add", "sub"].map(|mnemonic| count(&function.code, mnemonic));
    assert_eq!(counts, [1, 0, 0], "{function}");
    assert_within(&function, 4);
}

#[test]
fn a_lock_that_is_named_has_a_constant_bit() {
    let function = function("locked");
    let counts = ["acquire", "release"].map(|mnemonic| count(&function.code, mnemonic));
    assert_eq!(counts, [1, 1], "{function}");
    assert_within(&function, 3);
}

#[test]
fn an_unrolled_loop_has_one_pointer_and_no_bounds_checks() {
    assert_loop_within(&function("running_sums"), "sd", 4.75);
}

#[test]
fn a_buffer_that_a_transfer_fills_is_not_zeroed_first() {
    let function = function("running_sums");
    assert_eq!(count(&function.code, "call"), 1, "only `output` needs `memset` in {function}");
}

#[test]
fn bytes_are_multiplied_out_of_doublewords() {
    assert_loop_within(&function("dot"), "ld", 12.0);
}
