//! Each file in `misuse/` must fail to compile with the errors beside it. `TRYBUILD=overwrite`
//! rewrites those.

#[test]
fn misuse_is_a_compile_error() {
    trybuild::TestCases::new().compile_fail("tests/misuse/*.rs");
}
