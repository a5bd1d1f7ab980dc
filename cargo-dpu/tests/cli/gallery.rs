//! `run --check` on the broken kernels in `tests/gallery`, and on a program in the vendor's style.

use std::{env, fs, path::Path};

use dpu_isa::{
    Chip,
    executable::abi::{self, IRAM_BASE},
};

use crate::{Folder, elf::Elf};

const UPDATE_VARIABLE: &str = "UPDATE_MESSAGES";

#[test]
fn each_kernel_gets_its_message() {
    let gallery = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/gallery");
    let built = dpu_build::Builder::new(&gallery).quiet(true).build();
    let built = built.unwrap_or_else(|error| panic!("{error}"));
    let folder = Folder::with(&[("a.elf", built.elf()), ("input", &[1; 40])]);
    let main = fs::read_to_string(gallery.join("src/main.rs")).unwrap();
    let list = main.lines().skip_while(|line| !line.starts_with("static CASES")).skip(1);

    let mut messages = String::new();
    for (number, case) in list.map_while(|line| line.trim().strip_suffix(',')).enumerate() {
        let run = |options: &str| {
            let common = "run a.elf --json --set INPUT=@input --get OUTPUT:40";
            folder.dpu(&format!("{common} --set CASE={number} {options}"))
        };
        let checked = run("--check --max-cycles 300000").json();
        let outcome =
            if checked["status"] == "ok" { run("--schedules 40").json() } else { checked };
        let (status, message) = (&outcome["status"], outcome["message"].as_str().unwrap());
        assert_eq!(status == "ok", case.starts_with("sound::"), "{case}: {message}");
        if let Some(seed) = outcome["schedule"].as_u64().filter(|_| status != "ok") {
            let replayed = run(&format!("--check --schedule {seed}")).exits(1).json();
            assert!(message.starts_with(replayed["message"].as_str().unwrap()), "{replayed}");
        }
        if status != "ok" {
            messages += &format!("{case}: {}\n{}\n", status.as_str().unwrap(), stable(message));
        }
    }

    let snapshot = gallery.join("messages.txt");
    if env::var_os(UPDATE_VARIABLE).is_some() {
        fs::write(&snapshot, &messages).unwrap();
    }
    let expected = fs::read_to_string(&snapshot).unwrap();
    for (found, expected) in messages.split("\n\n").zip(expected.split("\n\n")) {
        assert!(
            found == expected,
            "{found}\n\nis not (set {UPDATE_VARIABLE}=1 to accept)\n\n{expected}"
        );
    }
    assert_eq!(messages.len(), expected.len());
}

/// A message without what changes with the compiler and the runtime: their frames and addresses,
/// counts and seeds.
fn stable(message: &str) -> String {
    let is_kept = |line: &&str| {
        let line = line.trim_start();
        let is_foreign_frame = line.starts_with("in ") && !line.contains(" at src/");
        !is_foreign_frame && !line.starts_with("at instruction") && !line.starts_with("through ")
    };
    let lines = message.lines().filter(is_kept).map(|line| {
        let line = line.split(" (and ").next().unwrap();
        ["0x", "schedule ", "byte ", "cls r", ", r"].into_iter().fold(line.into(), mask_after)
            + "\n"
    });
    lines.collect()
}

/// Replaces each number that follows `marker`.
fn mask_after(line: String, marker: &str) -> String {
    let parts = line.split(marker).enumerate().map(|(index, part)| {
        if index > 0 && part.starts_with(|c: char| c.is_ascii_digit()) {
            format!("_{}", part.trim_start_matches(|c: char| c.is_ascii_hexdigit()))
        } else {
            part.into()
        }
    });
    parts.collect::<Vec<_>>().join(marker)
}

/// One tasklet with a stack of 64 bytes, whose `main` calls `leaf` twice.
fn vendors_program(leaf_frame: u8, leaf: &str) -> Folder {
    let code = format!(
        "ld d22, id8, 0; call r23, 3; stop true, .
         sd r22, 8, d22; add r22, r22, 16; move r0, 1; call r23, 11; move r0, 0; call r23, 11
         ld d22, r22, -8; jump r23
         {leaf}; jump r23"
    );
    let at = |index: u32| IRAM_BASE + 8 * index;
    let sizes = [&at(3).to_le_bytes()[..], &[16], &at(11).to_le_bytes(), &[leaf_frame]].concat();
    let elf = Elf::new(Some(Chip::V1A), Some(1), &code)
        .symbol(abi::END_SYMBOL, at(2), 0)
        .loaded(".data", 0, &[64, 0, 0, 0, 128, 0, 0, 0])
        .symbol(abi::STACK_TABLE_SYMBOL, 0, 8)
        .unloaded(".stack_sizes", &sizes);
    Folder::with(&[("a.elf", &elf.build())])
}

#[test]
fn a_vendors_frame_must_fit_its_stack() {
    vendors_program(48, "sw r22, 44, r0").dpu("run a.elf --check").exits(0);
    for (frame, leaf) in [(56, "add r1, r22, 0; sw r1, 52, r0"), (0, "sw r22, 52, r0")] {
        let folder = vendors_program(frame, leaf);
        folder.dpu("run a.elf").exits(0);
        let run = folder.dpu("run a.elf --check").exits(1).prints("status:       finding");
        run.complains("stack overflow: 72 bytes are needed of a stack of 64");
    }
}

#[test]
fn a_vendors_local_does_not_inherit_an_earlier_calls_value() {
    let leaf = "jz r0, .+2; sw r22, 0, 5; lw r1, r22, 0; jz r1, .+2; sw r22, 4, 1";
    let run = vendors_program(8, leaf).dpu("run a.elf --check").exits(1);
    run.complains("uninitialised WRAM, from the stack of tasklet 0, decides a branch");
}
