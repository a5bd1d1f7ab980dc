//! What only a build of the tests can refuse.

use dpu_rt::Tasklet;

#[dpu_rt::test(tasklets = 25)]
fn too_many_tasklets() {}

#[dpu_rt::test(max_cycles = 0)]
fn no_cycles() {}

#[dpu_rt::test(schedules = 0)]
fn no_schedules() {}

#[dpu_rt::test]
fn other_parameter(_: u32) {}

#[dpu_rt::test]
fn keeps_its_tasklet(_: Tasklet<'static>) {}

#[dpu_rt::test]
fn other_result() -> bool {
    true
}
