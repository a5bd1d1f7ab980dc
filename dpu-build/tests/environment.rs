//! What depends on the process's environment: build scripts, toolchains and fetching.
//!
//! Each test runs this executable again, as the child whose environment it controls.

mod support;

use std::{
    env, fs,
    os::unix::fs::PermissionsExt,
    path::Path,
    process::{Command, Output},
};

use dpu_build::{Chip, Target};
use support::{manifest, project, run, write, write_helper};
use tempfile::tempdir;

const CHILD: &str = "DPU_BUILD_TEST_CHILD";

fn is_child() -> bool {
    env::var_os(CHILD).is_some()
}

fn child(test: &str) -> Command {
    let mut command = Command::new(env::current_exe().unwrap());
    command.args(["--exact", test, "--nocapture", "--quiet"]).env(CHILD, "1");
    command
}

fn stderr(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

fn script(path: &Path, body: &str) {
    write(path, &format!("#!/bin/sh\n{body}\n"));
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn a_build_script_follows_its_kernel() {
    if is_child() {
        return dpu_build::build("../kernel");
    }
    Target::prepare(Chip::V1A).unwrap();
    let root = tempdir().unwrap();
    let root = &root.path().join("a project");
    let expression = r#"helper::f(x * 1) + option_env!("BONUS").map_or(0, str::len) as u32"#;
    _ = project(root, expression);

    // The build script runs the child, which saves compiling dpu-build once more.
    let child = child("a_build_script_follows_its_kernel");
    let (program, arguments) = (child.get_program(), child.get_args().collect::<Vec<_>>());
    let build_script = format!(
        "fn main() {{
            let mut child = std::process::Command::new({program:?});
            assert!(child.args({arguments:?}).env({CHILD:?}, \"1\").status().unwrap().success());
        }}"
    );
    let main = r#"fn main() {
        let elf = include_bytes!(concat!(env!("OUT_DIR"), "/kernel.elf"));
        std::io::Write::write_all(&mut std::io::stdout(), elf).unwrap();
    }"#;
    write(&root.join("host/Cargo.toml"), &manifest("host", ""));
    write(&root.join("host/build.rs"), &build_script);
    write(&root.join("host/src/main.rs"), main);
    let cargo = |subcommand: &str, variables: &[(&str, &str)]| {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args([subcommand, "--color=never"]).current_dir(root.join("host"));
        cargo.env("CARGO_TARGET_DIR", root.join("target")).env_remove("DPU_TARGET_DIR");
        // Flags that would ruin a kernel.
        cargo.env("RUSTFLAGS", "-Ctarget-cpu=native -Dwarnings");
        cargo.envs(variables.iter().copied()).output().unwrap()
    };

    let first = cargo("run", &[]);
    assert!(first.status.success(), "{}", stderr(&first));
    assert_eq!(run(&first.stdout), 11);
    // The first build wrote the kernel's Cargo.lock, which is a change.
    cargo("run", &[]);
    assert!(!stderr(&cargo("run", &[])).contains("Compiling"));
    assert_eq!(run(&cargo("run", &[("BONUS", "abc")]).stdout), 14);

    write_helper(root, "let unused = 0; x + 20");
    let edited = cargo("run", &[("BONUS", "abc")]);
    assert_eq!(run(&edited.stdout), 24);
    assert!(stderr(&edited).contains("unused variable: `unused`"));

    // The host's clippy would object to the kernel's `x * 1`.
    let linted = cargo("clippy", &[]);
    assert!(linted.status.success() && !stderr(&linted).contains("has no effect"));

    write_helper(root, "missing");
    let broken = cargo("run", &[]);
    assert!(!broken.status.success() && stderr(&broken).contains("cannot find value `missing`"));
}

#[test]
fn another_rustc_is_refused_by_name() {
    if is_child() {
        return eprintln!("{}", Target::prepare(Chip::V1A).unwrap_err());
    }
    let root = tempdir().unwrap();
    let rustc = root.path().join("rustc");
    script(&rustc, "echo 'release: 1.96.0-nightly'");
    let output = child("another_rustc_is_refused_by_name").env("RUSTC", rustc).output().unwrap();
    assert!(stderr(&output).contains("rustc 1.96.0-nightly is not supported"));
}

#[test]
fn missing_sources_are_fetched_with_conda_or_else_rustup() {
    if is_child() {
        return eprintln!("{}", Target::prepare(Chip::V1A).unwrap_err());
    }
    let root = tempdir().unwrap();
    let bin = root.path();
    script(&bin.join("rustc"), r#"[ "$1" = -vV ] && echo 'release: 1.95.0' || echo "$PATH""#);
    for (fetcher, request) in [("rustup", "component add rust-src"), ("conda", "rust-src=1.95.0")] {
        script(&bin.join(fetcher), r#"echo "$@ refused"; exit 1"#);
        let mut child = child("missing_sources_are_fetched_with_conda_or_else_rustup");
        child.env("PATH", bin).env("DPU_CACHE_DIR", bin.join("cache"));
        let said = stderr(&child.env_remove("RUSTC").env_remove("DPU_RUST_SRC").output().unwrap());
        assert!(said.contains(&format!("note: fetching rust-src 1.95.0 with {fetcher}")), "{said}");
        assert!(said.contains(&format!("{request} refused")), "{said}");
    }
}
