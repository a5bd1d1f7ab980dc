//! Locks, barriers, MRAM and the log under contention.

use dpu_build::{Chip, Profile};
use dpu_host::DpuSet;

use crate::{launch, load_with, on_both_chips, read};

const ROUNDS: u32 = 10;

fn check(mut dpu: DpuSet) {
    let tasklets = dpu.program().tasklets();
    for launches in 1..=2 {
        for array in ["BYTES", "WORDS", "RUNS"] {
            dpu.broadcast(array, &vec![0xFFu8; read::<u8>(&dpu, array).len()]).unwrap();
        }
        launch(&mut dpu);

        for counter in ["LOCKED", "TRIED", "SPUN"] {
            assert_eq!(read::<u32>(&dpu, counter), [launches * tasklets * ROUNDS], "{counter}");
        }
        assert_eq!(read::<u32>(&dpu, "MANY"), [launches * tasklets; 100]);
        assert_eq!(read::<u32>(&dpu, "LEADERS"), [launches * ROUNDS]);

        assert_eq!(read::<u8>(&dpu, "BYTES"), Vec::from_iter(0..96));
        assert_eq!(read::<u32>(&dpu, "WORDS"), Vec::from_iter(0..96));
        assert_eq!(read::<u8>(&dpu, "RUNS"), Vec::from_iter((0..96).flat_map(|index| [index; 11])));

        let log = dpu.log(0).unwrap();
        assert_eq!(log.len() as u32, 3 * tasklets);
        for id in 0..tasklets {
            let own = log.iter().filter_map(|line| line.strip_prefix(&format!("[{id}] INFO ")));
            let expected =
                [0, 1, 2].map(|n| format!("{id} says a text of several cells {:?}", [n; 3]));
            assert_eq!(Vec::from_iter(own), expected);
        }
    }
}

#[test]
fn one_tasklet() {
    on_both_chips("teamwork_1").for_each(check);
}

#[test]
fn two_tasklets() {
    on_both_chips("teamwork_2").for_each(check);
}

#[test]
fn eleven_tasklets() {
    on_both_chips("teamwork_11").for_each(check);
}

#[test]
fn sixteen_tasklets() {
    on_both_chips("teamwork_16").for_each(check);
}

#[test]
fn twenty_four_tasklets_in_both_profiles() {
    for profile in [Profile::Release, Profile::Dev] {
        let dpu = load_with("teamwork_all", Chip::V1A, profile);
        assert_eq!(dpu.program().tasklets(), 24);
        check(dpu);
    }
}
