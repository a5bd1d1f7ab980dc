//! The kernel: it runs on each DPU, and sums that DPU's share of the numbers.

#![no_std]
#![no_main]

use dpu_rt::prelude::*;

/// It takes 11 tasklets or more to keep a DPU busy.
const TASKLETS: usize = 16;
/// How many numbers a tasklet fetches from MRAM at a time.
const BLOCK: usize = 256;

#[mram]
static NUMBERS: [u32; 1 << 20];
#[host]
static LEN: u32 = 0;
#[host]
static SUM: u64 = 0;

static TOTAL: Mutex<u64> = Mutex::new(0);
static DONE: Barrier = Barrier::new(TASKLETS);

#[entry(tasklets = TASKLETS)]
fn main(me: Tasklet) {
    let len = LEN.get() as usize;
    let mut buffer = DmaBuf::<u32, BLOCK>::zeroed();
    let mut mine = 0;
    for start in (me.id() * BLOCK..len).step_by(TASKLETS * BLOCK) {
        let block = &mut buffer[..BLOCK.min(len - start)];
        NUMBERS.read(start, block);
        mine += sum(block);
    }

    *TOTAL.lock() += mine;
    if DONE.wait().is_leader() {
        // Statics outlive a launch, so this leaves zero for the next.
        SUM.set(core::mem::take(&mut *TOTAL.lock()));
        info!("{len} numbers sum to {}", SUM.get());
    }
}

fn sum(numbers: &[u32]) -> u64 {
    numbers.iter().map(|&number| u64::from(number)).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[dpu_rt::test]
    fn sum_is_wider_than_its_terms() {
        assert_eq!(sum(&[u32::MAX, 1]), 1 << 32);
    }

    #[dpu_rt::test(tasklets = TASKLETS, schedules = 10)]
    fn tasklets_work_together(me: Tasklet) {
        NUMBERS.write(me.id() * BLOCK, &[2; BLOCK]);
        if me.id() == 0 {
            LEN.set(1001);
        }
        DONE.wait();
        main(me);
        DONE.wait();
        assert_eq!(SUM.get(), 2002);
    }
}
