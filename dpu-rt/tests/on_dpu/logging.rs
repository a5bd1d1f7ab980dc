//! The log, from the macros to the host's lines.

use std::{env, process::Command};

use dpu_build::{Chip, Profile};
use dpu_host::DpuSet;

use crate::{builder, code, failure, launch, link, load, load_with, on_both_chips, with_each_team};

#[test]
fn every_kind_of_value_arrives() {
    for mut dpu in on_both_chips("logging") {
        let seed = -0x1234_5678_9ABC_DEF1_i64;
        dpu.set("SEED", seed).unwrap();
        launch(&mut dpu);
        let (byte, half, word) = (seed as u8, seed as u16, seed as u32);
        let expected = [
            format!("[1] INFO {} {} {} {seed}", seed as i8, seed as i16, seed as i32),
            format!("[1] INFO {byte:x} {half:#x} {word:#010x} {seed:b}"),
            format!("[1] INFO {} {:#x}     1|-1   |", i128::from(seed) << 64, seed as u128),
            "[1] WARN 1.5 2.0 0.12 true 'é'".into(),
            "[1] ERROR  \"eight by\" nine byte".into(),
            format!("[1] {seed} [1, 2] [0b] n"),
            "[1] [Point, Line(15, 2), Circle { radius: 0.5 }] (Some(5 V), 1..15)".into(),
            "[1] 15 Err(Empty)".into(),
        ];
        assert_eq!(dpu.log(0).unwrap(), expected);
    }
}

#[test]
fn lines_of_tasklets_stay_whole_and_in_order() {
    with_each_team("log_team", |dpu, size| {
        launch(dpu);
        let log = dpu.log(0).unwrap();
        assert_eq!(log.len(), 4 * size as usize);
        for id in 0..u64::from(size) {
            let prefix = format!("[{id}] ");
            let own: Vec<_> = log.iter().filter_map(|line| line.strip_prefix(&prefix)).collect();
            let expected = [
                format!("INFO {id} some text {:#x}", id << 40),
                format!("WARN inside {id}"),
                format!("[<{id}>]"),
                format!("ERROR {:?}", [id; 3]),
            ];
            assert_eq!(own, expected);
        }
    });
}

/// Lines for each of two tasklets that overflow the log.
const FLOOD: u32 = 22_000;

#[test]
fn a_full_log_drops_whole_lines_and_the_next_launch_empties_it() {
    let mut dpu = load("logging", Chip::V1A);
    dpu.set("FLOOD", FLOOD).unwrap();
    launch(&mut dpu);
    let mut log = dpu.log(0).unwrap();
    let notice = log.pop().unwrap();
    let dropped = 2 * FLOOD as usize - log.len();
    assert_eq!(notice, format!("(the log is full; lines dropped: {dropped})"));
    // Each tasklet may have been in the middle of a line.
    assert!(((992 << 10) / 24 - log.len()) < 2, "{}", log.len());
    let mut next = [0, 0];
    for line in log {
        let id = usize::from(line.starts_with("[1]"));
        assert_eq!(line, format!("[{id}] {} {id}", next[id]));
        next[id] += 1;
    }

    dpu.set("FLOOD", 1u32).unwrap();
    launch(&mut dpu);
    assert_eq!(dpu.log(0).unwrap().len(), 2);
}

#[test]
fn the_values_of_a_failure_reach_the_report_even_from_a_full_log() {
    let [release, dev] =
        [Profile::Release, Profile::Dev].map(|profile| load_with("logging", Chip::V1A, profile));
    let run = |built: &DpuSet, failure: u32, flood: u32| {
        let mut dpu = DpuSet::new(built.program(), 1).unwrap();
        dpu.set("SEED", 255i64).unwrap();
        dpu.set("FAILURE", failure).unwrap();
        dpu.set("FLOOD", flood).unwrap();
        dpu.launch().map_err(|error| error.to_string())
    };
    for (built, failure, flood, message) in [
        (
            &release,
            1,
            0,
            "assertion `left == right` failed: try 1\n  left: Line(255, 2)\n right: Point",
        ),
        (&release, 2, 0, "unwrap failed: 255"),
        (&release, 3, 0, "0xff {is} bad"),
        (&release, 4, 1, "no {values}"),
        (&release, 5, FLOOD, "255 V is too much"),
        (&dev, 6, 0, "assertion `left != right` failed\n  left: 255\n right: 255"),
    ] {
        let report = run(built, failure, flood).unwrap_err();
        assert!(report.contains("tasklet 1: panicked at src/bin/logging.rs:"), "{report}");
        assert!(report.contains(&format!(": {message}\n")), "{report}");
    }
    run(&release, 6, 0).unwrap();
}

