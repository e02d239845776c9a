//! Gives every frame of an input its record.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;

use rayon::prelude::*;
use wayseal::{Message, Receiver};
use wayseal_capture::live::{Arrivals, Live};
use wayseal_capture::{Body, Frames, Reader};

use crate::findings::Watch;
use crate::window::{Feed, Window};
use crate::{Clock, Error, Record};

/// Interfaces of one input past this many share a replay history.
const MAX_INTERFACES: usize = 65_536;
/// Enough for a good sum, and few enough to stay in the cache.
const FRAMES_PER_THREAD: usize = 4096;
const MAX_BATCH_FRAMES: usize = 32 * FRAMES_PER_THREAD;
/// Fewer frames than this are not worth a thread.
const FRAMES_PER_TASK: usize = 512;

/// One stream of frames, from [`Verifier::open`]. It holds those that wait for their verdicts.
pub struct Input {
    name: String,
    /// What "now" is for its frames. It is the verifier's clock at first.
    pub clock: Clock,
    window: Window,
    channels: Channels,
    _open: Arc<()>,
}

/// The receiver's channel for each interface of an input.
#[derive(Default)]
struct Channels {
    by_interface: HashMap<u64, u32>,
    newest: u32,
}

impl Channels {
    /// `last_given` is the newest channel of any input.
    fn of(&mut self, interface: u64, last_given: &mut u32) -> u32 {
        if self.by_interface.len() == MAX_INTERFACES {
            return self.by_interface.get(&interface).copied().unwrap_or(self.newest);
        }
        *self.by_interface.entry(interface).or_insert_with(|| {
            *last_given = last_given.wrapping_add(1);
            self.newest = *last_given;
            self.newest
        })
    }
}

/// Verifies inputs. They share certificates, and no replay history.
///
/// [`Self::verify`] and [`Self::verify_live`] read an input to its end. A caller with a loop of its
/// own uses [`Self::open`], [`Self::push`] and [`Self::flush`] instead.
pub struct Verifier<'s> {
    receiver: Receiver<'s>,
    watch: Watch,
    /// The memory of the last batch's records.
    spare: Vec<Record<'static>>,
    clock: Clock,
    parallel: bool,
    last_channel: u32,
    /// Each input that is open holds a clone.
    open: Arc<()>,
}

impl<'s> Verifier<'s> {
    /// A verifier with the trust and the policy of `receiver`.
    pub fn new(receiver: Receiver<'s>, clock: Clock) -> Self {
        Self {
            receiver,
            watch: Watch::default(),
            spare: Vec::new(),
            clock,
            parallel: false,
            last_channel: 0,
            open: Arc::new(()),
        }
    }

    /// Whether to use the current `rayon` thread pool. The records are the same.
    pub fn set_parallel(&mut self, parallel: bool) {
        self.parallel = parallel;
        self.receiver.set_parallel(parallel);
    }

