//! The cycle model against its rules and against published measurements.

use dpu_isa::Chip;
use sim_harness::{Dpu, Timing};

use crate::support::*;

fn cycles(text: &str) -> u64 {
    finish(&mut load(text)).cycles
}

#[track_caller]
fn assert_near(found: f64, expected: f64) {
    assert!((found / expected - 1.0).abs() < 0.01, "{found} is not within 1% of {expected}");
}

#[test]
fn every_instruction_of_a_lone_tasklet_takes_eleven_cycles() {
    let run = finish(&mut load("nop; jz zero, .+1; jnz zero, .; lw r0, zero, 0; sd zero, 0, d0"));
    assert_eq!((run.instructions, run.cycles), (6, 66));
}

/// Cycles per element of a six-instruction loop, measured on v1A with PrIM's arithmetic benchmark.
#[test]
fn the_tasklet_sweep_matches_hardware() {
    let tasklets = [1, 2, 4, 8, 10, 11, 12, 16, 24];
    let measured = [66.08, 33.04, 16.52, 8.26, 6.62, 6.02, 6.02, 5.99, 5.99];
    for (tasklets, measured) in tasklets.into_iter().zip(measured) {
        let cycles = cycles(&format!(
            "{} move r0, 0; move r3, 0
             again: lsl_add r1, r3, r0, 2; lw r2, r1, 0; add r2, r2, 7; sw r1, 0, r2
             add r0, r0, 1; jltu r0, 1000, again",
            boot(tasklets)
        ));
        assert_near(cycles as f64 / (1000 * tasklets) as f64, measured);
    }
}

#[test]
fn a_transfer_takes_its_fixed_cost_and_half_a_cycle_a_byte() {
    let without = cycles("move r0, 0; nop");
    for (bytes, read, write) in [(8, 81, 65), (64, 109, 93), (1024, 589, 573), (2048, 1101, 1085)] {
        let with = |op| cycles(&format!("move r0, 0; {op} zero, r0, {}", bytes / 8 - 1));
        assert_eq!([with("ldma") - without, with("sdma") - without], [read, write]);
    }
}

fn cycles_per_read(timing: Timing, tasklets: u64, bytes: u32) -> f64 {
    let mut dpu = load(&format!(
        "{} move r0, 500; again: ldma zero, r0, {}; add r0, r0, -1, nz, again",
        boot(tasklets),
        bytes / 8 - 1
    ));
    dpu.set_timing(timing);
    finish(&mut dpu).cycles as f64 / (500 * tasklets) as f64
}

#[test]
fn transfers_run_one_at_a_time() {
    for tasklets in [2, 4, 16] {
        assert_near(cycles_per_read(Timing::default(), tasklets, 1024), 589.0);
    }
}

#[test]
fn latency_beyond_the_engine_time_overlaps() {
    let mut timing = Timing::default();
    timing.dma_read.engine = 35;
    assert_near(cycles_per_read(timing, 16, 8), 39.0);
    assert_near(cycles_per_read(timing, 1, 8), 81.0 + 22.0);
}

#[test]
fn dma_runs_beside_the_pipeline() {
    let run = finish(&mut load(&format!(
        "{} move r0, 50
         block: ldma zero, r0, 63; move r1, 2000; add r1, r1, -1, nz, .; add r0, r0, -1, nz, block",
        boot(16)
    )));
    assert_near(run.cycles as f64, run.instructions as f64);
}

#[test]
fn spinning_tasklets_take_slots_and_stopped_ones_do_not() {
    let with_others = |wait: &str| {
        cycles(&format!(
            "jnz id, .+2; acquire zero, 200, nz, .; {} jnz id, other
             move r0, 50000; add r0, r0, -1, nz, .; jump leave
             other: {wait}; leave: release zero, 200, nz, .+1",
            boot(24)
        )) as f64
    };
    assert_near(with_others("jump end"), 11.0 * 50_000.0);
    assert_near(with_others("acquire zero, 200, nz, ."), 24.0 * 50_000.0);
}

/// 1600 instructions, counting the one before.
const WORK: &str = "move r9, 1598; add r9, r9, -1, nz, .";

#[test]
fn the_counter_counts_in_sixteens() {
    let after = |mode: u32| format!("move r8, {mode}; time_cfg r8; {WORK}; time r0");
    check(&after(0b011), &[1100]);
    check(&after(0b101), &[100]);
    check(&after(0b111), &[0]);
    check(&format!("{WORK}; time r0"), &[0]);
    check(&format!("{}; move r8, 1; time_cfg r1, r8; {WORK}; time r2", after(0b101)), &[100; 3]);
}

#[test]
fn the_counter_runs_on_in_the_next_launch() {
    let mut dpu = load(&format!("move r8, 4; time_cfg r8; {WORK}; time r0"));
    finish(&mut dpu);
    finish(&mut dpu);
    assert_eq!(registers(&dpu, 0)[0], 200);
}

#[test]
fn v1b_counts_both_at_once() {
    let text = format!(
        "move r8, 15; move r10, 10; move r12, 12; time_cfg r8; {WORK}; time_cfg r12
         {WORK}; time_cfg r10; time r0; time_cfg r12; time r1"
    );
    let mut dpu = Dpu::new(&image(Chip::V1B, &text), 0);
    finish(&mut dpu);
    assert_eq!(registers(&dpu, 0)[..2], [1100, 100]);
}