const IS_CHILD: &str = "DPU_RT_TEST_IS_CHILD";

/// A test cannot change its own environment, so it runs itself again. This gives the output.
fn run_as_child(test: &str, variable: &str, value: &str) -> String {
    let mut child = Command::new(env::current_exe().unwrap());
    child.args([test, "--nocapture"]).env(IS_CHILD, "1").env(variable, value);
    let output = child.output().unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

#[test]
fn the_size_of_the_buffer_is_chosen_when_the_kernel_is_built() {
    if env::var_os(IS_CHILD).is_none() {
        let output = run_as_child("the_size_of_the_buffer", "DEFMT_LOG_BYTES", "4096");
        return assert!(output.contains("test result: ok. 1 passed"), "{output}");
    }
    // The variable rebuilds the runtime, so these settings must be those of no other test.
    let program = link(&builder("logging", Chip::V1B).feature("alloc"));
    assert_eq!(program.symbol("__sys_used_mram_end").unwrap().address, 4096);
    let mut dpu = DpuSet::new(&program, 1).unwrap();
    dpu.set("FLOOD", 100u32).unwrap();
    launch(&mut dpu);
    let mut log = dpu.log(0).unwrap();
    let notice = log.pop().unwrap();
    assert_eq!(notice, format!("(the log is full; lines dropped: {})", 200 - log.len()));
    assert!((164..=165).contains(&log.len()), "{}", log.len());

    dpu.set("SEED", 255i64).unwrap();
    dpu.set("FAILURE", 3u32).unwrap();
    let report = failure(&mut dpu).to_string();
    assert!(report.contains("0xff {is} bad"), "{report}");
}

#[test]
fn the_filter_is_applied_when_the_kernel_is_built() {
    if env::var_os(IS_CHILD).is_some() {
        let mut dpu = load("log_levels", Chip::V1A);
        launch(&mut dpu);
        return println!("<{}>", dpu.log(0).unwrap().join(", ").replace("[0] ", ""));
    }
    for (filter, expected) in [
        ("", "<INFO i, WARN w, ERROR e>"),
        ("error,log_levels::inner=trace", "<ERROR e, TRACE inner>"),
        ("inof", "`inof` in the environment variable DEFMT_LOG is not `LEVEL` or `MODULE=LEVEL`"),
    ] {
        let output = run_as_child("the_filter_is_applied", "DEFMT_LOG", filter);
        assert!(output.contains(expected), "{output}");
    }
}

#[test]
fn logging_is_small_and_free_when_unused() {
    let [none, one, three] = ["log_0", "log_1", "log_3"].map(|kernel| load(kernel, Chip::V1A));
    let size = |dpu: &DpuSet| code(dpu).len();
    let sizes = [&none, &one, &three].map(size);
    assert!(sizes[1] - sizes[0] <= 60 && sizes[2] - sizes[1] <= 2 * 10, "{sizes:?}");

    let silent = none.program().executable();
    assert!(silent.symbols().iter().all(|symbol| !symbol.name.contains("__dpu_log")));
    assert_eq!(none.program().symbol("__sys_used_mram_end").unwrap().address, 0);

    let has_text = |bytes: &[u8]| bytes.windows(6).any(|window| window == b"second");
    let talkative = three.program().executable();
    assert!(has_text(talkative.section(".dpu.log").unwrap()));
    assert!(!talkative.segments().any(|segment| has_text(segment.data)));
}
