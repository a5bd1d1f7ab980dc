//! Guards our cycle counts, which are the same on every machine.

use std::{env, fs};

use prim::BENCHMARKS;

use crate::case;

/// A kernel, a size and its cycles on each line.
const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cycles.txt");
const UPDATE_VARIABLE: &str = "UPDATE_CYCLES";
/// Gains count too, so that a stale figure cannot hide a later loss.
const TOLERANCE: f64 = 0.01;

#[test]
fn cycles_are_as_recorded() {
    let recorded = fs::read_to_string(FILE).unwrap();
    let (mut measured, mut changes, mut names) = (String::new(), String::new(), Vec::new());
    for line in recorded.lines() {
        let (input, expected) = line.rsplit_once(' ').unwrap();
        let (kernel, setup) = case(input);
        let cycles = kernel.ours(&setup).unwrap().cycles();
        if (cycles as f64 / expected.parse::<f64>().unwrap() - 1.0).abs() > TOLERANCE {
            changes += &format!("{input} took {expected} cycles, and now takes {cycles}\n");
        }
        measured += &format!("{input} {cycles}\n");
        names.push(kernel.name);
    }
    assert_eq!(names, BENCHMARKS.map(|kernel| kernel.name));
    if env::var_os(UPDATE_VARIABLE).is_some() {
        fs::write(FILE, measured).unwrap();
    } else {
        assert!(
            changes.is_empty(),
            "{changes}if that is intended, run `{UPDATE_VARIABLE}=1 cargo test -p prim cycles`"
        );
    }
}

#[test]
fn va_and_red_are_within_a_tenth_of_the_dma_minimum() {
    for input in ["VA 262144", "RED 262144"] {
        let (kernel, setup) = case(input);
        let measurement = kernel.ours(&setup).unwrap();
        let (cycles, minimum) = (measurement.cycles(), measurement.dma_minimum);
        assert!((minimum..=minimum * 11 / 10).contains(&cycles), "{input}: {cycles}, {minimum}");
    }
}
