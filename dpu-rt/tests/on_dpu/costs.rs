//! Measures the tables of `docs/runtime-costs.md`. `UPDATE_COSTS=1` rewrites them.

use std::{env, fmt::Write, fs, sync::Mutex};

use dpu_build::Chip;
use dpu_host::Program;

use crate::{bare::Bare, builder, link};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/runtime-costs.md");
const ROUNDS: u32 = 64;

struct Row {
    label: String,
    tasklets: u32,
    /// Of one round, for each tasklet.
    instructions: f64,
    /// Of one round.
    cycles: f64,
}

/// Measures a kernel that uses `kernels/src/costs.rs`. `prepare` gets each fresh DPU.
fn measure(program: &Program, prepare: fn(&mut Bare)) -> Vec<Row> {
    let run = |row: u32, tasklets: u32, rounds: u32| {
        let mut dpu = Bare::new(program);
        prepare(&mut dpu);
        for (name, value) in [("ROW", row), ("ACTIVE", tasklets), ("ROUNDS", rounds)] {
            dpu.set(name, 0, value);
        }
        let run = dpu.launch();
        (dpu, [run.instructions as f64, run.cycles as f64])
    };
    // The difference of two lengths leaves out the boot, and whatever only a first use costs.
    let per_round = |row, tasklets| {
        let [short, long] = [ROUNDS, 2 * ROUNDS].map(|rounds| run(row, tasklets, rounds).1);
        [0, 1].map(|column| (long[column] - short[column]) / f64::from(ROUNDS))
    };
    let row = |row| {
        let (described, _) = run(row, 0, 0);
        let label = described.get::<[u8; 128]>("LABEL", 0);
        let label = str::from_utf8(&label).unwrap().trim_end_matches('\0').to_owned();
        let tasklets = described.get("ACTIVE", 0);
        (!label.is_empty()).then(|| {
            let (with, without) = (per_round(row, tasklets), per_round(0, tasklets));
            let instructions = (with[0] - without[0]) / f64::from(tasklets);
            Row { label, tasklets, instructions, cycles: with[1] - without[1] }
        })
    };
    (1..).map_while(row).collect()
}

/// Compares the table that follows `<!-- KERNEL CHIP -->` on the page with what the kernel costs.
pub fn check_table(kernel: &str, chip: Chip, prepare: fn(&mut Bare)) {
    static PAGE_IN_USE: Mutex<()> = Mutex::new(());

    let mut table =
        "| Operation | Tasklets | Instructions | Cycles |\n|---|--:|--:|--:|".to_owned();
    for row in measure(&link(&builder(kernel, chip)), prepare) {
        let Row { label, tasklets, instructions, cycles } = row;
        write!(table, "\n| {label} | {tasklets} | {instructions:.0} | {cycles:.0} |").unwrap();
    }

    let in_use = PAGE_IN_USE.lock();
    let page = fs::read_to_string(PAGE).unwrap();
    let marker = format!("<!-- {kernel} {chip} -->\n");
    let (before, rest) = page.split_once(&marker).unwrap_or_else(|| panic!("no {marker}"));
    let (shown, after) = rest.split_at(rest.find("\n\n").unwrap_or(rest.trim_end().len()));
    if env::var_os("UPDATE_COSTS").is_some() {
        return fs::write(PAGE, [before, &marker, &table, after].concat()).unwrap();
    }
    drop(in_use);
    assert!(shown == table, "the costs have changed; UPDATE_COSTS=1 writes these:\n{table}");
}

#[test]
fn synchronisation() {
    check_table("costs_sync", Chip::V1A, |_| ());
}

#[test]
fn counters_and_mailboxes() {
    for chip in crate::CHIPS {
        check_table("costs_counters", chip, |dpu| dpu.set("INPUT", 8, 1024u64));
    }
}

#[test]
fn a_free_static_mutex_takes_two_instructions() {
    let rows = measure(&link(&builder("costs_sync", Chip::V1A)), |_| ());
    let by_name = rows.iter().find(|row| row.label == "`Mutex`: lock and unlock, by name");
    assert_eq!(by_name.unwrap().instructions, 2.0);
}
