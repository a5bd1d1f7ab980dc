//! The commands on kernel crates.

use std::{fs, path::Path};

use dpu_isa::{Chip, executable::Executable};
use serde_json::json;

use crate::{Ended, Folder};

const SQUARES: &str = r#"#![no_std]
#![no_main]
use dpu_rt::prelude::*;

#[mram]
static INPUT: [u32; 64];
#[host]
static LEN: u32 = 0;
#[host(name = "total")]
static TOTAL: u32 = 0;

#[entry]
fn main() {
    let mut block = DmaBuf::<u32, 8>::zeroed();
    let part = &mut block[..LEN.get() as usize];
    INPUT.read(0, part);
    TOTAL.set(sum_of_squares(part, TOTAL.get()));
    info!("total {}", TOTAL.get());
}

#[inline(never)]
fn sum_of_squares(values: &[u32], start: u32) -> u32 {
    values.iter().fold(start, |sum, value| sum + value * value)
}
"#;

impl Folder {
    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }
}

/// Tests share a target directory, so each names its crate differently.
fn kernel(name: &str, source: &str) -> Folder {
    let runtime = json!(Path::new(env!("CARGO_MANIFEST_DIR")).join("../dpu-rt"));
    let manifest = format!(
        "[package]\nname = \"{name}\"\nedition = \"2024\"\n\
         [dependencies]\ndpu-rt.path = {runtime}\n[workspace]\n"
    );
    Folder::with(&[
        ("Cargo.toml", manifest.as_bytes()),
        ("src/main.rs", source.as_bytes()),
        ("input", &[3u32, 4, 1 << 16].map(u32::to_le_bytes).concat()),
    ])
}

#[test]
fn run_builds_the_current_kernel() {
    let folder = kernel("cli-run", SQUARES);
    let run = folder.dpu("run --json --set INPUT=@input --set LEN=2 --launches 2 --get total");
    let run = run.exits(0).json();
    assert_eq!((&run["status"], &run["symbols"]), (&json!("ok"), &json!({ "total": "32000000" })));
    assert!(run["log"][1].as_str().unwrap().ends_with("total 50"), "{run}");

    let panic = folder.dpu("run --set LEN=9").exits(1).prints("status:       fault");
    panic.complains("range end index 9 out of range").complains("src/main.rs:15:");
}

#[test]
fn only_the_dev_profile_checks_for_overflow() {
    let folder = kernel("cli-profile", SQUARES);
    let run = "run --set INPUT=@input --set LEN=3 --get total";
    folder.dpu(run).exits(0).prints("total = 25 ");
    folder.dpu(&format!("{run} --profile dev")).exits(1).complains("multiply with overflow");
}

#[test]
fn build_writes_the_file_that_it_names() {
    let folder = kernel("cli-build", SQUARES);
    let below = folder.0.path().join("src");
    let built = Ended::run(folder.command("build").current_dir(below)).exits(0);
    folder.dpu("build --release --manifest-path Cargo.toml -o a.elf").exits(0);
    assert_eq!(fs::read(built.stdout.trim_end()).unwrap(), folder.read("a.elf"));

    assert_eq!(folder.dpu("build --quiet --chip v1b -o b.elf").exits(0).stderr, "");
    assert_eq!(Executable::parse(&folder.read("b.elf")).unwrap().chip(), Chip::V1B);
    folder.dpu("run b.elf").exits(0).prints("simulated at 400 MHz");
    folder.dpu("build -o absent/a.elf").refuses("cannot write absent/a.elf");
}

#[test]
fn objdump_and_size_know_the_source() {
    let folder = kernel("cli-inspect", SQUARES);
    folder
        .dpu("objdump")
        .exits(0)
        .prints("\ncli_inspect::sum_of_squares:\n")
        .prints(" <cli_inspect::sum_of_squares>\n")
        .prints("src/main.rs:16  INPUT.read(0, part);\n")
        .prints("src/main.rs:23  values.iter().fold(");
    let size = folder.dpu("size").exits(0).prints("  cli_inspect::sum_of_squares\n");
    size.prints("256  INPUT\n").prints("Stack of each tasklet");
}

#[test]
fn objdump_never_quotes_another_crate() {
    let folder = kernel("cli-quote", SQUARES);
    folder.write("host/src/main.rs", "the host's line\n".repeat(30).as_bytes());
    let from_host = |arguments| {
        Ended::run(folder.command(arguments).current_dir(folder.0.path().join("host"))).exits(0)
    };
    from_host("build -o a.elf");
    from_host("objdump a.elf").prints("src/main.rs:23\n");
    from_host("objdump --manifest-path ../Cargo.toml").prints("src/main.rs:23  values.iter()");
}

#[test]
fn a_kernel_that_does_not_compile_has_status_1() {
    let folder = kernel("cli-broken", &SQUARES.replace("as usize", "as u8"));
    folder.write("a.elf", b"earlier");
    for command in ["build -o a.elf", "run --json", "check"] {
        assert_eq!(folder.dpu(command).exits(1).complains("src/main.rs:15:").stdout, "");
    }
    assert_eq!(folder.read("a.elf"), b"earlier");
}

#[test]
fn clippy_takes_its_own_arguments() {
    let folder = kernel("cli-clippy", &SQUARES.replace("value * value", "value * value * 1"));
    folder.dpu("clippy").exits(0).complains("identity_op");
    folder.dpu("clippy -- -D warnings").exits(1).complains("does not pass `cargo clippy`");
}

/// Only unstable Rust can ask for vectors, and the kernel checks its own results.
#[test]
fn vector_types_compile_where_the_user_allows_unstable_features() {
    let folder = kernel("cli-vectors", include_str!("vectors_kernel.rs"));
    let mut command = folder.command("run --target-dir target");
    Ended::run(command.env("RUSTC_BOOTSTRAP", "1")).exits(0).prints("status:       ok");
}
