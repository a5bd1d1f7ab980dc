//! Holds the counts, which are the same on every machine, to their limits and to the page.

use std::sync::LazyLock;

use costs::arithmetic::{self, Cost};
use costs::targets::TARGETS;
use costs::vendor::Programs;
use costs::{memory, page};

static COSTS: LazyLock<Vec<Cost>> = LazyLock::new(|| arithmetic::measure().unwrap());

#[test]
fn each_operation_is_within_its_limit() {
    for target in TARGETS {
        let Cost { element, operation, instructions, .. } = target.cost(&COSTS).unwrap();
        assert!(*instructions <= target.limit, "`{operation}` on {element} takes {instructions}");
    }
}

#[test]
fn our_loops_take_a_tenth_less_than_the_vendors_routines_alone() {
    let Some(folder) = std::env::var_os("DPU_VENDOR_PROGRAMS") else {
        return eprintln!("skipped: DPU_VENDOR_PROGRAMS names no folder of vendor-built programs");
    };
    let (programs, mut compared) = (Programs::find(folder.as_ref()).unwrap(), 0);
    for target in TARGETS {
        let cost = target.cost(&COSTS).unwrap();
        if let Some(theirs) = target.vendor_routine(cost, &programs).unwrap() {
            let Cost { element, operation, instructions: ours, .. } = cost;
            assert!(*ours <= 0.9 * theirs, "`{operation}` on {element}: {ours} against {theirs}");
            compared += 1;
        }
    }
    assert!(compared > 0);
}

#[test]
fn the_pages_figures_are_within_a_tenth() {
    let text = std::fs::read_to_string(page::PATH).unwrap();
    let cells = |table: &str| -> Vec<String> {
        let cells = table.split('|').map(str::trim).filter(|cell| !cell.starts_with('-'));
        cells.map(String::from).collect()
    };
    let agree = |(stated, measured): (&String, &String)| match (stated.parse(), measured.parse()) {
        (Ok::<f64, _>(stated), Ok::<f64, _>(measured)) => {
            (stated - measured).abs() <= measured / 10.0
        }
        _ => stated == measured,
    };
    for table in arithmetic::tables(&COSTS).into_iter().chain(memory::tables().unwrap()) {
        let (stated, measured) =
            (cells(&text[table.place(&text).unwrap()]), cells(&table.to_string()));
        assert!(
            stated.len() == measured.len() && stated.iter().zip(&measured).all(agree),
            "run `cargo run -p costs -- --write`, as the figures are now\n{table}"
        );
    }
}
