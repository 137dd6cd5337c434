//! Asks Linux for huge pages. A drawing touches most of its memory once, so page faults are a
//! real share of a large one's time; `docs/performance.md` has the gain.

/// A block this large prompts the advice.
const LARGE: usize = 64 << 10;
/// The heap grows this far ahead of its use, so that there are whole huge pages to be had.
const AHEAD: usize = 8 << 20;
/// Blocks below this size are reused when freed, not returned to the system. glibc allows no more.
const KEPT: usize = 32 << 20;
/// A multiple of every page size.
const PAGE: usize = 64 << 10;

pub fn tune() {
    for (option, bytes) in [
        (libc::M_TOP_PAD, AHEAD),
        (libc::M_MMAP_THRESHOLD, KEPT),
        (libc::M_TRIM_THRESHOLD, 2 * KEPT),
    ] {
        // SAFETY: these set only when the heap grows and shrinks, and no other thread runs yet.
        unsafe { libc::mallopt(option, bytes as libc::c_int) };
    }
}

pub fn advise(block: *mut u8, size: usize) {
    if size >= LARGE {
        let start = block.map_addr(|address| address & !(PAGE - 1));
        // SAFETY: the advice changes neither the contents nor the protection of any memory, and
        // passes over addresses that are not mapped.
        unsafe { libc::madvise(start.cast(), size + AHEAD, libc::MADV_HUGEPAGE) };
    }
}
