//! Stopwatches and timers, against the simulator's own counts.

use dpu_build::Chip;
use sim_harness::Run;

use crate::{CHIPS, TASKLET_COUNTS, bare::Bare, builder, launch, link, with_each_team};

/// From the first, any run crosses the wrap. From the second, it crosses 2³².
const PRESETS: [u64; 3] = [(1 << 36) - 3000, (1 << 32) - 3000, 0];

fn for_each_start(chip: Chip, check: impl Fn(&mut Bare, usize)) {
    let program = link(&builder("counters", chip));
    for size in TASKLET_COUNTS.into_iter().filter(|&size| size <= chip.tasklets()) {
        for preset in PRESETS {
            let mut dpu = Bare::new(&program);
            dpu.dpu.set_counter(preset);
            dpu.set("TEAM_SIZE", 0, size);
            check(&mut dpu, size as usize);
        }
    }
}

fn run(dpu: &mut Bare, case: u32) -> Run {
    dpu.set("CASE", 0, case);
    dpu.launch()
}

/// Each tasklet measured the whole launch but for its two ends.
#[track_caller]
fn assert_nearly(dpu: &Bare, symbol: &str, size: usize, whole: u64) {
    for tasklet in 0..size {
        let measured: u64 = dpu.get(symbol, 8 * tasklet);
        assert!((whole * 9 / 10..=whole).contains(&measured), "{symbol}: {measured} of {whole}");
    }
}

#[test]
fn cycles_and_instructions_are_right_across_the_wrap() {
    for chip in CHIPS {
        for cases in [[0, 1, 0], [1, 0, 1]] {
            for_each_start(chip, |dpu, size| {
                for case in cases {
                    let run = run(dpu, case);
                    let counts = [("CYCLES", run.cycles), ("INSTRUCTIONS", run.instructions)];
                    let (symbol, whole) = counts[case as usize];
                    assert_nearly(dpu, symbol, size, whole);
                }
            });
        }
    }
}

#[test]
fn v1b_counts_both_at_once() {
    for case in [3, 4] {
        for_each_start(Chip::V1B, |dpu, size| {
            let run = run(dpu, case);
            assert_nearly(dpu, "CYCLES", size, run.cycles);
            assert_nearly(dpu, "INSTRUCTIONS", size, run.instructions);
        });
    }
}

#[test]
fn timers_nest_and_add_up_over_launches() {
    const TIMER_BYTES: usize = 288;
    const RUNS_OFFSET: usize = 192;
    for chip in CHIPS {
        for_each_start(chip, |dpu, size| {
            let launches = run(dpu, 2).cycles + run(dpu, 2).cycles;
            for tasklet in 0..24 {
                let timers = [("whole", 0), ("STEPS", 0), ("STEPS", TIMER_BYTES)];
                let runs = timers.map(|(name, at)| dpu.get(name, at + RUNS_OFFSET + 4 * tasklet));
                let [whole, first, second] =
                    timers.map(|(name, at)| dpu.get::<u64>(name, at + 8 * tasklet));
                if tasklet < size {
                    assert_eq!(runs, [2u32, 2, 6]);
                    assert!(first >= 2 * 500 * 11 && second > 2 * first, "{first} {second}");
                    assert!(first + second < whole && whole < launches, "{whole} of {launches}");
                } else {
                    assert_eq!((runs, whole), ([0; 3], 0));
                }
            }
        });
    }
}

#[test]
fn measuring_is_free_of_races() {
    with_each_team("counters", |dpu, _| {
        dpu.set("CASE", 2u32).unwrap();
        launch(dpu);
    });
}

#[test]
fn the_clock_rate_is_the_loaders() {
    for (chip, rate) in CHIPS.into_iter().zip([350_000_000u32, 400_000_000]) {
        let mut dpu = Bare::new(&link(&builder("counters", chip)));
        run(&mut dpu, 9);
        assert_eq!(dpu.get::<u32>("CLOCK", 0), rate);
        dpu.set("CLOCKS_PER_SEC", 0, 267_000_000u32);
        run(&mut dpu, 9);
        assert_eq!(dpu.get::<u32>("CLOCK", 0), 267_000_000);
    }
}
