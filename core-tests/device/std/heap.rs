//! A bump allocator for one tasklet.

use core::alloc::{GlobalAlloc, Layout};

const BYTES: usize = 24 * 1024;

static mut MEMORY: [u8; BYTES] = [0; BYTES];
static mut USED: usize = 0;
static mut LIVE_BLOCKS: usize = 0;

struct Heap;

#[global_allocator]
static HEAP: Heap = Heap;

// SAFETY: there is one tasklet, and `USED` never falls below the end of a live block.
unsafe impl GlobalAlloc for Heap {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let memory = (&raw mut MEMORY).cast::<u8>();
        // SAFETY: there is one tasklet, and the block lies in `MEMORY`.
        unsafe {
            let start = USED + memory.add(USED).align_offset(layout.align());
            // The host knows the message.
            assert!(start <= BYTES && layout.size() <= BYTES - start, "the test's heap is full");
            USED = start + layout.size();
            LIVE_BLOCKS += 1;
            memory.add(start)
        }
    }

    /// Takes back the last block, and everything once no block is live.
    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        let start = block.addr() - (&raw const MEMORY).addr();
        // SAFETY: there is one tasklet.
        unsafe {
            LIVE_BLOCKS -= 1;
            if LIVE_BLOCKS == 0 {
                USED = 0;
            } else if start + layout.size() == USED {
                USED = start;
            }
        }
    }
}
