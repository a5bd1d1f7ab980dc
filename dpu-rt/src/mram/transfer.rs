//! Transfers of any length and alignment, made of those that DMA can do.
//!
//! Every MRAM address here is that of elements in a view, and so aligned for their type or to 8.

#![expect(unsafe_code, reason = "DMA takes raw addresses")]

use core::{mem::MaybeUninit, slice};

use dpu_sys::{MramAddress, chip::DMA_MAX_BYTES, ldma, sdma};

use super::{
    split::{
        BOUNCE_BYTES, Route, Step, WORD, is_one_dma, is_within_word, padded, skew, skew_of,
        word_start,
    },
    word_lock,
};
use crate::Plain;

/// A value that DMA can reach.
#[repr(C, align(8))]
pub struct Aligned<T>(pub T);

type Bounce = MaybeUninit<Aligned<[u8; BOUNCE_BYTES]>>;

/// Room for the words around a `T`, which lies in them as it does in MRAM.
#[repr(C, align(8))]
pub struct Window<T>(MaybeUninit<T>, MaybeUninit<[u8; WORD]>);

impl<T: Plain> Window<T> {
    #[inline(always)]
    pub const fn new() -> Self {
        Self(MaybeUninit::uninit(), MaybeUninit::uninit())
    }

    /// The size of the words around the `T` at `address`.
    #[inline(always)]
    pub fn bytes(address: MramAddress) -> usize {
        if is_within_word::<T>() { WORD } else { padded(skew_of::<T>(address) + size_of::<T>()) }
    }

    /// Where the `T` at `address` belongs. The place is aligned.
    #[inline(always)]
    pub fn value(&mut self, address: MramAddress) -> *mut T {
        self.words().wrapping_add(skew_of::<T>(address)).cast()
    }

    /// Reads the words, and returns the value in them.
    ///
    /// # Safety
    ///
    /// `address` is that of a `T`.
    #[inline(always)]
    pub unsafe fn load(&mut self, address: MramAddress) -> T {
        let (start, bytes) = (Self::start(address), Self::bytes(address));
        // SAFETY: the words fit in the window, and any bytes are a valid `T`.
        unsafe {
            if Self::IS_ONE_DMA {
                ldma(self.words(), start, bytes);
            } else {
                read_words(start, self.words(), bytes);
            }
            self.value(address).read()
        }
    }

    /// Puts `value` in the words, and writes them back.
    ///
    /// # Safety
    ///
    /// The caller holds their locks, and has since it called `load` with this address.
    #[inline(always)]
    pub unsafe fn store(&mut self, address: MramAddress, value: T) {
        let (start, bytes) = (Self::start(address), Self::bytes(address));
        // SAFETY: `load` initialised the words, and nobody has changed the neighbours in them.
        unsafe {
            self.value(address).write(value);
            if Self::IS_ONE_DMA {
                sdma(self.words(), start, bytes);
            } else {
                write_words(start, self.words(), bytes);
            }
        }
    }

    const IS_ONE_DMA: bool = size_of::<T>() != 0 && size_of::<Self>() <= DMA_MAX_BYTES;

    #[inline(always)]
    fn start(address: MramAddress) -> MramAddress {
        if align_of::<T>() >= WORD { address } else { word_start(address) }
    }

    #[inline(always)]
    fn words(&mut self) -> *mut u8 {
        (&raw mut *self).cast()
    }
}

/// A small value is cheaper to copy than to move in several steps. A large one would take its room
/// on the stack twice.
const fn is_small<T>() -> bool {
    size_of::<T>() != 0 && size_of::<T>() <= BOUNCE_BYTES
}

/// # Safety
///
/// `from` is the address of a `T`.
#[inline(always)]
pub unsafe fn read_one<T: Plain>(from: MramAddress) -> T {
    // SAFETY: either way there is room for a `T`, and the transfer fills it.
    unsafe {
        if const { is_small::<T>() } {
            Window::new().load(from)
        } else {
            let mut value = MaybeUninit::<Aligned<T>>::uninit();
            read(from, value.as_mut_ptr().cast::<T>(), 1);
            value.assume_init().0
        }
    }
}

/// # Safety
///
/// `into` is the address of a `T`.
#[inline(always)]
pub unsafe fn write_one<T: Plain>(into: MramAddress, value: T) {
    // SAFETY: the window is stored under the lock that it was loaded under, or else only the value
    // in it is read.
    unsafe {
        if const { is_within_word::<T>() && size_of::<T>() < WORD } {
            let mut window = Window::<T>::new();
            word_lock::with_word(into, || {
                window.load(into);
                window.store(into, value);
            });
        } else if const { is_small::<T>() } {
            let mut window = Window::<T>::new();
            let place = window.value(into);
            place.write(value);
            write(into, slice::from_raw_parts(place, 1));
        } else {
            write(into, slice::from_ref(&Aligned(value).0));
        }
    }
}

/// # Safety
///
/// `from` is the address of `count` elements, and `into` is valid for as many.
#[inline(always)]
pub unsafe fn read<T: Plain>(from: MramAddress, into: *mut T, count: usize) {
    let (into, bytes) = (into.cast::<u8>(), count * size_of::<T>());
    // SAFETY: the contracts are the same, and any bytes are valid `T`s.
    unsafe {
        if is_one_dma::<T>(from, into.addr(), bytes) {
            ldma(into, from, bytes);
        } else {
            read_by_call::<T>(from, into, bytes);
        }
    }
}

