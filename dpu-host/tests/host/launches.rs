//! Launches that the host does not wait for, or cuts short.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::mpsc,
    time::Duration,
};

use dpu_host::{DpuSet, Error, FailureKind, Report, explore};

use crate::elf::Kernel;

/// Each DPU runs until its `GO` is set, and then copies it to `SEEN`.
fn waiting(count: usize) -> DpuSet {
    let kernel = Kernel::new("1: add r1, r1, 1; lw r0, zero, GO; jz r0, 1b; sw zero, SEEN, r0");
    let mut dpus = kernel.host("GO", &[0; 4]).host("SEEN", &[0; 4]).mram("DATA", 8).load(count);
    dpus.set_cycle_limit(u64::MAX);
    dpus
}

fn kinds(result: Result<Report, Error>) -> Vec<(usize, FailureKind)> {
    let Err(Error::Launch(error)) = result else { panic!("{result:?}") };
    assert!(error.failures.iter().all(|failure| failure.tasklets.len() == 1));
    error.failures.iter().map(|failure| (failure.dpu, failure.kind)).collect()
}

#[test]
fn the_host_goes_on_while_dpus_run() {
    let mut dpus = waiting(9);
    let mut launch = dpus.start().unwrap();
    assert_eq!(launch.wait_timeout(Duration::from_millis(1)).running, 9);
    launch.live().copy_to(8, "GO", &[5_u32]).unwrap();
    while launch.wait_timeout(Duration::from_millis(1)).finished == 0 {}
    assert_eq!(launch.live().get::<u32>(8, "SEEN").unwrap(), 5);
    let status = launch.status();
    assert_eq!((status.is_done, status.running, status.finished), (false, 8, 1));
    launch.live().set("GO", 7_u32).unwrap();
    assert!(launch.wait_timeout(Duration::MAX).is_done);
    assert_eq!(launch.wait().unwrap().dpus().len(), 9);
    assert_eq!(dpus.get_all::<u32>("SEEN").unwrap(), [7, 7, 7, 7, 7, 7, 7, 7, 5]);
}

#[test]
fn running_dpus_refuse_other_work() {
    let mut dpus = waiting(2);
    let mut launch = dpus.subset(1..).unwrap().start().unwrap();
    for result in [
        dpus.set("GO", 1_u32),
        dpus.get::<u32>(1, "SEEN").map(drop),
        dpus.log(1).map(drop),
        dpus.launch().map(drop),
        dpus.reset(),
        launch.live().set("DATA", 0_u64),
    ] {
        assert_eq!(result.unwrap_err().to_string(), "DPU 1 is running: wait for its launch first");
    }
    assert_eq!(dpus.get::<u32>(0, "GO").unwrap(), 0);
    drop(launch);
    dpus.reset().unwrap();
}

#[test]
fn cancelling_stops_only_those_that_still_run() {
    let mut dpus = waiting(3);
    dpus.set_each("GO", [0_u32, 1]).unwrap();
    let launch = dpus.start().unwrap();
    while launch.wait_timeout(Duration::from_millis(1)).finished == 0 {}
    launch.cancel();
    assert_eq!(launch.wait_timeout(Duration::MAX).failed, 2);
    assert_eq!(kinds(launch.wait()), [(0, FailureKind::Cancelled), (2, FailureKind::Cancelled)]);
}

#[test]
fn a_timeout_goes_by_the_hosts_clock() {
    let mut dpus = waiting(1);
    dpus.set_timeout(Duration::from_millis(20));
    let message = dpus.launch().unwrap_err().to_string();
    assert!(message.starts_with("DPU 0: timeout: not finished after 20ms\n"), "{message}");
    assert_eq!(kinds(dpus.start().unwrap().wait()), [(0, FailureKind::Timeout)]);
    dpus.set_timeout(None);
    dpus.set("GO", 1_u32).unwrap();
    dpus.launch().unwrap();
}

#[test]
fn callbacks_run_in_order_and_can_read_the_results() {
    let mut dpus = waiting(1);
    let (sender, receiver) = mpsc::channel();
    let callback = |label| {
        let (sender, dpus) = (sender.clone(), dpus.subset(..).unwrap());
        move |result: &Result<Report, Error>| {
            sender.send((label, result.is_ok(), dpus.get::<u32>(0, "SEEN").unwrap())).unwrap();
        }
    };
    let [first, second, late] = ["first", "second", "late"].map(callback);
    let mut launch = dpus.start().unwrap().on_finish(first).on_finish(second);
    assert!(receiver.try_recv().is_err());
    launch.live().set("GO", 4_u32).unwrap();
    launch.wait_timeout(Duration::MAX);
    launch.on_finish(late).wait().unwrap();
    let calls: Vec<_> = receiver.try_iter().collect();
    assert_eq!(calls, [("first", true, 4), ("second", true, 4), ("late", true, 4)]);
}

#[test]
fn a_callbacks_panic_comes_out_of_wait() {
    let launch = waiting(1).start().unwrap().on_finish(|_| panic!("in the callback"));
    launch.cancel();
    let panic = catch_unwind(AssertUnwindSafe(|| launch.wait())).unwrap_err();
    assert_eq!(panic.downcast_ref(), Some(&"in the callback"));
}

#[test]
fn exploring_names_the_seed_of_an_error_or_a_panic() {
    let program = Kernel::new("").program();
    for panics in [false, true] {
        let mut runs = 0;
        let test = |_: &mut DpuSet| {
            runs += 1;
            assert!(runs < 4 || !panics, "too many");
            if runs < 4 { Ok(()) } else { Err("too many".into()) }
        };
        let panic = catch_unwind(AssertUnwindSafe(|| explore(&program, 1, 9, test))).unwrap_err();
        assert_eq!(
            panic.downcast_ref::<String>().unwrap(),
            "too many\nthis happened under schedule 3; to replay it, run the test with DPU_SCHEDULE=3"
        );
    }
}
