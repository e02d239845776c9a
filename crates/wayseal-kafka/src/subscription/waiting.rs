//! Records between their reading and their verdict, and how long a digest waits for its certificate.

use std::collections::VecDeque;
use std::io;
use std::time::{Duration, Instant};

use wayseal::Time;
use wayseal_capture::{BrokerRecord, Frames};
use wayseal_verify::{Input, Record, Verifier};

use crate::merge::Held;

const BATCH_WAIT: Duration = Duration::from_millis(50);
/// A stream that stands still may have lost its router, so it is waited for this many times as long.
const FOR_A_ROUTER: u32 = 5;

pub(super) struct Arrived {
    pub(super) record: BrokerRecord,
    pub(super) is_routed: bool,
}

struct Batch {
    /// The lane of each frame.
    lanes: Vec<usize>,
    closed: Instant,
    /// The time of its last frame, if a router has written any of them.
    routed_until: Option<Time>,
}

pub(super) struct Waiting {
    /// All partitions are parts of one input, so a replay is found wherever it lands.
    pub(super) input: Input,
    batch_frames: usize,
    max_wait: Duration,
    /// The batch that is being filled.
    frames: Frames,
    lanes: Vec<usize>,
    opened: Instant,
    has_routed: bool,
    last_time: Option<Time>,
    /// Those that the input holds.
    batches: VecDeque<Batch>,
    /// The time of their last frame. Those that are still being gathered resolve no digest.
    stream_time: Option<Time>,
}

impl Waiting {
    pub(super) fn new(verifier: &Verifier, name: &str, max_wait: Duration) -> Self {
        Self {
            input: verifier.open(name),
            // A longer sum is cheaper still, and a topic can bear the delay.
            batch_frames: 2 * verifier.batch_frames(),
            max_wait,
            frames: Frames::default(),
            lanes: Vec::new(),
            opened: Instant::now(),
            has_routed: false,
            last_time: None,
            batches: VecDeque::new(),
            stream_time: None,
        }
    }

    pub(super) fn has_full_batch(&self) -> bool {
        self.frames.is_full(self.batch_frames)
    }

    pub(super) fn add(&mut self, lane: usize, part: u32, held: &Held<Arrived>) {
        if self.frames.is_empty() {
            self.frames = self.input.empty_batch(self.batch_frames);
            self.opened = Instant::now();
            self.frames.arrived = Some(held.arrived);
        }
        let mut frame = held.value.record.frame();
        (frame.item, frame.part) = (held.offset as u64, part);
        self.frames.push(frame);
        self.lanes.push(lane);
        self.has_routed |= held.value.is_routed;
        self.last_time = held.time;
    }

    pub(super) fn discard(&mut self) {
        self.input.discard_waiting();
        self.frames = Frames::default();
        self.lanes.clear();
        self.batches.clear();
    }

    /// Hands `output` the records that need not wait, with the lane of each.
    ///
    /// `quiet_since` is `None` while partitions have more to read, and otherwise holds the end of
    /// the last outage, if there was one.
    pub(super) fn judge(
        &mut self,
        verifier: &mut Verifier,
        quiet_since: Option<Option<Instant>>,
        mut output: impl FnMut(&[Record], &[usize]) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut hand_on = |batches: &mut VecDeque<Batch>, records: &[Record]| {
            batches.pop_front().map_or(Ok(()), |batch| output(records, &batch.lanes))
        };
        if self.has_full_batch() || !self.frames.is_empty() && self.opened.elapsed() >= BATCH_WAIT {
            self.stream_time = self.last_time;
            self.batches.push_back(Batch {
                lanes: std::mem::take(&mut self.lanes),
                closed: Instant::now(),
                routed_until: self.stream_time.filter(|_| std::mem::take(&mut self.has_routed)),
            });
            let frames = std::mem::take(&mut self.frames);
            verifier.push(&mut self.input, frames, |it| hand_on(&mut self.batches, it))?;
        }
        while let Some(oldest) = self.batches.front()
            && let Some(outage_end) = quiet_since
            && (self.has_waited(oldest, outage_end) || !verifier.lacks_certificate(&self.input))
        {
            verifier.flush_oldest(&mut self.input, |it| hand_on(&mut self.batches, it))?;
        }
        Ok(())
    }

    fn has_waited(&self, batch: &Batch, outage_end: Option<Instant>) -> bool {
        let waited = outage_end.map_or(batch.closed, |it| it.max(batch.closed)).elapsed();
        let stands_still = batch
            .routed_until
            .is_some_and(|then| self.stream_time.is_none_or(|now| now.since(then) < self.max_wait));
        waited >= self.max_wait.saturating_mul(if stands_still { FOR_A_ROUTER } else { 1 })
    }
}
