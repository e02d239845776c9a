//! Traffic that is still arriving, on a socket or in a pipe. See [`crate::Verifier::verify_live`].

mod pipe;
mod socket;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, SyncSender, TrySendError, sync_channel};
use std::thread::{self, JoinHandle};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use wayseal::Time;

use crate::Error;
use crate::window::Block;
pub use socket::listen;

/// How long a message waits for its batch to fill, unless the caller says.
pub const DEFAULT_WAIT: Duration = Duration::from_millis(5);

const BLOCK_FRAMES: usize = 4096;
const QUEUED_BLOCKS: usize = 8;
/// How often a quiet source looks whether it is to stop.
const STOP_CHECK: Duration = Duration::from_millis(50);

/// A source's position, its frames, and whether they and all before them have waited long enough.
type Batch = (usize, Block, bool);

/// One source's end of the queue that all sources share.
struct Batches {
    queue: SyncSender<Batch>,
    source: usize,
}

impl Batches {
    /// Waits for room. Returns whether anybody still listens.
    fn send(&self, block: Block, is_due: bool) -> bool {
        self.queue.send((self.source, block, is_due)).is_ok()
    }

    fn offer(&self, block: Block) -> Result<(), TrySendError<Batch>> {
        self.queue.try_send((self.source, block, true))
    }
}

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

/// A source that is read on a thread of its own, from when it is verified.
pub struct Live {
    read: Box<dyn FnOnce(Batches) -> Result<(), Error> + Send>,
    pub(crate) is_timed_on_arrival: bool,
}

pub(crate) struct ReadingThread(JoinHandle<Result<(), Error>>);

impl ReadingThread {
    pub(crate) fn end(self) -> Result<(), Error> {
        self.0.join().unwrap_or_else(|_| Err(std::io::Error::other("reading failed").into()))
    }
}

/// The queue ends when all sources have.
pub(crate) fn start(sources: Vec<Live>) -> (Receiver<Batch>, Vec<ReadingThread>) {
    let (queue, batches) = sync_channel(QUEUED_BLOCKS);
    let start = |(source, live): (usize, Live)| {
        let batches = Batches { queue: queue.clone(), source };
        ReadingThread(thread::spawn(|| (live.read)(batches)))
    };
    (batches, sources.into_iter().enumerate().map(start).collect())
}

/// The system's clock.
pub fn now() -> Time {
    let micros = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_micros();
    Time::from_unix_micros(micros.try_into().unwrap_or(i64::MAX))
}