    /// The receiver, for example to replace its trust between two batches.
    pub fn receiver_mut(&mut self) -> &mut Receiver<'s> {
        &mut self.receiver
    }

    /// Starts an input. Any number may be open at once.
    pub fn open(&self, name: &str) -> Input {
        Input {
            name: name.into(),
            clock: self.clock,
            window: Window::default(),
            channels: Channels::default(),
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
            self.verify_first(input, &mut output)?;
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
            self.verify_first(input, &mut output)?;
        }
        Ok(())
    }

    fn verify_first(
        &mut self,
        Input { name, clock, window, channels, .. }: &mut Input,
        output: &mut impl FnMut(&[Record]) -> io::Result<()>,
    ) -> io::Result<()> {
        let records = self.records(name, *clock, window, channels);
        let result = if records.is_empty() { Ok(()) } else { output(&records) };
        self.spare = emptied(records);
        // Even if the output failed, since verifying them again would make replays of them.
        window.pop();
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
        let Input { name, clock, mut window, mut channels, .. } = self.open(reader.name());
        let parallel = self.parallel;
        let threads = if parallel { rayon::current_num_threads() } else { 1 };
        let mut feed = Feed::new(reader, (FRAMES_PER_THREAD * threads).min(MAX_BATCH_FRAMES));
        let mut spare = Frames::default();
        window.fill(&mut feed);
        window.first().map_or(Ok(()), refuse_certificates)?;
        while window.first().is_some() {
            let is_short = window.is_short_after(1);
            let mut verify = || self.records(&name, clock, &window, &mut channels);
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
    /// `output` gets the position of the source with its records. Unless `output` fails, the result
    /// says how each source ended.
    pub fn verify_live(
        &mut self,
        sources: Vec<Live>,
        mut output: impl FnMut(usize, &[Record]) -> io::Result<()>,
    ) -> io::Result<Vec<Result<(), wayseal_capture::Error>>> {
        self.clear_closed_histories();
        let mut inputs: Vec<_> = sources.iter().map(|live| self.open_live(live)).collect();
        // For each source that has begun: whether it began with the right kind of frames.
        let mut beginnings: Vec<_> = sources.iter().map(|_| None).collect();
        let mut arrivals = Arrivals::start(sources);
        for mut arrival in arrivals.by_ref() {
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
        }
        let endings = beginnings.into_iter().zip(arrivals.endings());
        Ok(endings.map(|(beginning, ending)| beginning.unwrap_or(Ok(())).and(ending)).collect())
    }

    /// The channels of closed inputs are never heard again, so their histories only take room.
    fn clear_closed_histories(&mut self) {
        if Arc::strong_count(&self.open) == 1 {
            self.receiver.clear_histories();
        }
    }

    fn open_live(&self, live: &Live) -> Input {
        let mut input = self.open(live.name());
        // A datagram's own time is the system's at its arrival, however long it then waits.
        if live.is_timed_on_arrival() && self.clock == Clock::System {
            input.clock = Clock::Capture;
        }
        input
    }

    /// Verifies the first frames of `window`.
    fn records<'w>(
        &mut self,
        file: &'w str,
        clock: Clock,
        window: &'w Window,
        channels: &mut Channels,
    ) -> Vec<Record<'w>> {
        let Some(frames) = window.first() else { return Vec::new() };
        let mut records = std::mem::take(&mut self.spare);
        let record_at = |position| Record::unverified(file, clock, frames, position);
        if self.parallel {
            let positions = (0..frames.len()).into_par_iter().with_min_len(FRAMES_PER_TASK);
            records.par_extend(positions.map(record_at));
        } else {
            records.extend((0..frames.len()).map(record_at));
        }

        let mut messages = Vec::with_capacity(frames.len());
        // For each message, the position of its frame and its record.
        let mut places = Vec::with_capacity(frames.len());
        let mut waiting = Vec::with_capacity(frames.len());
        let mut latest = None;
        for ((position, frame), record) in frames.iter().enumerate().zip(&mut records) {
            let Body::Spdu { bytes, wsmp_psid } = frame.body else { continue };
            let mut message = Message::new(bytes, record.now);
            message.wsmp_psid = wsmp_psid;
            message.channel = match latest {
                Some((interface, channel)) if interface == frame.interface => channel,
                _ => channels.of(frame.interface, &mut self.last_channel),
            };
            latest = Some((frame.interface, message.channel));
            messages.push(message);
            places.push(position);
            waiting.push(record);
        }
        self.receiver.verify_into(
            &messages,
            waiting,
            |message, id| window.find_certificate(places[message], id),
            |record, report| {
                record.report = Ok(report);
                record.look_inside();
            },
        );
        let policy = self.receiver.policy();
        for (message, &position) in messages.iter().zip(&places) {
            if let Record { report: Ok(report), contents, findings, .. } = &mut records[position] {
                self.watch.observe(report, contents.as_ref(), message.channel, policy, findings);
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
