//! Wipes all heap memory as it is freed.
//!
//! The generated glue copies each argument and result through the heap and frees it without our
//! code seeing it, so the allocator is the one place that reaches them all.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};

#[global_allocator]
static ALLOCATOR: WipeOnFree = WipeOnFree;

struct WipeOnFree;

// SAFETY: every block comes from `System` and returns to it with the same layout. `realloc` keeps
// its default, which moves the block and frees the old one through `dealloc`.
unsafe impl GlobalAlloc for WipeOnFree {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller upholds the contract of `alloc`.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller gives up a live block of `layout.size()` bytes.
        unsafe {
            block.write_bytes(0, layout.size());
            // Without this, the wipe is a dead store that the compiler removes.
            zeroize::optimization_barrier(&*std::ptr::slice_from_raw_parts(block, layout.size()));
            System.dealloc(block, layout);
        }
    }
}
