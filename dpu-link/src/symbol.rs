//! The names that the runtime and the linker agree on; `docs/linker-contract.md` explains them.

/// What every name of the contract starts with.
pub const PREFIX: &str = "__dpu_";
pub const MAIN: &str = "__dpu_main";
pub const TASKLETS: &str = "__dpu_tasklets";
pub const RECURSION_STACK: &str = "__dpu_recursion_stack";
pub const VARIABLE_PREFIX: &str = "__dpu_var_";
pub const TYPE_PREFIX: &str = "__dpu_type_";
pub const FREE_WRAM: &str = "__dpu_free_wram";
pub const NEW_LOCK: &str = "__dpu_new_lock";
pub const STATIC_LOCKS: &str = "__dpu_static_locks";
pub const PANIC: &str = "__dpu_panic";
pub const PANIC_FORMAT: &str = "__dpu_panic_format";
/// These two are followed by the path of a test.
pub const TEST_MAIN_PREFIX: &str = "__dpu_test.main.";
pub const TEST_RECORD_PREFIX: &str = "__dpu_test.record.";

/// Parts a private symbol's name from the number that makes it unique in the program.
pub const PRIVATE_MARK: &str = "@in";

/// A symbol as the source spells it, without the hashes that depend on where it was built.
pub fn demangle(symbol: &str) -> String {
    let symbol = symbol.split_once(PRIVATE_MARK).map_or(symbol, |(name, _)| name);
    format!("{:#}", rustc_demangle::demangle(symbol))
}
