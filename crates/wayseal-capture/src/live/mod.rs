//! Traffic that is still arriving, on a socket or in a pipe.

mod drops;
mod pipe;
mod socket;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, SyncSender, TrySendError, sync_channel};
use std::thread::{self, JoinHandle};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use wayseal::Time;

use crate::Error;
use crate::Frames;
pub use socket::listen;

/// How long a message waits for its batch to fill, unless the caller says.
pub const DEFAULT_WAIT: Duration = Duration::from_millis(5);

const BATCH_FRAMES: usize = 4096;
const QUEUED_BATCHES: usize = 8;
/// How often a quiet source looks whether it is to stop.
const STOP_CHECK: Duration = Duration::from_millis(50);

/// Frames that one source has delivered.
#[non_exhaustive]
pub struct Arrival {
    /// The position of the source among those that were started together.
    pub source: usize,
    /// There may be none.
    pub frames: Frames,
    /// Whether they, and all frames of this source before them, have waited long enough.
    pub is_due: bool,
}

/// One source's end of the queue that all sources share.
struct Batches {
    queue: SyncSender<Arrival>,
    source: usize,
}

impl Batches {
    /// Waits for room. Returns whether anybody still listens.
    fn send(&self, batch: Frames, is_due: bool) -> bool {
        self.queue.send(Arrival { source: self.source, frames: batch, is_due }).is_ok()
    }

    fn offer(&self, batch: Frames) -> Result<(), TrySendError<Arrival>> {
        self.queue.try_send(Arrival { source: self.source, frames: batch, is_due: true })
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

/// A source that is read on a thread of its own, from [`Arrivals::start`] on.
pub struct Live {
    read: Box<dyn FnOnce(Batches) -> Result<(), Error> + Send>,
    is_timed_on_arrival: bool,
    name: String,
}

impl Live {
    /// Gives the source a name, such as its address, for the records that are made from it.
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// The name from [`Self::named`]. It is empty at first.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether each frame's time is the system's at its arrival.
    pub fn is_timed_on_arrival(&self) -> bool {
        self.is_timed_on_arrival
    }
}

/// What several sources deliver, in the order in which it comes. It ends when all of them have.
pub struct Arrivals {
    queue: Receiver<Arrival>,
    threads: Vec<JoinHandle<Result<(), Error>>>,
}

impl Arrivals {
    /// Starts reading.
    pub fn start(sources: Vec<Live>) -> Self {
        let (sender, queue) = sync_channel(QUEUED_BATCHES);
        let start = |(source, live): (usize, Live)| {
            let batches = Batches { queue: sender.clone(), source };
            thread::spawn(|| (live.read)(batches))
        };
        Self { queue, threads: sources.into_iter().enumerate().map(start).collect() }
    }

    /// How each source ended. It waits for those that have not, and drops what they still deliver.
    pub fn endings(self) -> Vec<Result<(), Error>> {
        drop(self.queue);
        let failed = |_| Err(std::io::Error::other("reading failed").into());
        self.threads.into_iter().map(|thread| thread.join().unwrap_or_else(failed)).collect()
    }
}

impl Iterator for Arrivals {
    type Item = Arrival;

    fn next(&mut self) -> Option<Arrival> {
        self.queue.recv().ok()
    }
}

/// The system's clock.
pub fn now() -> Time {
    let micros = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_micros();
    Time::from_unix_micros(micros.try_into().unwrap_or(i64::MAX))
}
