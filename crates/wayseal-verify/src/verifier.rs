//! Gives every frame of an input its record.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use rayon::prelude::*;
use wayseal::{Message, Receiver, Time};
use wayseal_capture::live::{Arrivals, Live};
use wayseal_capture::{Body, Frames, Reader};

use crate::copies::Copies;
use crate::findings::Watch;
use crate::input::{Channels, Input};
use crate::window::{Feed, Window};
use crate::{Clock, Error, Record};

/// Enough for a good sum, and few enough to stay in the cache.
const FRAMES_PER_THREAD: usize = 4096;
const MAX_BATCH_FRAMES: usize = 32 * FRAMES_PER_THREAD;
/// Fewer frames than this are not worth a thread.
const FRAMES_PER_TASK: usize = 512;
/// In a long run, what was not heard for once or twice this long is let go.
const GENERATION: Duration = Duration::from_secs(15 * 60);

/// Verifies inputs. They share certificates. Only sockets share a replay history, unless
/// [`Self::share_history`] says otherwise.
///
/// [`Self::verify`] and [`Self::verify_live`] read an input to its end. A caller with a loop of its
/// own uses [`Self::open`], [`Self::push`] and [`Self::flush`] instead.
pub struct Verifier<'s> {
    receiver: Receiver<'s>,
    watch: Watch,
    copies: Copies,
    /// The memory of the last batch's records.
    spare: Vec<Record<'static>>,
    clock: Clock,
    parallel: bool,
    shares_history: bool,
    last_channel: u32,
    inputs_opened: AtomicU64,
    /// The time of the latest valid message.
    traffic_time: Option<Time>,
    /// The same when [`Self::grow_old`] last let anything go.
    generation_start: Option<Time>,
    /// Each input that is open holds a clone.
    open: Arc<()>,
}

impl<'s> Verifier<'s> {
    /// A verifier with the trust and the policy of `receiver`.
    pub fn new(receiver: Receiver<'s>, clock: Clock) -> Self {
        Self {
            receiver,
            watch: Watch::default(),
            copies: Copies::default(),
            spare: Vec::new(),
            clock,
            parallel: false,
            shares_history: false,
            last_channel: 0,
            inputs_opened: AtomicU64::new(0),
            traffic_time: None,
            generation_start: None,
            open: Arc::new(()),
        }
    }

    /// Whether to use the current `rayon` thread pool. The records are the same.
    pub fn set_parallel(&mut self, parallel: bool) {
        self.parallel = parallel;
        self.receiver.set_parallel(parallel);
    }

    /// How many frames it verifies fastest at a time.
    pub fn batch_frames(&self) -> usize {
        let threads = if self.parallel { rayon::current_num_threads() } else { 1 };
        (FRAMES_PER_THREAD * threads).min(MAX_BATCH_FRAMES)
    }

    /// Gives all inputs that are opened from now on one replay history, with all their interfaces.
    /// A message is then valid once, and where another of them delivers it too, a copy.
    pub fn share_history(&mut self) {
        self.shares_history = true;
    }

    /// The time at which the latest valid message was judged or, without a clock, generated.
    pub fn traffic_time(&self) -> Option<Time> {
        self.traffic_time
    }

    /// Keeps the memory of a run without an end level, if it is called between batches. Findings then
    /// look back for 15 to 30 minutes of traffic.
    pub fn grow_old(&mut self) {
        let Some(now) = self.traffic_time else { return };
        let start = *self.generation_start.get_or_insert(now);
        if now.since(start).max(start.since(now)) >= GENERATION {
            self.generation_start = Some(now);
            self.receiver.preallocate();
            self.watch.age();
            self.copies.age();
        }
    }