/// # Safety
///
/// `into` is the address of `from.len()` elements.
#[inline(always)]
pub unsafe fn write<T: Plain>(into: MramAddress, from: &[T]) {
    let (from, bytes) = (from.as_ptr().cast::<u8>(), size_of_val(from));
    // SAFETY: the contracts are the same, and `T` has no padding to read.
    unsafe {
        if is_one_dma::<T>(into, from.addr(), bytes) {
            sdma(from, into, bytes);
        } else {
            write_by_call::<T>(into, from, bytes);
        }
    }
}

/// # Safety
///
/// Both sides are valid for `bytes`. All three are multiples of `T`'s alignment or of 8.
#[inline(always)]
pub unsafe fn read_by_call<T>(from: MramAddress, into: *mut u8, bytes: usize) {
    // SAFETY: each function gets the alignment that it needs.
    unsafe {
        match const { align_of::<T>() } {
            WORD.. => read_words(from, into, bytes),
            4 => read_in_steps::<u32>(from, into, bytes),
            _ => read_in_steps::<u8>(from, into, bytes),
        }
    }
}

/// # Safety
///
/// As for [`read_by_call`].
#[inline(always)]
pub unsafe fn write_by_call<T>(into: MramAddress, from: *const u8, bytes: usize) {
    // SAFETY: each function gets the alignment that it needs.
    unsafe {
        match const { align_of::<T>() } {
            WORD.. => write_words(into, from, bytes),
            4 => write_in_steps::<u32>(into, from, bytes),
            _ => write_in_steps::<u8>(into, from, bytes),
        }
    }
}

/// # Safety
///
/// Both sides are valid for `bytes`. All three are multiples of 8.
#[inline(never)]
pub unsafe fn read_words(mut from: MramAddress, mut into: *mut u8, mut bytes: usize) {
    while bytes != 0 {
        let step = bytes.min(DMA_MAX_BYTES);
        // SAFETY: the step is whole words within the transfer.
        unsafe { ldma(into, from, step) };
        (from, into, bytes) = (from.byte_add(step), into.wrapping_add(step), bytes - step);
    }
}

/// # Safety
///
/// As for [`read_words`].
#[inline(never)]
unsafe fn write_words(mut into: MramAddress, mut from: *const u8, mut bytes: usize) {
    while bytes != 0 {
        let step = bytes.min(DMA_MAX_BYTES);
        // SAFETY: the step is whole words within the transfer.
        unsafe { sdma(from, into, step) };
        (into, from, bytes) = (into.byte_add(step), from.wrapping_add(step), bytes - step);
    }
}

/// # Safety
///
/// Both sides are valid for `bytes`. All three are multiples of the size of `Unit`.
#[inline(never)]
unsafe fn read_in_steps<Unit>(mut from: MramAddress, mut into: *mut u8, mut bytes: usize) {
    let mut bounce = Bounce::uninit();
    let bounce = bounce.as_mut_ptr().cast::<u8>();
    while bytes != 0 {
        let step = Step::first(from, into.addr(), bytes);
        // SAFETY: a step stays within the transfer, and unless it is direct, within `bounce`.
        unsafe {
            if step.route == Route::Direct {
                ldma(into, from, step.bytes);
            } else {
                ldma(bounce, word_start(from), step.dma_bytes());
                copy::<Unit>(bounce.add(skew(from)), into, step.bytes);
            }
            into = into.add(step.bytes);
        }
        from = from.byte_add(step.bytes);
        bytes -= step.bytes;
    }
}

/// # Safety
///
/// As for [`read_in_steps`].
#[inline(never)]
unsafe fn write_in_steps<Unit>(mut into: MramAddress, mut from: *const u8, mut bytes: usize) {
    let mut bounce = Bounce::uninit();
    let bounce = bounce.as_mut_ptr().cast::<u8>();
    while bytes != 0 {
        let step = Step::first(into, from.addr(), bytes);
        // SAFETY: a step stays within the transfer, and unless it is direct, within `bounce`. The
        // rest of a partial word is written back under the lock that it was read under.
        unsafe {
            match step.route {
                Route::Direct => sdma(from, into, step.bytes),
                Route::Bounced => {
                    copy::<Unit>(from, bounce, step.bytes);
                    sdma(bounce, into, step.bytes);
                }
                Route::Partial => word_lock::with_word(into, || {
                    ldma(bounce, word_start(into), WORD);
                    copy::<Unit>(from, bounce.add(skew(into)), step.bytes);
                    sdma(bounce, word_start(into), WORD);
                }),
            }
            from = from.add(step.bytes);
        }
        into = into.byte_add(step.bytes);
        bytes -= step.bytes;
    }
}

/// # Safety
///
/// Both pointers are aligned for `Unit` and valid for `bytes`, a positive multiple of its size.
#[inline(always)]
unsafe fn copy<Unit>(from: *const u8, into: *mut u8, mut bytes: usize) {
    loop {
        // SAFETY: the unit is within both ranges. The load is volatile so that the loop does not
        // become a call of `memcpy`, which is larger than this whole module.
        unsafe {
            bytes = bytes.unchecked_sub(size_of::<Unit>());
            into.add(bytes).cast::<Unit>().write(from.add(bytes).cast::<Unit>().read_volatile());
        }
        if bytes == 0 {
            return;
        }
    }
}
