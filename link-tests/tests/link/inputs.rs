//! `dpu-link` names an input that it cannot use, and writes nothing.

use std::{fs, path::Path, process::Command};

use tempfile::TempDir;

use crate::source::assert_says;

const SPEC: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../target-specs/dpu-v1a.json");

/// Needs no `core`, so rustc compiles it for any target.
const CRATE: &str = "#![feature(no_core)]\n#![no_core]\n";

struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn compile(&self, arguments: &[&str]) -> Vec<u8> {
        fs::write(self.0.path().join("tiny.rs"), CRATE).unwrap();
        let mut rustc = Command::new(Path::new(env!("CARGO")).with_file_name("rustc"));
        rustc.current_dir(&self.0).env("RUSTC_BOOTSTRAP", "1");
        rustc.args(["tiny.rs", "--crate-type=rlib", "-Zunstable-options", "-o", "tiny"]);
        assert!(rustc.args(arguments).status().unwrap().success());
        fs::read(self.0.path().join("tiny")).unwrap()
    }

    #[track_caller]
    fn refusal_of_file(&self, name: &str) -> String {
        let output = self.0.path().join("kernel.elf");
        fs::write(&output, "earlier").unwrap();
        let mut linker = Command::new(env!("CARGO_BIN_EXE_linker-under-test"));
        let ended = linker.arg(self.0.path().join(name)).arg("-o").arg(&output).output().unwrap();
        let message = String::from_utf8_lossy(&ended.stderr).into_owned();
        assert_eq!(ended.status.code(), Some(1), "{}: {message}", ended.status);
        assert_eq!(fs::read(output).unwrap(), b"earlier");
        message
    }

    #[track_caller]
    fn refusal(&self, bytes: &[u8]) -> String {
        fs::write(self.0.path().join("input"), bytes).unwrap();
        self.refusal_of_file("input")
    }
}

#[test]
fn a_missing_or_empty_file_or_text() {
    let folder = Folder::new();
    assert_says(&folder.refusal_of_file("absent.o"), &["absent.o: "]);
    assert_says(&folder.refusal(b""), &["input: not LLVM bitcode"]);
    assert_says(&folder.refusal(CRATE.as_bytes()), &["input: not LLVM bitcode"]);
}

#[test]
fn native_code() {
    let folder = Folder::new();
    assert_says(&folder.refusal(&folder.compile(&["--emit=obj"])), &["input: ", "native code"]);
    assert_says(&folder.refusal(&folder.compile(&[])), &["input(tiny", "native code"]);
}

#[test]
fn bitcode_for_another_target() {
    let folder = Folder::new();
    for target in
        ["x86_64-unknown-linux-gnu", "riscv64imac-unknown-none-elf", "wasm32-unknown-unknown"]
    {
        let bitcode = folder.compile(&["--emit=llvm-bc", "--target", target]);
        assert_says(&folder.refusal(&bitcode), &["input: built for", "not for the DPU"]);
    }
}

#[test]
fn a_program_without_an_entry_point() {
    let folder = Folder::new();
    assert_says(&folder.refusal(&folder.compile(&["--target", SPEC])), &["no entry point"]);
    assert_says(&folder.refusal(b"!<arch>\n"), &["no entry point"]);
}

#[test]
fn files_that_are_cut_short() {
    let folder = Folder::new();
    let bitcode = folder.compile(&["--emit=llvm-bc", "--target", SPEC]);
    for len in [4, 9, 64, bitcode.len() / 8 * 4] {
        assert_says(&folder.refusal(&bitcode[..len]), &["input: unreadable bitcode"]);
    }
    let archive = folder.compile(&["--target", SPEC]);
    for len in [20, archive.len() - 100] {
        assert_says(&folder.refusal(&archive[..len]), &["input: damaged archive"]);
    }
}
