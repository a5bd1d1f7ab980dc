//! Talking to a kernel while it runs.

use dpu_host::{Error, Place};
use host_tests::kernel::{self, REQUESTS, SQUARES};
use host_tests_shared::job;

use crate::dpus_for;

#[test]
fn answers_come_while_the_dpus_run() {
    let mut dpus = dpus_for(job::SERVE, 5);
    let launch = dpus.start().unwrap();
    for dpu in dpus.dpus().rev() {
        dpus.send(dpu, REQUESTS, &[dpu as u32, u32::MAX]).unwrap();
        let expected = [(dpu * dpu) as u64, u64::from(u32::MAX).pow(2)];
        assert_eq!(dpus.receive(dpu, SQUARES, 2).unwrap(), expected);
        dpus.close(dpu, REQUESTS).unwrap();
    }
    launch.wait().unwrap();
}

#[test]
fn a_stream_is_longer_than_both_rings_and_each_launch_starts_open() {
    let mut dpus = dpus_for(job::SERVE, 1);
    for len in [101, 0, 30] {
        let launch = dpus.start().unwrap();
        let squares = dpus.stream(0, REQUESTS, &Vec::from_iter(0..len), SQUARES).unwrap();
        launch.wait().unwrap();
        assert_eq!(squares, Vec::from_iter((0..u64::from(len)).map(|n| n * n)));
    }
}

#[test]
fn nothing_waits_for_a_dpu_that_does_not_run() {
    let mut dpus = dpus_for(job::SERVE, 1);
    dpus.send(0, REQUESTS, &[1, 2, 3]).unwrap();
    dpus.close(0, REQUESTS).unwrap();
    dpus.launch().unwrap();
    assert_eq!(dpus.receive(0, SQUARES, 1).unwrap(), [1]);
    assert_eq!(dpus.receive(0, SQUARES, usize::MAX).unwrap(), [4, 9]);
    assert!(dpus.try_receive(0, SQUARES).unwrap().is_empty());

    dpus.set(kernel::JOB, 99).unwrap();
    let launch = dpus.start().unwrap();
    let refusal = dpus.send(0, REQUESTS, &[0; 20]);
    assert!(matches!(refusal, Err(Error::FifoStopped { sent: 8, wanted: 20, .. })));
    assert_eq!(dpus.try_send(0, REQUESTS, &[0]).unwrap(), 0);
    assert!(matches!(launch.wait(), Err(Error::Launch(_))));
}

#[test]
fn a_damaged_header_is_refused() {
    for (offset, value) in [(8, 9_u32), (16, 65_530), (24, 31), (28, 0), (28, u32::MAX)] {
        let mut dpus = dpus_for(job::SERVE, 1);
        dpus.set(Place::symbol("REQUESTS").at(offset).untyped(), value).unwrap();
        let message = dpus.send(0, REQUESTS, &[1]).unwrap_err().to_string();
        assert!(message.ends_with("its header is damaged"), "{message}");
    }
}
