//! Logs and source lines of programs that the vendor's compiler built.

use std::{env, io::Write, path::PathBuf};

use dpu_host::{DpuSet, Program};

use crate::failures::failure;

const FOLDER_VARIABLE: &str = "DPU_VENDOR_PROGRAMS";

/// Loads the program at `<owner>/<repository>/<path>`, or says that it was skipped.
fn load(path: &str) -> Option<DpuSet> {
    let Some(folder) = env::var_os(FOLDER_VARIABLE) else {
        // The test harness would hide `eprintln!`.
        let notice = format!("skipped {path}: {FOLDER_VARIABLE} is not set\n");
        std::io::stderr().write_all(notice.as_bytes()).unwrap();
        return None;
    };
    Some(DpuSet::new(&Program::from_file(PathBuf::from(folder).join(path)).unwrap(), 2).unwrap())
}

#[test]
fn printf_gives_lines() {
    let Some(mut dpus) = load("BSC-PIM/UPmem-example/no_doc/helloworld_exp/helloworld") else {
        return;
    };
    dpus.launch().unwrap();
    assert_eq!(dpus.log(1).unwrap(), ["Hello World!"]);
}

#[test]
fn a_fault_has_its_c_source_line() {
    let Some(mut dpus) = load("852866031/prim-benchmarks-insight/VA/bin/dpu_code") else { return };
    // The second vector would start past the end of MRAM.
    dpus.copy_to(0, "DPU_INPUT_ARGUMENTS", &[8_u32, 8, 0]).unwrap();
    dpus.copy_to(1, "DPU_INPUT_ARGUMENTS", &[8_u32, 64 << 20, 0]).unwrap();
    let error = failure(&mut dpus);
    println!("{error}");
    let [failure] = &error.failures[..] else { panic!("{error}") };
    assert!(failure.to_string().starts_with("DPU 1, tasklet 0: DMA fault: 8 bytes at 0x4"));
    let frame = &failure.tasklets[0].backtrace[1];
    let location = frame.location.as_ref().unwrap();
    assert_eq!(frame.function.as_deref(), Some("main_kernel1"));
    assert!(location.file.ends_with("dpu/task.c") && location.line == 67, "{location}");
}
