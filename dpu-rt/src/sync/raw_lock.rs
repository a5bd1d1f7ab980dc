//! The lock under [`Mutex`](super::Mutex): an atomic bit where the linker gave it one, and
//! otherwise a byte of WRAM.
//!
//! A bit belongs to an address in a static. Every way to a lock asks about the address at which it
//! lies now, so they all agree, even on a lock that has moved or has replaced another.

#![expect(unsafe_code, reason = "the linker fills in the lock's word and hands out the bits")]

use core::{
    hint::cold_path,
    mem::ManuallyDrop,
    sync::atomic::{AtomicU8, AtomicU16, Ordering},
};

/// A spin lock with no owner and no data.
#[repr(C)]
pub(crate) union RawLock {
    /// The linker finds the locks in statics by this pointer, which otherwise reads as a free lock
    /// whose home is nowhere.
    new: *const u8,
    fields: ManuallyDrop<Fields>,
}

#[repr(C)]
struct Fields {
    /// The lock's own address if `bit` is that address's. One more if the address has no bit.
    home: AtomicU16,
    bit: u8,
    /// The lock itself, at an address that has no bit: 0, or one more than the holder's index, which
    /// the report of a deadlock shows.
    holder: AtomicU8,
}

// SAFETY: the pointer is never followed, and the fields that change are atomic.
unsafe impl Sync for RawLock {}
// SAFETY: as for `Sync`.
unsafe impl Send for RawLock {}

/// How a lock is held: by this atomic bit, or by its byte.
#[derive(Clone, Copy)]
pub(crate) struct Held(u32);

const NO_BIT: u32 = u32::MAX;
const FREE: u8 = 0;

impl RawLock {
    #[inline]
    pub(crate) const fn new() -> Self {
        Self { new: linked::NEW_LOCK }
    }

    /// Spins until this tasklet holds the lock.
    #[inline(always)]
    pub(crate) fn lock(&self) -> Held {
        match self.known_bit() {
            Some(bit) => linked::acquire(bit),
            None => self.lock_without_known_bit(),
        }
    }

    #[inline(always)]
    pub(crate) fn try_lock(&self) -> Option<Held> {
        match self.known_bit() {
            Some(bit) => linked::try_acquire(bit),
            None => self.try_lock_without_known_bit(),
        }
    }

    /// # Safety
    ///
    /// `held` came from locking `self`, which has neither moved nor been unlocked since.
    #[inline(always)]
    pub(crate) unsafe fn unlock(&self, held: Held) {
        if held.0 == NO_BIT {
            cold_path();
            self.fields().holder.store(FREE, Ordering::Release);
        } else {
            // SAFETY: the caller holds this bit.
            unsafe { linked::release(held.0) }
        }
    }

    #[inline(always)]
    fn fields(&self) -> &Fields {
        // SAFETY: the marker's address is 2, and a word from the linker has 0 in its top byte.
        unsafe { &self.fields }
    }

    #[inline(always)]
    fn address(&self) -> usize {
        core::ptr::from_ref(self).addr()
    }

    #[inline(always)]
    fn home(&self) -> usize {
        self.fields().home.load(Ordering::Relaxed).into()
    }

    /// The bit, at no cost where the address is a constant.
    #[inline(always)]
    fn known_bit(&self) -> Option<u32> {
        match linked::bit_at_constant_address(self) {
            NO_BIT => (self.home() == self.address()).then(|| self.fields().bit.into()),
            bit => Some(bit),
        }
    }

    /// A lock that was made at run time may lie where a static one did.
    #[inline]
    fn look_up_bit(&self) -> Option<u32> {
        if self.home() == self.address() + 1 {
            return None;
        }
        let bit = linked::search_static_locks(self.address());
        if bit.is_none() {
            self.fields().home.store((self.address() + 1) as u16, Ordering::Relaxed);
        }
        bit
    }

    #[cold]
    #[inline(never)]
    fn lock_without_known_bit(&self) -> Held {
        if let Some(bit) = self.look_up_bit() {
            return linked::acquire(bit);
        }
        while !self.try_lock_byte() {}
        Held(NO_BIT)
    }

    #[cold]
    #[inline(never)]
    fn try_lock_without_known_bit(&self) -> Option<Held> {
        match self.look_up_bit() {
            Some(bit) => linked::try_acquire(bit),
            None => self.try_lock_byte().then_some(Held(NO_BIT)),
        }
    }

    #[inline(always)]
    fn try_lock_byte(&self) -> bool {
        let (holder, me) = (&self.fields().holder, linked::tasklet() + 1);
        // A load takes no atomic bit, so polling leaves that to the holder, who needs it to unlock.
        holder.load(Ordering::Relaxed) == FREE
            && holder.compare_exchange(FREE, me, Ordering::Acquire, Ordering::Relaxed).is_ok()
    }
}

/// What the linker provides; `docs/linker-contract.md` has the details.
#[cfg(target_os = "dpurte")]
mod linked {
    use super::{Held, RawLock};

    unsafe extern "C" {
        static __dpu_new_lock: u8;
        static __dpu_static_locks: [u32; 0];
        safe fn __dpu_lock_bit(lock: *const u8) -> u32;
        fn __dpu_acquire(bit: u32);
        fn __dpu_release(bit: u32);
    }

    pub const NEW_LOCK: *const u8 = &raw const __dpu_new_lock;

    #[inline(always)]
    pub fn tasklet() -> u8 {
        dpu_sys::id() as u8
    }

    #[inline(always)]
    pub fn bit_at_constant_address(lock: &RawLock) -> u32 {
        __dpu_lock_bit(core::ptr::from_ref(lock).cast())
    }

    #[inline(always)]
    pub fn search_static_locks(address: usize) -> Option<u32> {
        let mut next = (&raw const __dpu_static_locks).cast::<u32>();
        loop {
            // SAFETY: the table ends with 0, at which the search stops.
            match unsafe { next.read() } {
                0 => return None,
                word if usize::from(word as u16) == address => return Some(word >> 16),
                _ => next = next.wrapping_add(1),
            }
        }
    }

    #[inline(always)]
    pub fn acquire(bit: u32) -> Held {
        // SAFETY: the bit is that of the lock's address alone.
        unsafe { __dpu_acquire(bit) };
        Held(bit)
    }

    #[inline(always)]
    pub fn try_acquire(bit: u32) -> Option<Held> {
        // SAFETY: as for `acquire`. Setting a bit that is set changes nothing.
        unsafe {
            core::arch::asm!("acquire {}, 0, nz, {}", in(reg) bit, label { return None }, options(nostack));
        }
        Some(Held(bit))
    }

    /// # Safety
    ///
    /// This tasklet holds the bit.
    #[inline(always)]
    pub unsafe fn release(bit: u32) {
        // SAFETY: the caller holds the bit.
        unsafe { __dpu_release(bit) }
    }
}

/// Off the DPU no address has a bit.
#[cfg(not(target_os = "dpurte"))]
mod linked {
    use super::{Held, NO_BIT, RawLock};

    pub const NEW_LOCK: *const u8 = core::ptr::null();

    pub fn tasklet() -> u8 {
        0
    }

    pub fn bit_at_constant_address(_: &RawLock) -> u32 {
        NO_BIT
    }

    pub fn search_static_locks(_: usize) -> Option<u32> {
        None
    }

    pub fn acquire(_: u32) -> Held {
        unreachable!()
    }

    pub fn try_acquire(_: u32) -> Option<Held> {
        unreachable!()
    }

    pub unsafe fn release(_: u32) {
        unreachable!()
    }
}
