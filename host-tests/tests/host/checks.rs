//! Tests of a kernel, with the checkers on.

use std::panic::{AssertUnwindSafe, catch_unwind};

use dpu_host::{DpuSet, Error, FailureKind, Options, explore};
use host_tests::kernel;
use host_tests_shared::{Line, job};
use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

use crate::dpus_for;

fn map(dpus: &mut DpuSet, line: Line, bytes: &[u8]) -> Result<Vec<u8>, Error> {
    dpus.set(kernel::LINE, line)?;
    let split = dpus.split(kernel::BYTES, kernel::LEN, bytes)?;
    dpus.launch()?;
    dpus.join(kernel::BYTES, &split)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_bytes_on_any_dpus(bytes in vec(any::<u8>(), 0..200), count in 1..9_usize, factor: u16) {
        let line = Line { factor, offset: 3 };
        let mapped = map(&mut DpuSet::checked(&kernel::program(), count)?, line, &bytes)?;
        prop_assert_eq!(mapped, bytes.iter().map(|&x| line.at(x)).collect::<Vec<_>>());
    }
}

#[test]
fn a_panic_spares_the_other_dpus_and_a_reset_heals_it() {
    let (mut dpus, line) = (dpus_for(job::MAP, 7), Line { factor: 2, offset: 1 });
    dpus.set_each(kernel::JOB, [job::MAP, 99]).unwrap();
    let message = map(&mut dpus, line, &[5; 1001]).unwrap_err().to_string();
    assert!(message.starts_with("DPU 1, tasklet 0: panicked at src/main.rs:"), "{message}");
    assert_eq!(dpus.get(6, kernel::BYTES.at(142)).unwrap(), 11);
    dpus.reset().unwrap();
    assert_eq!(map(&mut dpus, line, &[5; 1001]).unwrap(), [11; 1001]);
}

#[test]
fn a_checked_set_finds_a_race_also_after_a_reset() {
    let mut dpus = dpus_for(job::RACE, 1);
    for _ in 0..2 {
        let Err(Error::Launch(error)) = dpus.launch() else { panic!("the race went unseen") };
        assert_eq!(error.failures[0].kind, FailureKind::Finding);
        dpus.reset().unwrap();
        dpus.set(kernel::JOB, job::RACE).unwrap();
    }
}

#[test]
fn a_seed_replays_its_interleaving() {
    let count = |seed| {
        let mut dpus =
            Options::new().check(false).schedule(seed).allocate(&kernel::program(), 1).unwrap();
        dpus.set(kernel::JOB, job::RACE).unwrap();
        (dpus.launch().unwrap().cycles(), dpus.get(0, kernel::COUNT).unwrap())
    };
    assert!((0..8).all(|seed| count(seed) == count(seed)));
    assert!((0..8).any(|seed| count(seed) != count(0)));
}

#[test]
fn exploring_passes_a_sound_kernel_and_fails_a_racy_one() {
    explore(&kernel::program(), 2, 8, |dpus| {
        assert_eq!(map(dpus, Line { factor: 3, offset: 0 }, &[1, 2, 3])?, [3, 6, 9]);
        Ok(())
    });
    let racy = || {
        explore(&kernel::program(), 1, 200, |dpus| {
            dpus.set(kernel::JOB, job::RACE)?;
            dpus.launch()?;
            assert_eq!(dpus.get(0, kernel::COUNT)?, 2);
            Ok(())
        });
    };
    let panic = catch_unwind(AssertUnwindSafe(racy)).unwrap_err();
    assert!(panic.downcast_ref::<String>().unwrap().contains("DPU_SCHEDULE="));
}
