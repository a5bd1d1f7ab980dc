//! All tasklets contend for atomics of every width, with every operation.

#![no_std]
#![no_main]

use core::sync::atomic::{Ordering::*, *};

use dpu_rt::{prelude::*, sys::chip::MAX_TASKLETS as TASKLETS};

#[host]
static ROUNDS: u32;
/// For each type, the last values of its atomics.
#[host]
static FINALS: [[u64; 8]; 9];
/// For each type and tasklet, sums of what `fetch_add`, `fetch_nand` and `swap` returned.
#[host]
static RETURNED: [[[u64; 3]; TASKLETS]; 9];
/// Counters behind a flag, in a pointer, and with no protection.
#[host]
static COUNTS: [u32; 3];

static STEP: Barrier = Barrier::new(TASKLETS);

/// What a tasklet contributes in a round.
fn operand(id: usize, round: u32) -> u64 {
    (u64::from(round) << 5 | id as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

macro_rules! contend {
    ($($row:literal $name:ident $atomic:ident $int:ident,)*) => {
        $(#[inline(never)]
        fn $name(id: usize) {
            static CELLS: [$atomic; 8] = [const { $atomic::new(0) }; 8];
            static BITS: [$atomic; 3] = [const { $atomic::new(0) }; 3];
            static STORED: $atomic = $atomic::new(0);
            let [add, sub, xor, nand, swap, exchange, max, min] = &CELLS;
            let (bits, bit) = (&BITS[id / 8], (1 as $int) << (id as u32 % 8 * ($int::BITS / 8)));
            let mut sums = [0 as $int; 3];
            for round in 0..ROUNDS.get() {
                let value = operand(id, round) as $int;
                sums[0] = sums[0].wrapping_add(add.fetch_add(0x7fff_ffffu32 as $int, Relaxed));
                sub.fetch_sub(value, Release);
                xor.fetch_xor(value, Acquire);
                sums[1] = sums[1].wrapping_add(nand.fetch_nand(!0, AcqRel));
                sums[2] = sums[2].wrapping_add(swap.swap(value, SeqCst));
                exchange.fetch_update(SeqCst, Relaxed, |old| Some(old.wrapping_add(value))).unwrap();
                max.fetch_max(value, Relaxed);
                min.fetch_min(value, Relaxed);
                assert!(bits.fetch_or(bit, Relaxed) & bit == 0, "an `and` was lost");
                assert!(bits.fetch_and(!bit, Relaxed) & bit != 0, "an `or` was lost");
            }
            STEP.wait();
            for round in 0..ROUNDS.get() {
                if id == 0 {
                    let value = (round as $int & 1).wrapping_sub(1);
                    STORED.store(value, Relaxed);
                    fence(SeqCst);
                    (0..round).for_each(|_| dpu_rt::sys::nop());
                    assert!(STORED.load(Relaxed) == value, "a store was lost");
                } else {
                    STORED.fetch_add(0, Relaxed);
                    assert!(STORED.load(Relaxed).wrapping_add(1) >> 1 == 0, "a load was torn");
                }
            }
            RETURNED.at($row).at(id).set(sums.map(|sum| sum as u64));
            if STEP.wait().is_leader() {
                for (column, cell) in CELLS.iter().enumerate() {
                    FINALS.at($row).at(column).set(cell.load(Relaxed) as u64);
                }
            }
        })*

        fn integers(id: usize) {
            $($name(id);)*
        }
    };
}

contend! {
    0 unsigned_8 AtomicU8 u8,
    1 signed_8 AtomicI8 i8,
    2 unsigned_16 AtomicU16 u16,
    3 signed_16 AtomicI16 i16,
    4 unsigned_32 AtomicU32 u32,
    5 signed_32 AtomicI32 i32,
    6 unsigned_64 AtomicU64 u64,
    7 signed_64 AtomicI64 i64,
    8 unsigned_size AtomicUsize usize,
}

static LOCKED: AtomicBool = AtomicBool::new(false);
static mut GUARDED: u32 = 0;
static CURSOR: AtomicPtr<u8> = AtomicPtr::new(core::ptr::null_mut());
static RACY: AtomicU32 = AtomicU32::new(0);

#[entry(tasklets = TASKLETS)]
fn main(me: Tasklet) {
    integers(me.id());
    for _ in 0..ROUNDS.get() {
        RACY.store(RACY.load(Relaxed) + 1, Relaxed);
        CURSOR.fetch_byte_add(1, Relaxed);
    }
    for _ in 0..ROUNDS.get() {
        while LOCKED.compare_exchange(false, true, Acquire, Relaxed).is_err() {
            core::hint::spin_loop();
        }
        // SAFETY: `LOCKED` guards it.
        unsafe { GUARDED += 1 };
        assert!(LOCKED.fetch_not(Release));
    }
    if STEP.wait().is_leader() {
        // SAFETY: the other tasklets have finished with it.
        COUNTS.set([unsafe { GUARDED }, CURSOR.load(Relaxed).addr() as u32, RACY.load(Relaxed)]);
    }
}
