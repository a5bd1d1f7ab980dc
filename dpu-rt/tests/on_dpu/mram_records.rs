//! Readers, writers, fills and copies against a model, and the panics for mistakes.

use std::cell::RefCell;

use dpu_build::Chip;
use dpu_host::{DpuSet, Place};
use proptest::{
    collection::vec,
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed, TestRunner},
};

use crate::{failure, launch, load, read};

/// As in the kernel.
const LONGEST_RUN: usize = 40;

#[derive(Clone, Copy, Debug)]
enum Kind {
    Read,
    Write,
    Fill,
    Copy,
}

#[derive(Clone, Debug)]
struct Job {
    record: usize,
    kind: Kind,
    offset: usize,
    len: usize,
    other_offset: usize,
    script: Vec<[usize; 2]>,
}

fn jobs() -> impl Strategy<Value = Job> {
    let sizes_and_alignments = select(&[(1usize, 1), (3, 1), (4, 4), (12, 4), (16, 8), (300, 4)]);
    let kinds = select(&[Kind::Read, Kind::Write, Kind::Fill, Kind::Copy]);
    let script = vec((0..5usize, prop_oneof![0..3usize, 0..=LONGEST_RUN]), 0..=12);
    (sizes_and_alignments, kinds, [0..40usize, 0..40], 0..600usize, script).prop_map(
        |((record, align), kind, [start, other_start], len, script)| {
            let is_bulk = matches!(kind, Kind::Fill | Kind::Copy);
            let len = if is_bulk { len / record.div_ceil(8) } else { len / 10 };
            let offset = start * align;
            // Only a copy's two sides may overlap.
            let gap =
                if let Kind::Copy = kind { 0 } else { (320 + len * record).next_multiple_of(8) };
            let step = |(action, n)| [action, if action == 3 { n % (len + 1) } else { n }];
            let script = script.into_iter().map(step).collect();
            Job { record, kind, offset, len, other_offset: gap + other_start * align, script }
        },
    )
}

impl Job {
    /// Does the job on `heap`, and returns the kernel's `TRACE`.
    fn model(&self, heap: &mut [u8]) -> Vec<u32> {
        let &Self { record, offset, len, other_offset, .. } = self;
        let mut copy = |from: usize, into: usize, count: usize| {
            heap.copy_within(from..from + count * record, into);
        };
        match self.kind {
            Kind::Fill => (0..len).for_each(|index| copy(other_offset, offset + index * record, 1)),
            Kind::Copy => copy(other_offset, offset, len),
            Kind::Read | Kind::Write => return self.follow_script(copy),
        }
        Vec::new()
    }

    fn follow_script(&self, mut copy: impl FnMut(usize, usize, usize)) -> Vec<u32> {
        let is_read = matches!(self.kind, Kind::Read);
        let (mut position, mut other, mut trace) = (0, self.other_offset, Vec::new());
        for &[action, number] in &self.script {
            match action {
                0 if is_read => position = self.len.min(position + number),
                3 => position = number,
                _ => {}
            }
            let count = [1, 1, number, 0, 0][action];
            let fits = position + count <= self.len;
            let (here, count) =
                (self.offset + position * self.record, if fits { count } else { 0 });
            if is_read {
                copy(here, other, count);
                other += count * self.record;
            } else {
                copy(other, here, count);
                other += LONGEST_RUN * self.record;
            }
            let is_peek = is_read && action == 1;
            position += if is_peek { 0 } else { count };
            trace.extend([fits.into(), position as u32, (self.len - position) as u32]);
        }
        trace
    }

