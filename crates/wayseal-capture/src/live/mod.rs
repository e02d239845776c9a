//! Traffic that is still arriving, on a socket or in a pipe. See [`crate::Verifier::verify_live`].

mod pipe;
mod socket;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread::{self, JoinHandle};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use wayseal::Time;

use crate::Error;
use crate::window::Block;

/// How long a message waits for its batch to fill, unless the caller says.
pub const DEFAULT_WAIT: Duration = Duration::from_millis(5);

const BLOCK_FRAMES: usize = 4096;
const QUEUED_BLOCKS: usize = 8;
/// How often a quiet source looks whether it is to stop.
const STOP_CHECK: Duration = Duration::from_millis(50);

/// Frames, and whether they and all before them have waited long enough.
type Batch = (Block, bool);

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
}

/// A source that is read on a thread of its own.
pub struct Live {
    pub(crate) blocks: Receiver<Batch>,
    reader: JoinHandle<Result<(), Error>>,
}

impl Live {
    fn spawn(read: impl FnOnce(SyncSender<Batch>) -> Result<(), Error> + Send + 'static) -> Self {
        let (sender, blocks) = sync_channel(QUEUED_BLOCKS);
        Self { blocks, reader: thread::spawn(|| read(sender)) }
    }

    pub(crate) fn finish(self) -> Result<(), Error> {
        self.reader.join().unwrap_or_else(|_| Err(std::io::Error::other("reading failed").into()))
    }
}

/// The system's clock.
pub fn now() -> Time {
    let micros = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_micros();
    Time::from_unix_micros(micros.try_into().unwrap_or(i64::MAX))
}
