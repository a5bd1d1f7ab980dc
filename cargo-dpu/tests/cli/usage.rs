//! What all commands share.

use std::{fs::File, io, process::Command};

use dpu_isa::Chip;

use crate::{Ended, Folder, elf::Elf};

fn program(code: &str) -> Elf {
    Elf::new(Some(Chip::V1A), Some(1), code)
}

#[test]
fn files_that_are_not_programs_are_refused_with_the_cause() {
    let whole = program("stop").build();
    let folder = Folder::with(&[
        ("empty", b""),
        ("text", b"fn main() {}"),
        ("foreign", &[&whole[..18], &[62], &whole[19..]].concat()),
        ("short", &whole[..whole.len() - 1]),
        ("stripped", &program("stop").build_stripped()),
        ("large", &program(&"nop;".repeat(4097)).build()),
    ]);
    for command in ["run", "objdump", "size"] {
        for (file, cause) in [
            ("absent", "cannot read absent"),
            (".", "cannot read ."),
            ("empty", "the file is empty"),
            ("text", "not an ELF file"),
            ("foreign", "for x86-64"),
            ("short", "cut short"),
            ("stripped", "without its symbol table"),
            ("large", "needs 4097 instructions"),
        ] {
            folder.dpu(&format!("{command} {file}")).refuses(cause);
        }
    }
}

#[test]
fn bad_usage_has_status_2() {
    let folder = Folder::with(&[("broken/Cargo.toml", b"[package")]);
    folder.dpu("").refuses("Usage: cargo dpu");
    folder.dpu("launch").refuses("unrecognized subcommand");
    folder.dpu("build --chip v2").refuses("the chips are v1a and v1b");
    folder.dpu("build --manifest-path absent/Cargo.toml").refuses("no kernel crate here");
    folder
        .dpu("run --manifest-path broken/Cargo.toml")
        .refuses("cannot read the kernel's manifest");
}

#[test]
fn both_binaries_run_without_cargo() {
    let version = Ended::run(Command::new(env!("CARGO_BIN_EXE_cargo-dpu")).arg("--version"));
    version.exits(0).prints(env!("CARGO_PKG_VERSION"));
    let help = Ended::run(Command::new(env!("CARGO_BIN_EXE_dpu-link")).arg("--help"));
    help.exits(0).prints("Usage: dpu-link");
}

#[test]
fn closed_pipes_change_no_exit_status() {
    let folder = Folder::with(&[("a.elf", &program(&"fault 1;".repeat(4000)).build())]);
    for (arguments, status) in
        [("objdump a.elf", 0), ("size a.elf", 0), ("--help", 0), ("run a.elf", 1), ("run b.elf", 2)]
    {
        let (_, writer) = io::pipe().unwrap();
        let mut command = folder.command(arguments);
        Ended::run(command.stdout(writer.try_clone().unwrap()).stderr(writer)).exits(status);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    let folder = Folder::with(&[("a.elf", &program("stop").build())]);
    let full = File::options().write(true).open("/dev/full").unwrap();
    Ended::run(folder.command("size a.elf").stdout(full)).exits(1).complains("cannot write");
}

#[test]
fn doctor_says_what_is_broken() {
    let folder = Folder::with(&[("file", b"")]);
    folder.dpu("doctor").exits(0).prints("ok       rustc").prints("can build kernels");
    let cache = folder.0.path().join("file/cache");
    Ended::run(folder.command("doctor").env("DPU_CACHE_DIR", cache))
        .exits(1)
        .prints("BROKEN   cache");
}
