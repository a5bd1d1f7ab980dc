//! FIFOs, driven through their documented layout as any host library would.

use bytemuck::Pod;
use dpu_build::Chip;
use sim_harness::Schedule;

use crate::{
    CYCLE_LIMIT, SCHEDULES, TASKLET_COUNTS,
    bare::{Bare, finished},
    builder, link,
};

const READ: usize = 0;
const WRITTEN: usize = 8;
const SLOTS: usize = 16;
const LOG2_CAPACITY: usize = 24;
const SLOT_BYTES: usize = 28;
const CLOSED: usize = 32;

struct Fifo(&'static str);

impl Fifo {
    fn counts(&self, dpu: &Bare) -> [u64; 2] {
        dpu.get(self.0, READ)
    }

    fn capacity(&self, dpu: &Bare) -> u64 {
        1 << dpu.get::<u32>(self.0, LOG2_CAPACITY)
    }

    fn slot(&self, dpu: &Bare, count: u64) -> (String, usize) {
        let offset = count % self.capacity(dpu) * u64::from(dpu.get::<u32>(self.0, SLOT_BYTES));
        (format!("__{}_data", self.0), offset as usize)
    }

    fn push(&self, dpu: &mut Bare, value: u32) -> bool {
        let [read, written] = self.counts(dpu);
        let has_room = written - read < self.capacity(dpu);
        if has_room {
            let (symbol, offset) = self.slot(dpu, written);
            dpu.set(&symbol, offset, value);
            dpu.set(self.0, WRITTEN, written + 1);
        }
        has_room
    }

    fn pop<T: Pod>(&self, dpu: &mut Bare) -> Option<T> {
        let [read, written] = self.counts(dpu);
        (read < written).then(|| {
            let (symbol, offset) = self.slot(dpu, read);
            dpu.set(self.0, READ, read + 1);
            dpu.get(&symbol, offset)
        })
    }
}

const NUMBERS: Fifo = Fifo("NUMBERS");
const ANSWERS: Fifo = Fifo("answers");
const SENT: u32 = 20;

/// Runs a launch in slices of `pace` cycles. Between them it sends a number and takes an answer.
fn converse<T: Pod>(dpu: &mut Bare, answers: &Fifo, pace: u64) -> Vec<T> {
    let (mut next, mut received) = (0, Vec::new());
    dpu.set(NUMBERS.0, CLOSED, 0u32);
    dpu.dpu.start(CYCLE_LIMIT);
    let run = loop {
        if let Some(run) = dpu.dpu.run_for(pace) {
            break run;
        }
        next += u32::from(next < SENT && NUMBERS.push(dpu, next));
        dpu.set(NUMBERS.0, CLOSED, u32::from(next == SENT));
        received.extend(answers.pop::<T>(dpu));
    };
    finished(run);
    received.extend(std::iter::from_fn(|| answers.pop::<T>(dpu)));
    received
}

fn check_conversations(case: u32, keeps_order: bool) {
    let program = link(&builder("mailboxes", Chip::V1A));
    for size in TASKLET_COUNTS {
        for seed in 0..SCHEDULES {
            let mut dpu = Bare::new(&program);
            dpu.dpu.set_checks(true);
            dpu.dpu.set_schedule(Schedule::Seeded(seed));
            dpu.set("TEAM_SIZE", 0, size);
            dpu.set("CASE", 0, case);
            // The counts cross 32 bits on the way.
            for fifo in [NUMBERS, ANSWERS] {
                dpu.set(fifo.0, READ, [(1u64 << 32) - 5; 2]);
            }
            for pace in [50, 3000] {
                let mut answers: Vec<[u32; 3]> = converse(&mut dpu, &ANSWERS, pace + seed);
                if !keeps_order {
                    answers.sort_unstable();
                }
                let numbers = Vec::from_iter(answers.iter().map(|answer| answer[0]));
                assert_eq!(numbers, Vec::from_iter(0..SENT), "{size} tasklets, seed {seed}");
                assert!(answers.iter().all(|&[n, inverse, id]| inverse == !n && id < size));
            }
        }
    }
}

#[test]
fn each_number_reaches_one_tasklet() {
    check_conversations(0, false);
}

#[test]
fn all_tasklets_work_on_each_number_in_order() {
    check_conversations(1, true);
}

#[test]
fn the_layout_is_the_vendors_and_nothing_waits_in_the_try_forms() {
    let mut dpu = Bare::new(&link(&builder("mailboxes", Chip::V1A)));
    for (name, log2_capacity, slot_bytes) in [("NUMBERS", 2, 8), ("answers", 1, 16)] {
        let slots = dpu.address(&format!("__{name}_data"), 0);
        assert_eq!(dpu.get::<[u32; 5]>(name, SLOTS), [slots, 0, log2_capacity, slot_bytes, 0]);
        assert_eq!((dpu.address(name, 0) % 8, slots % 8), (0, 0));
    }
    dpu.set("CASE", 0, 2u32);
    assert!(NUMBERS.push(&mut dpu, 5) && NUMBERS.push(&mut dpu, 6));
    dpu.launch();
    let answers = [(); 3].map(|()| ANSWERS.pop::<[u32; 3]>(&mut dpu));
    assert_eq!(answers, [Some([5, !5, 0]), Some([6, !6, 0]), None]);
}

#[test]
fn the_kernel_of_the_documentation_squares() {
    let mut dpu = Bare::new(&link(&builder("doc_fifo", Chip::V1B)));
    let mut squares: Vec<[u32; 2]> = converse(&mut dpu, &Fifo("SQUARES"), 500);
    squares.sort_unstable();
    assert_eq!(squares, Vec::from_iter((0..SENT).map(|n| [n, n * n])));
}
