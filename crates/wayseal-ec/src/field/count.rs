//! Counting products in P-256's field, the unit in which papers state their costs.

use core::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

static IS_COUNTING: AtomicBool = AtomicBool::new(false);
static COUNT: AtomicUsize = AtomicUsize::new(0);

#[inline(always)]
pub(super) fn product() {
    if IS_COUNTING.load(Relaxed) {
        COUNT.fetch_add(1, Relaxed);
    }
}

/// The multiplications and squarings in P-256's field that the portable back end does during
/// `work`, on any thread. Inversions use none, and arithmetic modulo the order is left out.
pub fn count_multiplications<T>(work: impl FnOnce() -> T) -> (usize, T) {
    COUNT.store(0, Relaxed);
    IS_COUNTING.store(true, Relaxed);
    let result = work();
    IS_COUNTING.store(false, Relaxed);
    (COUNT.load(Relaxed), result)
}
