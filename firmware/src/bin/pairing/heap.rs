//! A heap that never frees, for setting up keys. It counts, to show that verifying needs none.

use core::alloc::{GlobalAlloc, Layout};
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

const WORDS: usize = 2048;

static mut ARENA: [u64; WORDS] = [0; WORDS];
pub static USED_WORDS: AtomicUsize = AtomicUsize::new(0);

struct Heap;

#[global_allocator]
static HEAP: Heap = Heap;

// SAFETY: each request gets words of its own, which are aligned for it, or else null.
unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let words = layout.size().div_ceil(8);
        let start = USED_WORDS.fetch_add(words, Relaxed);
        if start + words > WORDS || layout.align() > 8 {
            return core::ptr::null_mut();
        }
        (&raw mut ARENA).cast::<u64>().wrapping_add(start).cast()
    }

    unsafe fn dealloc(&self, _: *mut u8, _: Layout) {}
}
