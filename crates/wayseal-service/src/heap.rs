//! Giving free memory back to the system.

/// glibc keeps the gaps that batches and old lists leave in its heap, and they add up over hours.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code)]
pub(crate) fn trim() {
    // SAFETY: it takes no pointer, releases only free pages, and locks each arena as `free` does.
    unsafe { libc::malloc_trim(0) };
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub(crate) fn trim() {}
