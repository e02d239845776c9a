//! A capture that another program is still writing. Nothing is dropped: a full queue holds it up.

use std::io::{self, Cursor, Read};
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::{Duration, Instant};

use super::{BATCH_FRAMES, Batches, Control, DEFAULT_WAIT, Live, STOP_CHECK, now};
use crate::Frames;
use crate::{Error, Reader};

/// Frames that are not of the present come from a recording. Those wait longer, so that a hiccup of
/// `cat` or `zcat` does not cost them their look-ahead.
const RECORDING_WAIT: Duration = Duration::from_millis(200);
const PRESENT: Duration = Duration::from_secs(10);
const QUEUED_CHUNKS: usize = 16;
/// After a stop, reading goes on for what is already in the queue and in the pipe, but a writer
/// that does not stop cannot keep it going.
const LAST_CHUNKS: usize = 4 * QUEUED_CHUNKS;
const LAST_WAIT: Duration = Duration::from_millis(100);

impl Live {
    /// Reads any format that a [`Reader`] does. Frames are judged once the pipe has been empty for
    /// `max_wait` in all since they came.
    pub fn pipe(
        mut input: impl Read + Send + 'static,
        max_wait: Option<Duration>,
        control: &Control,
    ) -> Self {
        let (sender, chunks) = sync_channel(QUEUED_CHUNKS);
        std::thread::spawn(move || {
            let mut buffer = vec![0; 64 << 10];
            let read = || Some(input.read(&mut buffer).map(|len| buffer[..len].to_vec()));
            std::iter::from_fn(read)
                .take_while(|it| !it.as_ref().is_ok_and(Vec::is_empty))
                .try_for_each(|it| sender.send(it))
        });
        let control = control.clone();
        let read = move |batches| {
            let outbox = Mutex::new(Outbox {
                batches,
                batch: Frames::default(),
                patience: None,
                is_heard: true,
            });
            let ending = read_frames(
                Pipe {
                    chunks,
                    chunk: Cursor::default(),
                    outbox: &outbox,
                    control: &control,
                    last_chunks: LAST_CHUNKS,
                    last_wait: LAST_WAIT,
                },
                max_wait,
            );
            with(&outbox, |it| it.send(true));
            // Stopping may cut a frame in two, which is no fault of the input.
            if control.is_stopped() { Ok(()) } else { ending }
        };
        Self {
            read: Box::new(read),
            is_timed_on_arrival: false,
            may_drop: None,
            name: String::new(),
        }
    }
}

/// Shared, on one thread, by the loop that fills it and the read that is about to block.
struct Outbox {
    batches: Batches,
    batch: Frames,
    /// How much longer the frames that have no verdict may wait, if there are any.
    patience: Option<Duration>,
    is_heard: bool,
}

fn with<T>(outbox: &Mutex<Outbox>, work: impl FnOnce(&mut Outbox) -> T) -> T {
    work(&mut outbox.lock().unwrap_or_else(|poisoned| poisoned.into_inner()))
}

impl Outbox {
    fn send(&mut self, is_due: bool) {
        self.is_heard = self.batches.send(std::mem::take(&mut self.batch), is_due);
        self.patience = self.patience.filter(|_| !is_due);
    }
}

fn read_frames(pipe: Pipe, max_wait: Option<Duration>) -> Result<(), Error> {
    let outbox = pipe.outbox;
    let mut is_heard = true;
    let mut reader = Reader::new(pipe)?;
    while is_heard && let Some(frame) = reader.next_frame()? {
        is_heard = with(outbox, |outbox| {
            outbox.patience.get_or_insert_with(|| {
                let is_live = frame.time.is_some_and(|time| now().since(time) < PRESENT);
                max_wait.unwrap_or(if is_live { DEFAULT_WAIT } else { RECORDING_WAIT })
            });
            outbox.batch.push(frame);
            if outbox.batch.is_full(BATCH_FRAMES) {
                outbox.send(false);
            }
            outbox.is_heard
        });
    }
    Ok(())
}

struct Pipe<'a> {
    chunks: Receiver<io::Result<Vec<u8>>>,
    chunk: Cursor<Vec<u8>>,
    outbox: &'a Mutex<Outbox>,
    control: &'a Control,
    /// What is left of [`LAST_CHUNKS`] and [`LAST_WAIT`].
    last_chunks: usize,
    last_wait: Duration,
}

impl Read for Pipe<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while self.chunk.position() == self.chunk.get_ref().len() as u64
            && self.last_chunks > 0
            && !self.last_wait.is_zero()
        {
            let start = Instant::now();
            let patience = with(self.outbox, |it| it.patience);
            match self.chunks.recv_timeout(patience.unwrap_or(STOP_CHECK).min(STOP_CHECK)) {
                Ok(chunk) => self.chunk = Cursor::new(chunk?),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
            if self.control.is_stopped() {
                self.last_chunks -= 1;
                self.last_wait = self.last_wait.saturating_sub(start.elapsed());
            }
            with(self.outbox, |outbox| {
                outbox.patience = patience.map(|left| left.saturating_sub(start.elapsed()));
                if outbox.patience == Some(Duration::ZERO) {
                    outbox.send(true);
                }
            });
        }
        self.chunk.read(out)
    }
}
