//! The MRAM table of `docs/runtime-costs.md`.

#[test]
fn mram() {
    crate::costs::check_table("costs_mram", dpu_build::Chip::V1A, |_| ());
}
