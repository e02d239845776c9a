//! Stopping live sources.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

/// Stops live sources, and counts what they lose. Clones share both.
#[derive(Clone, Debug, Default)]
pub struct Control {
    stop: Arc<AtomicBool>,
    dropped: Arc<AtomicU64>,
}

impl Control {
    /// Ends the input. What has arrived is still verified.
    pub fn stop(&self) {
        self.stop.store(true, Relaxed);
    }

    /// Whether [`Self::stop`] was called.
    pub fn is_stopped(&self) -> bool {
        self.stop.load(Relaxed)
    }

    /// The datagrams that came faster than they could be verified. On Linux, that includes those
    /// that the kernel dropped.
    pub fn dropped(&self) -> u64 {
        self.dropped.load(Relaxed)
    }

    pub(super) fn count_dropped(&self, datagrams: u64) {
        self.dropped.fetch_add(datagrams, Relaxed);
    }
}
