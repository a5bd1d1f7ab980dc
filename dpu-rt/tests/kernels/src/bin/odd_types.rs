//! Over-aligned, packed and empty types in each kind of memory. The kernel checks its own results.

#![no_std]
#![no_main]

use core::hint::black_box;

use dpu_rt::{
    heap::{Buddy, Bump, Pool},
    mram::{Cache, Reader},
    prelude::*,
};

#[derive(Clone, Copy, Plain, PartialEq)]
#[repr(C, align(32))]
struct Aligned([u32; 8]);

#[derive(Clone, Copy, Plain)]
#[repr(C, packed)]
struct Packed(u8, u32);

#[host]
static IN_WRAM: [Aligned; 2];
#[mram]
static IN_MRAM: [Aligned; 20];
#[mram]
static PACKED: [Packed; 50];
#[mram]
static EMPTY: [u32; 0];

static BUDDY: Buddy<1000> = Buddy::new();
static BUMP: Bump<300> = Bump::new();
static POOL: Pool<Aligned, 3> = Pool::new();
static UNITS: Pool<(), 1> = Pool::new();

#[entry]
fn main(me: Tasklet) {
    let value = Aligned([black_box(7); 8]);
    IN_WRAM.fill(value);
    IN_MRAM.fill(IN_WRAM.at(1).get());
    assert!(is_aligned(&IN_WRAM) && IN_MRAM.at(19).get() == value);
    assert!(Reader::new(IN_MRAM, &mut Cache::<72>::new()).eq([value; 20]));

    let mut slice = BUDDY.alloc_slice(1, value).unwrap();
    slice.resize(5, value).unwrap();
    assert!(is_aligned(&*slice) && *slice == [value; 5]);
    drop(slice);
    assert!(BUDDY.statistics().used == 0);
    assert!(is_aligned(&*BUMP.alloc(&me, value).unwrap()));
    assert!(is_aligned(&*POOL.alloc(value).unwrap()));

    PACKED.fill(Packed(1, 2));
    PACKED.at(3).update(|Packed(byte, word)| Packed(byte, word + 1));
    assert!(PACKED.all_blocks::<7>().fold_elements(0, |sum, packed| sum + packed.1) == 101);

    EMPTY.set(EMPTY.get());
    EMPTY.read(0, &mut [0; 0]);
    let unit = UNITS.alloc(());
    assert!(unit.is_ok() && UNITS.alloc(()).is_err());
}

/// Hides the address, which the compiler would take to be aligned.
fn is_aligned<T: ?Sized>(value: &T) -> bool {
    black_box(core::ptr::from_ref(value).addr()).is_multiple_of(align_of::<Aligned>())
}