    fn check(&self, dpu: &mut DpuSet) {
        let bytes = self.other_offset + (self.len + 12 * LONGEST_RUN) * self.record + 400;
        let mut heap = Vec::from_iter((0..bytes).map(|index| (index % 251) as u8));
        dpu.broadcast(Place::mram_heap(), &heap).unwrap();
        let Self { record, kind, offset, len, other_offset, ref script } = *self;
        let job = [record, kind as usize, offset, len, other_offset, script.len()];
        send(dpu, "JOB", &job);
        send(dpu, "SCRIPT", script.as_flattened());
        launch(dpu);

        let mut found = vec![0u8; bytes];
        dpu.copy_from(0, Place::mram_heap(), &mut found).unwrap();
        let trace = self.model(&mut heap);
        assert_eq!(read::<u32>(dpu, "TRACE")[..trace.len()], trace);
        assert!(found == heap, "the heap is wrong");
    }
}

fn send(dpu: &mut DpuSet, name: &str, words: &[usize]) {
    let bytes = Vec::from_iter(words.iter().flat_map(|&word| (word as u32).to_le_bytes()));
    if !bytes.is_empty() {
        dpu.broadcast(name, &bytes).unwrap();
    }
}

#[test]
fn records_of_any_size_are_read_written_filled_and_copied() {
    let dpu = RefCell::new(load("mram_records", Chip::V1A));
    let config = Config {
        cases: 600,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Config::default()
    };
    let check = |job: Job| {
        job.check(&mut dpu.borrow_mut());
        Ok(())
    };
    TestRunner::new(config).run(&jobs(), check).unwrap();
}

#[test]
fn records_of_differing_sizes_run_up_to_the_end_of_mram() {
    let mut dpu = load("mram_records", Chip::V1A);
    for bytes in [51, 52, 509, 510, 1001] {
        send(&mut dpu, "JOB", &[0, 0, 0, bytes, 0, 0]);
        launch(&mut dpu);
        assert_eq!(read::<u32>(&dpu, "TRACE")[0] as usize, bytes / 51);
    }
}

#[test]
fn a_mistake_panics_on_its_own_line_and_the_nearest_right_call_does_not() {
    let source = include_str!("../kernels/src/bin/mram_mistakes.rs");
    let first_arm = source.lines().position(|line| line.contains(" 0 =>")).unwrap() + 1;
    let mut dpu = load("mram_mistakes", Chip::V1A);
    let heap = (64 << 20) - 400;
    for (case, right, wrong, message) in [
        (0, 100, 101, "range start index 101 out of range for slice of length 100"),
        (1, 99, 100, "the len is 100 but the index is 100"),
        (1, 99, u32::MAX, "the index is 4294967295"),
        (2, 9, 10, "the len is 10 but the index is 10"),
        (3, 100, 101, "index 101 out of range"),
        (4, 4, 2, "not aligned for the type"),
        (4, heap - 4, heap, "out of range"),
        (4, 0, u32::MAX - 3, "out of range"),
        (5, heap / 8, heap / 8 + 1, "out of range"),
        (5, 0, 1 << 29, "out of range"),
        (6, 2, 1, "not 8-aligned"),
        (7, 8, 9, "range end index 9 out of range for slice of length 8"),
        (8, 8, 7, "range end index 8 out of range for slice of length 7"),
        (9, 8, 9, "differ in length"),
        (10, 100, 99, "out of range for slice of length 99"),
        (11, 100, 99, "out of range for slice of length 99"),
        (12, 100, 99, "differ in length"),
        (13, 100, 101, "index 101 out of range"),
        (14, 100, 101, "index 101 out of range"),
        (15, 3, 4, "range end index 4 out of range for slice of length 3"),
    ] {
        dpu.load(&dpu.program().clone()).unwrap();
        dpu.broadcast("DATA", &[0u32; 100]).unwrap();
        dpu.set("CASE", case as u32).unwrap();
        dpu.set("NUMBER", right).unwrap();
        launch(&mut dpu);
        dpu.set("NUMBER", wrong).unwrap();
        let cause = failure(&mut dpu).cause;
        let line = format!("mram_mistakes.rs:{}:", first_arm + case);
        assert!(cause.contains(message) && cause.contains(&line), "case {case}: {cause}");
    }
}