    /// The receiver, for example to replace its trust between two batches.
    pub fn receiver_mut(&mut self) -> &mut Receiver<'s> {
        &mut self.receiver
    }

    /// Starts an input. Any number may be open at once.
    pub fn open(&self, name: &str) -> Input {
        Input {
            names: vec![name.into()],
            clock: self.clock,
            window: Window::default(),
            spent: None,
            channels: Channels::new(self.inputs_opened.fetch_add(1, Relaxed), self.shares_history),
            _open: Arc::clone(&self.open),
        }
    }

    /// Adds frames to an input, in the order of their numbers. `output` gets the records of those
    /// that are now followed by [`crate::LOOK_AHEAD_FRAMES`] others, and the rest wait.
    pub fn push(
        &mut self,
        input: &mut Input,
        frames: Frames,
        mut output: impl FnMut(&[Record]) -> io::Result<()>,
    ) -> io::Result<()> {
        input.window.push(frames);
        while !input.window.is_short_after(0) {
            self.flush_oldest(input, &mut output)?;
        }
        Ok(())
    }

    /// Hands `output` the records of all frames that wait. The input stays open.
    pub fn flush(
        &mut self,
        input: &mut Input,
        mut output: impl FnMut(&[Record]) -> io::Result<()>,
    ) -> io::Result<()> {
        while input.window.first().is_some() {
            self.flush_oldest(input, &mut output)?;
        }
        Ok(())
    }

    /// Whether the oldest batch that waits has a message whose certificate has not come yet.
    pub fn lacks_certificate(&self, input: &Input) -> bool {
        input.window.lacks_certificate(|id| self.receiver.has_certificate(id))
    }

    /// Hands `output` the records of the oldest batch that waits.
    pub fn flush_oldest(
        &mut self,
        Input { names, clock, window, spent, channels, .. }: &mut Input,
        mut output: impl FnMut(&[Record]) -> io::Result<()>,
    ) -> io::Result<()> {
        let records = self.records(names, *clock, window, channels);
        let result = if records.is_empty() { Ok(()) } else { output(&records) };
        self.spare = emptied(records);
        // Even if the output failed, since verifying them again would make replays of them.
        *spent = window.pop();
        result
    }

    /// Hands `output` a record for every frame, in order, some at a time. A message that names a
    /// certificate by its digest is resolved by one up to [`crate::LOOK_AHEAD_FRAMES`] later.
    ///
    /// If the input is damaged, the records before the damage are handed over first.
    pub fn verify(
        &mut self,
        reader: &mut Reader,
        mut output: impl FnMut(&[Record]) -> io::Result<()>,
    ) -> Result<(), Error> {
        self.clear_closed_histories();
        let Input { names, clock, mut window, mut channels, .. } = self.open(reader.name());
        let parallel = self.parallel;
        let mut feed = Feed::new(reader, self.batch_frames());
        let mut spare = Frames::default();
        window.fill(&mut feed);
        window.first().map_or(Ok(()), refuse_certificates)?;
        while window.first().is_some() {
            let is_short = window.is_short_after(1);
            let mut verify = || self.records(&names, clock, &window, &mut channels);
            let mut read = || is_short.then(|| feed.next(std::mem::take(&mut spare))).flatten();
            let (records, next) =
                if parallel { rayon::join(verify, read) } else { (verify(), read()) };
            output(&records).map_err(Error::Output)?;
            self.spare = emptied(records);
            spare = window.pop().unwrap_or_default();
            next.into_iter().for_each(|frames| window.push(frames));
            window.fill(&mut feed);
        }
        Ok(feed.finish()?)
    }

    /// As [`Self::verify`], for several sources that are still arriving. A digest is resolved only
    /// by the frames that have come by the time that its own must be judged. When datagrams come
    /// faster than they can be verified, those of proven senders are served first.
    ///
    /// `tend` is called before and after each batch, for example to replace the trust. `output` gets
    /// the position of the source with its records. Unless `output` fails, the result says how each
    /// source ended.
    pub fn verify_live(
        &mut self,
        sources: Vec<Live>,
        mut tend: impl FnMut(&mut Self),
        mut output: impl FnMut(usize, &[Record]) -> io::Result<()>,
    ) -> io::Result<Vec<Result<(), wayseal_capture::Error>>> {
        self.clear_closed_histories();
        let mut inputs: Vec<_> = sources.iter().map(|live| self.open_live(live)).collect();
        // For each source that has begun: whether it began with the right kind of frames.
        let mut beginnings: Vec<_> = sources.iter().map(|_| None).collect();
        let mut arrivals = Arrivals::start(sources);
        for mut arrival in arrivals.by_ref() {
            tend(self);
            arrival.shed_if_overloaded(|frame| {
                matches!(frame.body, Body::Spdu { bytes, .. } if self.receiver.names_proven_sender(bytes))
            });
            let source = arrival.source;
            if beginnings[source]
                .get_or_insert_with(|| refuse_certificates(&arrival.frames))
                .is_ok()
            {
                self.push(&mut inputs[source], arrival.frames, |it| output(source, it))?;
            }
            if arrival.is_due {
                self.flush(&mut inputs[source], |it| output(source, it))?;
            }
            self.grow_old();
            tend(self);
        }
        let endings = beginnings.into_iter().zip(arrivals.endings());
        Ok(endings.map(|(beginning, ending)| beginning.unwrap_or(Ok(())).and(ending)).collect())
    }

    /// The channels of closed inputs are never heard again, so their histories only take room.
    fn clear_closed_histories(&mut self) {
        if Arc::strong_count(&self.open) == 1 && !self.shares_history {
            self.receiver.clear_histories();
        }
    }

    fn open_live(&self, live: &Live) -> Input {
        let mut input = self.open(live.name());
        input.channels.is_shared |= live.is_timed_on_arrival();
        // A datagram's own time is the system's at its arrival, however long it then waits.
        if live.is_timed_on_arrival() && self.clock == Clock::System {
            input.clock = Clock::Capture;
        }
        input
    }

    /// Verifies the first frames of `window`.
    fn records<'w>(
        &mut self,
        names: &'w [String],
        clock: Clock,
        window: &'w Window,
        channels: &mut Channels,
    ) -> Vec<Record<'w>> {
        let Some(frames) = window.first() else { return Vec::new() };
        let mut records = std::mem::take(&mut self.spare);
        let record_at = |position| Record::unverified(names, clock, frames, position);
        if self.parallel {
            let positions = (0..frames.len()).into_par_iter().with_min_len(FRAMES_PER_TASK);
            records.par_extend(positions.map(record_at));
        } else {
            records.extend((0..frames.len()).map(record_at));
        }

        let mut messages = Vec::with_capacity(frames.len());
        // For each message, the position of its frame, how it was heard, and its record.
        let mut places = Vec::with_capacity(frames.len());
        let mut waiting = Vec::with_capacity(frames.len());
        for ((position, frame), record) in frames.iter().enumerate().zip(&mut records) {
            let Body::Spdu { bytes, wsmp_psid } = frame.body else { continue };
            let mut message = Message::new(bytes, record.now);
            message.wsmp_psid = wsmp_psid;
            let hearing = channels.hearing_of(&frame, &mut self.last_channel);
            message.channel = hearing.channel;
            messages.push(message);
            places.push((position, hearing));
            waiting.push(record);
        }
        self.receiver.verify_into(
            &messages,
            waiting,
            |message, id| window.find_certificate(places[message].0, id),
            |record, report| {
                record.report = Ok(report);
                record.look_inside();
            },
        );
        let policy = self.receiver.policy();
        for &(position, hearing) in &places {
            let record = &mut records[position];
            let Record { report: Ok(report), contents, findings, captured, now, .. } = record
            else {
                continue;
            };
            if self.copies.is_copy(report, hearing, *captured) {
                record.mark_as_copy();
                continue;
            }
            self.watch.observe(report, contents.as_ref(), hearing, policy, findings);
            if let Ok(verified) = report.verified() {
                self.traffic_time = now.or(verified.claims().time).or(self.traffic_time);
            }
        }
        records
    }
}

/// Collecting keeps the memory. Giving it back after each batch would cost many page faults.
fn emptied(records: Vec<Record>) -> Vec<Record<'static>> {
    records.into_iter().map_while(|_| None).collect()
}

/// For an input's first frames.
fn refuse_certificates(frames: &Frames) -> Result<(), wayseal_capture::Error> {
    if !frames.is_empty() && frames.iter().all(|it| matches!(it.body, Body::Certificate(_))) {
        let what = "a file of certificates, not of messages";
        return Err(wayseal_capture::Error::WrongKind(what.into()));
    }
    Ok(())
}
