//! Traffic that is still arriving, on a socket or in a pipe.

mod control;
mod drops;
mod pipe;
mod queue;
mod socket;

use std::thread::{self, JoinHandle};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use wayseal::Time;

use crate::Error;
pub use control::Control;
pub use queue::Arrival;
use queue::{Batches, Queue};
pub use socket::listen;

/// How long a message waits for its batch to fill, unless the caller says.
pub const DEFAULT_WAIT: Duration = Duration::from_millis(5);

const BATCH_FRAMES: usize = 4096;
/// How often a quiet source looks whether it is to stop.
const STOP_CHECK: Duration = Duration::from_millis(50);

/// A source that is read on a thread of its own, from [`Arrivals::start`] on.
pub struct Live {
    read: Box<dyn FnOnce(Batches) -> Result<(), Error> + Send>,
    is_timed_on_arrival: bool,
    /// What counts its losses, unless it can be held up instead.
    may_drop: Option<Control>,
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
    queue: Queue,
    threads: Vec<JoinHandle<Result<(), Error>>>,
}

impl Arrivals {
    /// Starts reading.
    pub fn start(sources: Vec<Live>) -> Self {
        let (queue, inlets) = Queue::new(sources.iter().map(|live| live.may_drop.clone()));
        let start = |(live, batches): (Live, _)| thread::spawn(|| (live.read)(batches));
        Self { queue, threads: sources.into_iter().zip(inlets).map(start).collect() }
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
        self.queue.next()
    }
}

/// The system's clock.
pub fn now() -> Time {
    let micros = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_micros();
    Time::from_unix_micros(micros.try_into().unwrap_or(i64::MAX))
}
