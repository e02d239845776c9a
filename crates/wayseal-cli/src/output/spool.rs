//! Standard output, written while the next rows are being verified.

use std::io::{self, Write};
use std::sync::mpsc::{self, SyncSender};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};

type Parts = Vec<Vec<u8>>;

/// Buffers that have been written. New ones would each cost their page faults again.
static SPARE: Mutex<Parts> = Mutex::new(Vec::new());
const MAX_SPARE: usize = 96;
/// Smaller ones hold a heading or a separator, and no rows.
const MIN_SPARE_LEN: usize = 4096;

fn spare() -> MutexGuard<'static, Parts> {
    SPARE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Memory for one part.
pub(crate) fn buffer() -> Vec<u8> {
    spare().pop().unwrap_or_default()
}

/// Without a thread of its own, it writes at once.
pub(crate) struct Spool(Option<(SyncSender<Parts>, JoinHandle<io::Result<()>>)>);

fn write_now(parts: Parts) -> io::Result<()> {
    let mut out = io::stdout().lock();
    parts.iter().try_for_each(|part| out.write_all(part))?;
    let mut spare = spare();
    spare.extend(parts.into_iter().filter(|part| part.capacity() >= MIN_SPARE_LEN));
    spare.truncate(MAX_SPARE);
    drop(spare);
    out.flush()
}

impl Spool {
    pub(crate) fn new(threaded: bool) -> Self {
        Self(threaded.then(|| {
            let (sender, receiver) = mpsc::sync_channel(1);
            (sender, thread::spawn(move || receiver.into_iter().try_for_each(write_now)))
        }))
    }

    pub(crate) fn write(&mut self, parts: Parts) -> io::Result<()> {
        match &self.0 {
            None => write_now(parts),
            // The thread hangs up only when it has failed.
            Some((sender, _)) => sender.send(parts).or_else(|_| self.finish()),
        }
    }

    /// Waits until everything is written.
    pub(crate) fn finish(&mut self) -> io::Result<()> {
        let Some((sender, thread)) = self.0.take() else { return Ok(()) };
        drop(sender);
        thread.join().unwrap_or_else(|_| Err(io::Error::other("writing failed")))
    }
}
