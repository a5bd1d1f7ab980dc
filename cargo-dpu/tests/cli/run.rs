//! `run`, on files assembled by hand.

use dpu_isa::Chip;
use dpu_isa::executable::abi::{self, IRAM_BASE, MRAM_BASE};
use serde_json::json;

use crate::{Folder, elf::Elf};

/// `a.elf`, with this code before its final `stop`.
fn program(code: &str) -> Folder {
    let source = format!("{code}; stop true, .");
    let length = dpu_isa::assemble(&source, dpu_isa::Pc(0), &|_| None).unwrap().len() as u32;
    let elf = Elf::new(Some(Chip::V1A), Some(1), &source)
        .symbol(abi::END_SYMBOL, IRAM_BASE + 8 * (length - 1), 0)
        .loaded(abi::HOST_SECTION, 0, &[0; 24])
        .symbol("TOTAL", 0, 4)
        .symbol("STEP", 4, 4)
        .symbol("WIDE", 8, 8)
        .symbol("kernel::BYTE", 16, 1)
        .loaded(".data", 24, &[0; 8])
        .symbol("__stdout_buffer_state", 24, 8)
        .reserved(".mram.noinit", MRAM_BASE, 64)
        .symbol("INPUT", MRAM_BASE, 64)
        .loaded(".mram", MRAM_BASE + 64, b"%s\0hi \"\n\0\0\0\0\0\0\0\0")
        .symbol("__stdout_buffer", MRAM_BASE + 64, 16)
        .symbol(abi::MRAM_HEAP_SYMBOL, MRAM_BASE + 80, 0);
    Folder::with(&[("a.elf", &elf.build())])
}

/// Adds `STEP` to `TOTAL` and logs a line, in six instructions.
fn adder() -> Folder {
    program("lw r0, zero, 0; lw r1, zero, 4; add r0, r0, r1; sw zero, 0, r0; sw zero, 24, 16")
}

#[test]
fn json_sums_over_launches() {
    let folder = adder();
    let cycles = folder.dpu("run a.elf --json").exits(0).json()["cycles"].as_u64().unwrap();
    assert!(cycles > 6);
    let run =
        folder.dpu("run a.elf --json --launches 3 --set TOTAL=0x100 --set STEP=-2 --get TOTAL");
    let mut run = run.exits(0).json();
    let mut seconds = |name| run.as_object_mut().unwrap().remove(name).unwrap().as_f64().unwrap();
    assert!((seconds("kernel_seconds") * 350e6 - 3.0 * cycles as f64).abs() < 2.0);
    assert!(seconds("transfer_seconds") > 0.0);
    assert_eq!(
        run,
        json!({
            "backend": "simulator",
            "status": "ok",
            "message": "",
            "launches": 3,
            "instructions": 18,
            "cycles": 3 * cycles,
            "log": ["hi \"", "hi \"", "hi \""],
            "symbols": { "TOTAL": "fa000000" },
        })
    );
}

#[test]
fn text_shows_log_values_and_cost() {
    let folder = adder();
    folder.write("input", b"0123456789");
    folder
        .dpu("run a.elf --set STEP=-2 --set INPUT=@input --get TOTAL --get INPUT:6")
        .exits(0)
        .prints("hi \"\nTOTAL = 4294967294 (0xfffffffe, signed -2)\n")
        .prints("INPUT = 6 bytes\n  00000000  30313233 3435\n")
        .prints("status:       ok\nran on:       the simulator (v1A, 1 tasklet, 1 launch)\n")
        .prints("instructions: 6\n")
        .prints("simulated at 350 MHz\ntransfers:    ");
}

#[test]
fn values_take_the_size_of_their_variable() {
    let folder = adder();
    folder.write("three", b"abc");
    let run = folder.dpu(
        "run a.elf --json --set WIDE=-1 --set WIDE=@three --set kernel::BYTE=200 \
         --set __sys_used_mram_end=@three --get WIDE --get WIDE:1 --get kernel::BYTE \
         --get __sys_used_mram_end:0x3",
    );
    assert_eq!(
        run.exits(0).json()["symbols"],
        json!({ "WIDE": "616263ffffffffff", "kernel::BYTE": "c8", "__sys_used_mram_end": "616263" })
    );
}

