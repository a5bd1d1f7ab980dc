//! The allocators as DPU code.

use dpu_build::{Chip, Profile};
use dpu_host::DpuSet;

use crate::{
    TASKLET_COUNTS, builder, failure, launch, link, load, load_with, read, under_schedules,
    with_each_team,
};

/// Runs a case of the kernel `allocators`. All must be free and merged afterwards, and so again
/// after a second launch.
fn churn(case: u32, capacity: u32, largest: u32) {
    with_each_team("allocators", |dpu, size| {
        let steps = 48 / size;
        dpu.set("CASE", case).unwrap();
        dpu.set("STEPS", steps).unwrap();
        for launches in 1..=2 {
            launch(dpu);
            let [met, refused] = read::<u32>(dpu, "OUTCOMES")[..] else { unreachable!() };
            assert!(met > 0 && refused > 0 && met + refused == launches * steps * size);
            let found = read::<u32>(dpu, "AFTERWARDS");
            let peak = found[2].clamp(8, capacity);
            assert_eq!(found, [capacity, 0, peak, 0, largest]);
        }
    });
}

#[test]
fn a_buddy_in_wram() {
    churn(0, 1496, 1024);
}

#[test]
fn a_buddy_in_mram() {
    churn(1, 1496, 1024);
}

#[test]
fn a_pool() {
    churn(2, 16, 8);
}

#[test]
fn a_bump_allocator() {
    churn(3, 200, 200);
}

#[test]
fn all_four_work_on_v1b_with_overflow_checks() {
    let mut dpu = load_with("allocators", Chip::V1B, Profile::Dev);
    dpu.set("STEPS", 8u32).unwrap();
    for (case, largest) in [(0u32, 1024), (1, 1024), (2, 8), (3, 200), (4, 32 << 20)] {
        dpu.set("CASE", case).unwrap();
        launch(&mut dpu);
        let found = read::<u32>(&dpu, "AFTERWARDS");
        assert_eq!([found[1], found[3], found[4]], [0, 0, largest], "case {case}");
    }
}

#[test]
fn the_whole_mram_heap_can_be_an_arena() {
    with_each_team("allocators", |dpu, size| {
        dpu.set("CASE", 4u32).unwrap();
        launch(dpu);
        let start = dpu.program().symbol("__sys_used_mram_end").unwrap().address;
        let peak = size * ((2 << 20) + 8);
        assert_eq!(read::<u32>(dpu, "OUTCOMES"), [size, size]);
        assert_eq!(read::<u32>(dpu, "AFTERWARDS"), [(64 << 20) - start, 0, peak, 0, 32 << 20]);
    });
}

#[test]
fn misuse_of_an_mram_arena_is_named() {
    for (case, message) in [(5u32, "has been overwritten"), (6, "not that of a detached box")] {
        let mut dpu = load("allocators", Chip::V1A);
        dpu.set("TEAM_SIZE", 1u32).unwrap();
        dpu.set("CASE", case).unwrap();
        let report = failure(&mut dpu).to_string();
        assert!(report.contains(message), "{report}");
    }
}

#[test]
fn the_collections_of_alloc_work_in_the_wram_that_is_left() {
    let program = link(&builder("global_allocator", Chip::V1A).feature("alloc"));
    for size in TASKLET_COUNTS {
        let entry = |id| format!("{id}: \"tasklet {}\"", char::from(b'a' + id));
        let map = format!("] {{{}}}", Vec::from_iter((0..size as u8).map(entry)).join(", "));
        under_schedules(&program, |dpu| {
            dpu.set("TEAM_SIZE", size).unwrap();
            launch(dpu);
            let log = dpu.log(0).unwrap();
            assert!(log[0].ends_with(&map), "{log:?}");
            let bytes = read::<u32>(dpu, "BYTES");
            assert!(bytes[0] > 40 << 10 && bytes[1] == 0, "{bytes:?}");
        });
    }

    let mut dpu = DpuSet::new(&program, 1).unwrap();
    dpu.set("GREED", 40_000u32).unwrap();
    let report = failure(&mut dpu).to_string();
    assert!(report.contains("panicked at src/bin/global_allocator.rs:"), "{report}");
    assert!(report.contains("memory allocation of"), "{report}");
}

#[test]
fn costs_of_allocators_and_the_log() {
    crate::costs::check_table("costs_heap", Chip::V1A, |_| ());
}
