//! The global allocator: a buddy allocator over the WRAM that statics and stacks leave.

#![cfg_attr(target_os = "dpurte", expect(unsafe_code, reason = "`GlobalAlloc` is unsafe"))]

use super::Statistics;

/// How full the global allocator is. It needs the feature `alloc`.
#[inline]
pub fn global_statistics() -> Statistics {
    heap().statistics()
}

#[cfg(not(target_os = "dpurte"))]
fn heap() -> super::wram::Heap<'static> {
    panic!("off the DPU, the global allocator is that of std")
}

#[cfg(target_os = "dpurte")]
use on_dpu::heap;

#[cfg(target_os = "dpurte")]
mod on_dpu {
    use core::{
        alloc::{GlobalAlloc, Layout},
        hint::assert_unchecked,
        ptr::{self, NonNull},
    };

    use crate::heap::{blocks::Blocks, wram::Heap};

    #[inline(always)]
    pub fn heap() -> Heap<'static> {
        unsafe extern "C" {
            safe static __dpu_free_wram: [usize; 2];
        }
        static BLOCKS: Blocks = Blocks::new();
        let [start, end] = __dpu_free_wram;
        // SAFETY: the linker puts nothing in that range, which is aligned and follows the statics.
        unsafe {
            let first = NonNull::new_unchecked(ptr::with_exposed_provenance_mut(start));
            Heap::new(&BLOCKS, NonNull::slice_from_raw_parts(first, end - start))
        }
    }

    struct Global;

    #[global_allocator]
    static GLOBAL: Global = Global;

    // SAFETY: `Heap` keeps the same contract, and these callers never ask for 0 bytes.
    unsafe impl GlobalAlloc for Global {
        #[inline(never)]
        unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
            // SAFETY: the caller vouches for it.
            unsafe { assert_unchecked(layout.size() != 0) };
            heap().allocate(layout).map_or(ptr::null_mut(), NonNull::as_ptr)
        }

        #[inline(never)]
        unsafe fn dealloc(&self, place: *mut u8, layout: Layout) {
            // SAFETY: the caller got `place` here, with this layout.
            unsafe {
                assert_unchecked(layout.size() != 0);
                heap().free(NonNull::new_unchecked(place), layout);
            }
        }

        #[inline(never)]
        unsafe fn realloc(&self, place: *mut u8, old: Layout, size: usize) -> *mut u8 {
            // SAFETY: likewise, and the caller vouches that the new size makes a layout.
            unsafe {
                assert_unchecked(old.size() != 0 && size != 0);
                let new = Layout::from_size_align_unchecked(size, old.align());
                let moved = heap().reallocate(NonNull::new_unchecked(place), old, new);
                moved.map_or(ptr::null_mut(), NonNull::as_ptr)
            }
        }
    }
}
