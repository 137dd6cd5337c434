//! The system's allocator, with a look at each block that it gives or refuses.

use std::alloc::{GlobalAlloc, Layout, System};

use super::exhaustion;

#[global_allocator]
static ALLOCATOR: Watched = Watched;

struct Watched;

#[cfg_attr(
    not(all(target_os = "linux", target_env = "gnu")),
    expect(unused_variables)
)]
fn granted(block: *mut u8, size: usize) -> *mut u8 {
    if block.is_null() {
        exhaustion::end();
    }
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    super::huge_pages::advise(block, size);
    block
}

// SAFETY: every call goes to `System` as it came, and its result comes back unchanged, unless the
// process ends there without unwinding.
unsafe impl GlobalAlloc for Watched {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        granted(unsafe { System.realloc(block, layout, size) }, size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}