#[test]
fn floats_name_their_type() {
    let run = program("nop").dpu(
        "run a.elf --json --set STEP=1.5f32 --set WIDE=-2f64 --set TOTAL=0x1f32 \
         --get STEP --get WIDE --get TOTAL",
    );
    assert_eq!(
        run.exits(0).json()["symbols"],
        json!({ "STEP": "0000c03f", "WIDE": "00000000000000c0", "TOTAL": "321f0000" })
    );
}

#[test]
fn a_launch_that_fails_ends_the_run_and_keeps_its_results() {
    for (code, status, cause) in [
        ("lw r0, zero, 2", "fault", "tasklet 0"),
        ("fault 2", "fault", "division by zero"),
        ("stop; nop", "deadlock", "tasklet 0"),
        ("1: add r0, r0, 1; sw zero, 4, r0; jump 1b", "timeout", "5000"),
    ] {
        let folder = program(&format!("sw zero, 0, 7; {code}"));
        let command = "run a.elf --launches 2 --max-cycles 5000 --get TOTAL";
        folder.dpu(command).exits(1).prints(&format!("status:       {status}")).complains(cause);
        let run = folder.dpu(&format!("{command} --json")).exits(1).json();
        assert_eq!((&run["status"], &run["launches"]), (&json!(status), &json!(1)));
        assert_eq!(run["symbols"]["TOTAL"], "07000000");
        assert!(run["message"].as_str().unwrap().contains(cause), "{run}");
    }
}

#[test]
fn a_damaged_log_does_not_hide_the_results() {
    let run = program("sw zero, 24, 4096; sw zero, 0, 1").dpu("run a.elf --get TOTAL");
    run.exits(0).prints("TOTAL = 1 ").complains("warning: cannot read the log");
}

#[test]
#[cfg(target_os = "linux")]
fn the_environment_selects_hardware() {
    let folder = adder();
    let run = || {
        let mut command = folder.command("run a.elf --json --set STEP=7 --get STEP");
        let library = folder.0.path().join("libdpu.so");
        crate::Ended::run(command.env("DPU_BACKEND", "hardware").env("DPU_LIBDPU", library))
    };
    run().refuses("needs the vendor's libdpu");

    let mock = concat!(env!("CARGO_MANIFEST_DIR"), "/../dpu-host/tests/host/hardware/libdpu.c");
    let mut cc = std::process::Command::new("cc");
    cc.args([
        "-shared",
        "-fPIC",
        "-pthread",
        "-D_GNU_SOURCE",
        "-DMINIMAL",
        "-o",
        "libdpu.so",
        mock,
    ]);
    crate::Ended::run(cc.current_dir(&folder.0)).exits(0);
    let run = run().exits(0).json();
    assert_eq!([&run["backend"], &run["symbols"]["STEP"]], ["hardware", "07000000"]);
}

#[test]
fn bad_arguments_are_refused_before_the_launch() {
    let folder = program("fault 1");
    folder.write("large", &[0; 65]);
    folder.write("nothing", &[]);
    for (arguments, cause) in [
        ("--set STEP", "write SYMBOL=VALUE"),
        ("--set STEP=ten", "`ten` is not a decimal or hexadecimal integer"),
        ("--set STEP=4294967296", "in the range -2147483648 to 4294967295"),
        ("--set kernel::BYTE=-129", "has 1 byte, so its value must be in the range -128 to 255"),
        ("--set STEP=1.5", "for a float, write 1.5f32 or 1.5f64"),
        ("--set STEP=1.5f64", "`STEP` has 4 bytes, and that float has 8"),
        ("--set INPUT=1", "use --set INPUT=@FILE"),
        ("--set INPUT=@large", "`INPUT` has 64 bytes, and large is too large"),
        ("--set INPUT=@nothing", "cannot set `INPUT`: nothing is empty"),
        ("--set INPUT=@absent", "cannot read absent"),
        ("--set step=1", "no variable `step` (did you mean `STEP`?); it has `TOTAL`, `STEP`"),
        ("--get SUM", "no variable `SUM`"),
        ("--get main", "cannot reach `main`"),
        ("--get TOTAL:5", "`TOTAL` has 4 bytes, fewer than the 5 asked for"),
        ("--get TOTAL:-1", "`-1` is not a number of bytes"),
        ("--schedules 0", "0 is not in 1.."),
        ("--launches 0", "--launches"),
        ("--max-cycles 0", "--max-cycles"),
        ("--chip v1b", "a.elf is for v1A, not for v1B"),
        ("--profile dev", "cannot be used with"),
    ] {
        folder.dpu(&format!("run a.elf --json {arguments}")).refuses(cause);
    }
}
