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

/// From the target of the last backward jump to that jump.
#[track_caller]
fn last_loop(function: &Function) -> &[Instruction] {
    let found = function.code.iter().enumerate().rev().find_map(|(end, instruction)| {
        let start = usize::from(instruction.target()?.0.checked_sub(function.start.0)?);
        (start <= end).then(|| &function.code[start..=end])
    });
    found.unwrap_or_else(|| panic!("no loop in {function}"))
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
    let function = function("count_down");
    let body = last_loop(&function);
    assert_eq!(body.len(), count(body, "nop") + 1, "{function}");
}

#[test]
fn simple_loops_are_tight_and_use_no_stack() {
    for (name, work) in [("sum", 2), ("scale", 3)] {
        let function = function(name);
        let body = last_loop(&function);
        let elements = count(body, "lw") + 2 * count(body, "ld");
        assert!(body.len() <= work * elements + 2, "{function}");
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
