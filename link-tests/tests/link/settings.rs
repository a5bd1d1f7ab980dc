//! A kernel gives the same results whatever it was built with, and whatever the DPU held before.

use std::{array, path::Path, process::Command, sync::Mutex};

use dpu_build::{Chip, Target};
use dpu_host::{Memory, Program};
use sim_harness::{Dpu, Image, Outcome};

use crate::{
    kernel::{CYCLE_LIMIT, Kernel},
    source::{KERNELS, Source, assert_says},
};

#[path = "../../kernels/src/workload.rs"]
mod workload;

fn input() -> [u32; 64] {
    array::from_fn(|index| (index as u32 + 1).wrapping_mul(0x9e37_79b9) >> (index % 7))
}

fn digest() -> u64 {
    input().chunks_mut(16).fold(0, |all, part| all ^ workload::digest(part))
}

const RANGE_PANIC: &str = "range end index 17 out of range for slice of length 16";

fn assert_rich_works(kernel: &Kernel, message: &str) {
    let mut dpu = kernel.load();
    dpu.broadcast("INPUT", &input()).unwrap();
    for arrivals in ["4 arrivals", "8 arrivals"] {
        kernel.finishes(&mut dpu);
        assert_eq!(dpu.get::<u64>(0, "DIGEST").unwrap(), digest(), "{}", kernel.label);
        assert_says(&dpu.log(0).unwrap().concat(), &[arrivals]);
    }
    dpu.set("LEN", 17u32).unwrap();
    let place = Source::of("rich").place("LEN.get()");
    assert_says(&kernel.fails(&mut dpu).cause, &[&place, message]);
}

#[test]
fn dpu_build_in_both_profiles() {
    for kernel in Kernel::in_both_profiles("rich") {
        assert_rich_works(kernel, RANGE_PANIC);
    }
}

#[test]
fn results_do_not_depend_on_what_memory_and_registers_held() {
    for Kernel { label, program } in Kernel::in_both_profiles("rich") {
        let image = Image::new(program.executable());
        let address = |name| program.symbol(name).unwrap().address;
        let runs = (0..32).map(|seed| {
            let (mut dpu, mut result) = (Dpu::new(&image, seed), [0; 8]);
            let input = input().map(u32::to_le_bytes);
            dpu.write(Memory::Mram, address("INPUT"), input.as_flattened()).unwrap();
            let run = dpu.launch(CYCLE_LIMIT);
            assert_eq!(run.outcome, Outcome::Finished, "{label}, seed {seed}");
            dpu.read(Memory::Wram, address("DIGEST"), &mut result).unwrap();
            assert_eq!(u64::from_le_bytes(result), digest(), "{label}, seed {seed}");
            run.instructions
        });
        let counts: Vec<_> = runs.collect();
        assert!(counts.iter().all(|&count| count == counts[0]), "{label}: {counts:?}");
    }
}

#[derive(Clone, Copy, Debug)]
struct Settings {
    opt_level: &'static str,
    lto: &'static str,
    codegen_units: u32,
    /// Whether `RUSTFLAGS` is as in docs/building.md, or empty.
    documented_flags: bool,
}

impl Settings {
    /// Returns the kernel's size in instructions.
    fn check(self) -> usize {
        let kernel = self.build_with_plain_cargo();
        // rustc's own LTO can take the numbers out of the linker's reach.
        assert_rich_works(&kernel, if self.lto == "off" { RANGE_PANIC } else { "out of range" });
        kernel.code().len()
    }

    /// Builds `core` too, the first time that it is needed with these settings.
    fn build_with_plain_cargo(self) -> Kernel {
        // Every build writes the same file.
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = TURN.lock();
        Target::prepare(Chip::V1A).unwrap();
        let rust_src = dpu_build::doctor().into_iter().find(|check| check.name == "rust-src");
        let target_dir = Path::new(env!("CARGO_TARGET_TMPDIR")).join("plain-cargo");
        let flags = "-Cno-prepopulate-passes -Cdebuginfo=line-tables-only";
        let cargo = Command::new(env!("CARGO"))
            .current_dir(KERNELS)
            .args(["rustc", "--release", "--bin=rich", "-Zbuild-std=core", "-Zjson-target-spec"])
            .arg("--target=../../target-specs/dpu-v1a.json")
            // Without this, cargo would not link again after a change of the linker.
            .args(["--", &format!("--cfg=linker={:?}", dpu_link::IDENTITY)])
            .env("RUSTC_BOOTSTRAP", "1")
            .env("RUSTFLAGS", if self.documented_flags { flags } else { "" })
            .env("__CARGO_TESTS_ONLY_SRC_ROOT", rust_src.unwrap().detail)
            .env("CARGO_TARGET_DIR", &target_dir)
            .env("CARGO_TARGET_DPU_V1A_LINKER", env!("CARGO_BIN_EXE_linker-under-test"))
            .env("CARGO_PROFILE_RELEASE_OPT_LEVEL", self.opt_level)
            .env("CARGO_PROFILE_RELEASE_LTO", self.lto)
            .env("CARGO_PROFILE_RELEASE_CODEGEN_UNITS", self.codegen_units.to_string())
            .output()
            .unwrap();
        assert!(cargo.status.success(), "{self:?}: {}", String::from_utf8_lossy(&cargo.stderr));
        let program = Program::from_file(target_dir.join("dpu-v1a/release/rich")).unwrap();
        Kernel { label: format!("{self:?}"), program }
    }
}

/// The two that are furthest from what `dpu-build` asks of rustc.
#[test]
fn plain_cargo_unoptimised_and_optimised_by_rustc() {
    for (opt_level, lto, codegen_units) in [("0", "off", 16), ("z", "fat", 1)] {
        Settings { opt_level, lto, codegen_units, documented_flags: false }.check();
    }
}

#[test]
#[ignore = "builds `core` 40 times"]
fn plain_cargo_with_every_setting() {
    let mut failed = Vec::new();
    // The lengths have no common factor, so these are all combinations, the most varied first.
    for index in 0..5 * 3 * 4 {
        let opt_level = ["0", "3", "z", "1", "s"][index % 5];
        let lto = ["off", "thin", "fat"][index % 3];
        let (documented_flags, codegen_units) =
            [(false, 16), (true, 1), (false, 1), (true, 16)][index % 4];
        let settings = Settings { opt_level, lto, codegen_units, documented_flags };
        let outcome = std::panic::catch_unwind(|| settings.check());
        println!("{settings:?}: {:?} instructions", outcome.as_ref().ok());
        failed.extend(outcome.is_err().then_some(settings));
    }
    assert!(failed.is_empty(), "{failed:#?}");
}
