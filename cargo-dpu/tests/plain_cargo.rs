//! The build without `dpu-build` that docs/building.md describes.

use std::{env, path::Path, process::Command};

use dpu_build::{Chip, Target};
use dpu_host::{DpuSet, Program};

#[test]
fn plain_cargo_builds_a_kernel_with_dpu_link() {
    Target::prepare(Chip::V1A).unwrap();
    let rust_src = dpu_build::doctor().into_iter().find(|check| check.name == "rust-src").unwrap();
    let linker_dir = Path::new(env!("CARGO_BIN_EXE_dpu-link")).parent().unwrap().to_owned();
    let inherited = env::var_os("PATH").unwrap();
    let path = env::join_paths([linker_dir].into_iter().chain(env::split_paths(&inherited)));
    // A new directory, because cargo does not link again when only the linker has changed.
    let target_dir = tempfile::tempdir().unwrap();

    let cargo = Command::new(env!("CARGO"))
        .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
        .args(["build", "--release", "--manifest-path", "examples/factorial/kernel/Cargo.toml"])
        .args(["-Zbuild-std=core", "-Zjson-target-spec", "--target", "target-specs/dpu-v1a.json"])
        .env("RUSTC_BOOTSTRAP", "1")
        .env("RUSTFLAGS", "-Cno-prepopulate-passes -Cdebuginfo=line-tables-only")
        .env("__CARGO_TESTS_ONLY_SRC_ROOT", rust_src.detail)
        .env("CARGO_TARGET_DIR", target_dir.path())
        .env("PATH", path.unwrap())
        .output()
        .unwrap();
    assert!(cargo.status.success(), "{}", String::from_utf8_lossy(&cargo.stderr));

    let program = Program::from_file(target_dir.path().join("dpu-v1a/release/factorial")).unwrap();
    let mut dpu = DpuSet::new(&program, 1).unwrap();
    dpu.launch().unwrap();
    assert_eq!(dpu.get::<i64>(0, "factorial").unwrap(), 120);
}
