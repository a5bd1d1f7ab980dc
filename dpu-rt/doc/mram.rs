#![no_std]
#![no_main]

use dpu_rt::{
    mram::{Cache, Reader, Writer},
    prelude::*,
};

const TASKLETS: usize = 16;
const LEN: usize = 10_001;

#[mram]
static NUMBERS: [u32; LEN];
#[mram]
static SUM: u64 = 0;

static STEP: Barrier = Barrier::new(TASKLETS);

#[entry(tasklets = TASKLETS)]
fn main(me: Tasklet) {
    // Each tasklet numbers its share, one record at a time.
    let share = mram::share(&me, LEN);
    let mut cache = Cache::<256>::new();
    let mut writer = Writer::new(NUMBERS.slice(share.clone()), &mut cache);
    share.for_each(|index| writer.push(index as u32).unwrap());
    drop(writer);
    STEP.wait();

    // A map into the heap and a reduction, in blocks of 256 elements.
    let odd = mram::heap().view::<u32>(0, LEN);
    NUMBERS.blocks::<256>(&me).map_into(odd, |n| 2 * n + 1);
    SUM.fetch_add(odd.blocks::<256>(&me).fold_elements(0, |sum, n| sum + u64::from(n)));

    if STEP.wait().is_leader() {
        assert_eq!(SUM.swap(0), (LEN * LEN) as u64);
        assert!(Reader::new(odd.slice(3..6), &mut cache).eq([7, 9, 11]));
    }
}
