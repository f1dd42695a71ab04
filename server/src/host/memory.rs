//! The allocator, how large blocks are had from it, and what happens when it has nothing left.

use std::alloc::{GlobalAlloc, Layout};
use std::io::Write;

use mimalloc::MiMalloc;
use rayon::prelude::*;

use super::threads::LARGE_BYTES;

/// Parsing on several threads makes many small allocations, which the system's allocator is slow at.
struct Allocator;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

/// Rust would abort. A file is written only in one step, so ending here leaves none half written.
fn or_exit(memory: *mut u8) -> *mut u8 {
    if memory.is_null() {
        _ = std::io::stderr().write_all(b"irlsp: out of memory; an input needs up to ten times its size\n");
        std::process::exit(2);
    }
    memory
}

// SAFETY: each method hands its arguments to mimalloc's, and returns what that gives.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        or_exit(unsafe { MiMalloc.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        or_exit(unsafe { MiMalloc.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, old: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        or_exit(unsafe { MiMalloc.realloc(old, layout, size) })
    }

    unsafe fn dealloc(&self, old: *mut u8, layout: Layout) {
        unsafe { MiMalloc.dealloc(old, layout) }
    }
}

/// The allocator gives a block of 32 MiB back as soon as it is free. This has it wait a moment, as for smaller ones.
pub(crate) fn reuse_large_blocks() {
    const TERABYTE_IN_KIB: std::ffi::c_long = 1 << 30;
    mimalloc::option_set(mimalloc::sys::mi_option_arena_purge_immediate_size, TERABYTE_IN_KIB);
}

/// An empty buffer. Most of the time of filling a new one goes into the first touch of each page, which threads can share.
pub(crate) fn ready_buffer(capacity: usize) -> Vec<u8> {
    const PAGE_BYTES: usize = 4096;
    let mut buffer = Vec::with_capacity(capacity);
    let pages = buffer.spare_capacity_mut().par_chunks_mut(PAGE_BYTES);
    pages.with_min_len(LARGE_BYTES as usize / PAGE_BYTES).for_each(|page| _ = page[0].write(0));
    buffer
}

/// For when the process is about to end: the allocator would first give its pages back one by one.
pub(crate) fn leave_to_the_system() {
    const NO_CLEANUP: std::ffi::c_long = 2;
    mimalloc::option_set(mimalloc::sys::mi_option_destroy_on_exit, NO_CLEANUP);
}
