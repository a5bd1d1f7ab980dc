//! The memory that a FIFO shares with the host, laid out as the vendor's host library expects.
//!
//! The symbol `NAME` is this header, and the symbol `__NAME_data` the slots:
//!
//! | Offset | Type | Holds |
//! |---|---|---|
//! | 0 | `u64` | How many elements have been read |
//! | 8 | `u64` | How many have been written |
//! | 16 | `u32` | The address of the slots |
//! | 20 | `u32` | 0; the vendor's runtime keeps a scratch address here |
//! | 24 | `u32` | The capacity's logarithm |
//! | 28 | `u32` | The bytes of a slot: those of an element, rounded up to 8 |
//! | 32 | `u32` | Input: not 0 once the host has closed it. Output: 0 |
//!
//! Element `n` lies in slot `n % capacity`. Each side writes only its own count, and only after it
//! has dealt with the slot.

#![expect(unsafe_code, reason = "the host uses these words while the kernel runs")]

use dpu_sys::data::DataType;
use volatile_register::{RO, RW};

use crate::{
    Host, Plain,
    host_variable::host_zeroed,
    sync::{Mutex, MutexGuard, Semaphore},
};

/// The most slots that the vendor's host library accepts.
const MAX_CAPACITY: usize = 1024;

/// What `#[fifo]` needs of a type.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a FIFO",
    label = "`#[fifo]` needs an `InputFifo<T, N>` or an `OutputFifo<T, N>` of plain data"
)]
pub trait Fifo {
    /// The type of the static that holds the elements.
    type Slots;
    /// What the host is told.
    const TYPE: DataType;
}

/// The elements of a FIFO.
#[repr(transparent)]
pub struct Slots<T, const N: usize>([Slot<T>; N]);

#[repr(C, align(8))]
struct Slot<T>(Host<T>);

impl<T: Plain, const N: usize> Slots<T, N> {
    /// Slots that hold zeros.
    #[track_caller]
    pub const fn zeroed() -> Self {
        assert!(
            N.is_power_of_two() && N <= MAX_CAPACITY,
            "the capacity of a FIFO must be a power of two, at most 1024"
        );
        assert!(size_of::<T>() > 0, "the elements of a FIFO cannot be empty");
        Self([const { Slot(host_zeroed()) }; N])
    }
}

/// The words that describe a FIFO to the host.
#[repr(C, align(8))]
pub struct Header {
    read: RW<u64>,
    written: RW<u64>,
    slots: *const (),
    scratch: u32,
    log2_capacity: u32,
    slot_bytes: u32,
    closed: RO<u32>,
}

// SAFETY: tasklets reach the registers only through `Locked`, and never use the pointer.
unsafe impl Sync for Header {}

impl Header {
    /// The header of an empty, open FIFO.
    pub const fn new<T: Plain, const N: usize>(slots: &'static Slots<T, N>) -> Self {
        // SAFETY: a register is a plain integer in a cell. It has no constructor, as it is meant to
        // be laid over a device.
        let (read, written, closed) = unsafe { core::mem::zeroed() };
        Self {
            read,
            written,
            slots: core::ptr::from_ref(slots).cast(),
            scratch: 0,
            log2_capacity: N.trailing_zeros(),
            slot_bytes: size_of::<Slot<T>>() as u32,
            closed,
        }
    }
}

/// The kernel's side of a FIFO, which no write by the host can reach.
pub(super) struct Ring<T: 'static, const N: usize> {
    header: &'static Header,
    slots: &'static Slots<T, N>,
    /// Orders the tasklets. Volatile accesses order only the kernel and the host.
    lock: Mutex<()>,
    /// Held by the one tasklet that polls.
    polling: Semaphore,
}

impl<T: Plain, const N: usize> Ring<T, N> {
    pub const fn new(header: &'static Header, slots: &'static Slots<T, N>) -> Self {
        Self { header, slots, lock: Mutex::new(()), polling: Semaphore::new(1) }
    }

    #[inline(always)]
    pub fn lock(&self) -> Locked<'_, T, N> {
        Locked { header: self.header, slots: self.slots, _guard: self.lock.lock() }
    }

    /// Repeats `attempt` until it gives a result.
    #[inline(always)]
    pub fn poll<R>(&self, mut attempt: impl FnMut() -> Option<R>) -> R {
        self.polling.acquire();
        loop {
            if let Some(result) = attempt() {
                self.polling.release();
                return result;
            }
        }
    }
}

/// A ring that no other tasklet uses meanwhile.
pub(super) struct Locked<'a, T: 'static, const N: usize> {
    header: &'a Header,
    slots: &'a Slots<T, N>,
    _guard: MutexGuard<'a, ()>,
}

impl<T: Plain, const N: usize> Locked<'_, T, N> {
    /// Uses the low words only, because the host writes a count in two halves.
    #[inline(always)]
    pub fn len(&self) -> usize {
        (self.header.written.read() as u32).wrapping_sub(self.header.read.read() as u32) as usize
    }

    #[inline(always)]
    pub fn is_closed(&self) -> bool {
        self.header.closed.read() != 0
    }

    /// The oldest element of an input that is not empty.
    #[inline(always)]
    pub fn front(&self) -> T {
        self.slot(self.header.read.read()).get()
    }

    /// Gives that element's slot back to the host.
    #[inline(always)]
    pub fn drop_front(&self) {
        // SAFETY: this count of an input is the kernel's, and the ring is locked.
        unsafe { self.header.read.modify(|count| count.wrapping_add(1)) }
    }

    /// Adds to an output that is not full.
    #[inline(always)]
    pub fn push_back(&self, value: T) {
        let count = self.header.written.read();
        self.slot(count).set(value);
        // SAFETY: this count of an output is the kernel's, and the ring is locked.
        unsafe { self.header.written.write(count.wrapping_add(1)) }
    }

    #[inline(always)]
    fn slot(&self, count: u64) -> &Host<T> {
        &self.slots.0[count as usize % N].0
    }
}
