//! Gives every frame of an input its row.

use std::collections::HashMap;
use std::{fmt, io};

use wayseal::{Claims, Message, Receiver, Report, SignatureStatus, Time, Verdict, Warnings};

use crate::live::{self, Live};
use crate::window::{Block, Feed, Held, Window};
use crate::{Error, Reader, Skipped};

/// Interfaces of one input past this many share a replay history.
const MAX_INTERFACES: usize = 65_536;
/// Enough for full batches, and few enough to stay in the cache.
const FRAMES_PER_THREAD: usize = 1024;
const MAX_BLOCK_FRAMES: usize = 4096;

/// What "now" is when freshness is judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Clock {
    /// Each frame's capture time. An input without times is treated as with `Message`.
    Capture,
    /// Each message's own generation time, so that freshness is not checked.
    Message,
    /// The system's clock, which runs on while the input is read.
    System,
    /// One instant for all frames.
    Fixed(Time),
}

impl Clock {
    /// The time to judge a frame by, given when it was captured.
    pub fn now(self, captured: Option<Time>) -> Option<Time> {
        match self {
            Self::Capture => captured,
            Self::Message => None,
            Self::System => Some(live::now()),
            Self::Fixed(now) => Some(now),
        }
    }
}

/// What became of one frame.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Row<'a> {
    /// From 1, as Wireshark numbers frames.
    pub item: u64,
    /// When it was captured, if the input says.
    pub captured: Option<Time>,
    /// The time that freshness was judged by.
    pub now: Option<Time>,
    /// The frame's SPDU and any padding, or nothing.
    pub spdu: &'a [u8],
    /// The whole datagram, if it came from a socket, and otherwise the same as `spdu`.
    pub received: &'a [u8],
    /// The receiver's report, or why the frame had no SPDU.
    pub report: Result<Report<'a>, Skipped>,
}

impl<'a> Row<'a> {
    /// The frame's verdict.
    pub fn verdict(&self) -> Verdict {
        self.report.as_ref().map_or_else(Skipped::verdict, Report::verdict)
    }

    /// Why the verdict is not `valid`.
    pub fn reason(&self) -> Option<impl fmt::Display + use<'_, 'a>> {
        let reason = self.report.as_ref().map(|report| report.verified().err()).transpose()?;
        Some(fmt::from_fn(move |f| match reason {
            Ok(reason) => fmt::Display::fmt(&reason, f),
            Err(skipped) => fmt::Display::fmt(skipped, f),
        }))
    }

    /// See [`Report::signature`].
    pub fn signature(&self) -> SignatureStatus {
        self.report.as_ref().map_or(SignatureStatus::Unchecked, Report::signature)
    }

    /// See [`Report::warnings`].
    pub fn warnings(&self) -> Warnings {
        self.report.as_ref().map(Report::warnings).unwrap_or_default()
    }

    /// See [`Report::claims`].
    pub fn claims(&self) -> Option<&Claims<'a>> {
        self.report.as_ref().ok()?.claims()
    }
}

/// How far one live source has come.
struct LiveInput {
    clock: Clock,
    window: Window,
    has_begun: bool,
    ending: Result<(), Error>,
}

/// Verifies inputs one after another. They share certificates, and no replay history.
pub struct Verifier<'s> {
    receiver: Receiver<'s>,
    clock: Clock,
    parallel: bool,
    /// The receiver's channel for each interface of each input that is being read.
    channels: HashMap<(usize, u64), u32>,
    last_channel: u32,
}

impl<'s> Verifier<'s> {
    /// A verifier with the trust and the policy of `receiver`.
    pub fn new(receiver: Receiver<'s>, clock: Clock) -> Self {
        Self { receiver, clock, parallel: false, channels: HashMap::new(), last_channel: 0 }
    }

    /// Whether to use the current `rayon` thread pool. The rows are the same.
    pub fn set_parallel(&mut self, parallel: bool) {
        self.parallel = parallel;
        self.receiver.set_parallel(parallel);
    }

    /// Hands `output` a row for every frame, in order, some at a time. A message that names a
    /// certificate by its digest is resolved by one up to [`crate::LOOK_AHEAD_FRAMES`] later.
    ///
    /// If the input is damaged, the rows before the damage are handed over first.
    pub fn verify(
        &mut self,
        reader: &mut Reader,
        mut output: impl FnMut(&[Row]) -> io::Result<()>,
    ) -> Result<(), Error> {
        self.start_input();
        let threads = if self.parallel { rayon::current_num_threads() } else { 1 };
        let mut feed = Feed::new(reader, (FRAMES_PER_THREAD * threads).min(MAX_BLOCK_FRAMES));
        let (mut window, mut spare) = (Window::default(), Block::default());
        window.fill(&mut feed);
        window.0.front().map_or(Ok(()), Block::refuse_certificates)?;
        while let Some(block) = window.0.front() {
            let (parallel, is_short) = (self.parallel, window.is_short_after(1));
            let mut verify = || self.rows(block, &window, 0, self.clock);
            let mut read = || is_short.then(|| feed.next(std::mem::take(&mut spare))).flatten();
            let (rows, next) =
                if parallel { rayon::join(verify, read) } else { (verify(), read()) };
            output(&rows).map_err(Error::Output)?;
            drop(rows);
            spare = window.0.pop_front().unwrap_or_default();
            window.0.extend(next);
            window.fill(&mut feed);
        }
        feed.finish()
    }

    /// As [`Self::verify`], for traffic that is still arriving. A digest is resolved only by the
    /// frames that have come by the time that its own must be judged.
    pub fn verify_live(
        &mut self,
        live: Live,
        mut output: impl FnMut(&[Row]) -> io::Result<()>,
    ) -> Result<(), Error> {
        let endings = self.verify_together(vec![live], |_, rows| output(rows));
        endings.map_err(Error::Output)?.into_iter().collect()
    }

    /// As [`Self::verify_live`], for several sources at once. `output` gets the position of the
    /// source with its rows. Unless `output` fails, the result says how each source ended.
    pub fn verify_together(
        &mut self,
        sources: Vec<Live>,
        mut output: impl FnMut(usize, &[Row]) -> io::Result<()>,
    ) -> io::Result<Vec<Result<(), Error>>> {
        self.start_input();
        let start = |live: &Live| LiveInput {
            // A datagram's own time is the system's at its arrival, however long it then waits.
            clock: if live.is_timed_on_arrival && self.clock == Clock::System {
                Clock::Capture
            } else {
                self.clock
            },
            window: Window::default(),
            has_begun: false,
            ending: Ok(()),
        };
        let mut inputs: Vec<LiveInput> = sources.iter().map(start).collect();
        let (batches, readers) = live::start(sources);
        for (source, block, is_due) in batches {
            let LiveInput { clock, window, has_begun, ending } = &mut inputs[source];
            if !std::mem::replace(has_begun, true) {
                *ending = block.refuse_certificates();
            }
            window.0.extend(ending.is_ok().then_some(block));
            while let Some(block) = window.0.front().filter(|_| is_due || !window.is_short_after(0))
            {
                if !block.frames.is_empty() {
                    output(source, &self.rows(block, window, source, *clock))?;
                }
                window.0.pop_front();
            }
        }
        Ok(inputs
            .into_iter()
            .zip(readers)
            .map(|(it, reader)| it.ending.and(reader.end()))
            .collect())
    }

    /// The channels of earlier inputs are never heard again, so their histories only take room.
    fn start_input(&mut self) {
        self.channels.clear();
        self.receiver.clear_histories();
    }

    fn channel(&mut self, interface: (usize, u64)) -> u32 {
        if self.channels.len() == MAX_INTERFACES {
            return self.channels.get(&interface).copied().unwrap_or(self.last_channel);
        }
        *self.channels.entry(interface).or_insert_with(|| {
            self.last_channel = self.last_channel.wrapping_add(1);
            self.last_channel
        })
    }

    fn rows<'w>(
        &mut self,
        block: &'w Block,
        window: &'w Window,
        source: usize,
        clock: Clock,
    ) -> Vec<Row<'w>> {
        let mut rows = Vec::with_capacity(block.frames.len());
        let (mut messages, mut indices) =
            (Vec::with_capacity(block.frames.len()), Vec::with_capacity(block.frames.len()));
        let mut latest = None;
        for (index, frame) in block.frames.iter().enumerate() {
            let now = clock.now(frame.time);
            let skipped = match &frame.body {
                Held::Spdu { bytes, wsmp_psid } => {
                    let known = latest.filter(|&(interface, _)| interface == frame.interface);
                    let mut message = Message::new(&block.bytes[bytes.clone()], now);
                    message.channel = latest
                        .insert(known.unwrap_or_else(|| {
                            (frame.interface, self.channel((source, frame.interface)))
                        }))
                        .1;
                    message.wsmp_psid = *wsmp_psid;
                    messages.push(message);
                    indices.push(index);
                    Skipped::new(Verdict::Unsupported, "not verified")
                }
                Held::Certificate(_) => {
                    Skipped::new(Verdict::Unsigned, "a certificate, not a message")
                }
                Held::Skipped(skipped) => skipped.clone(),
            };
            let spdu = if let Held::Spdu { bytes, .. } = &frame.body {
                &block.bytes[bytes.clone()]
            } else {
                &[]
            };
            let received =
                if frame.datagram.is_empty() { spdu } else { &block.bytes[frame.datagram.clone()] };
            rows.push(Row {
                item: frame.item,
                captured: frame.time,
                now,
                spdu,
                received,
                report: Err(skipped),
            });
        }
        let mut next = indices.iter();
        self.receiver.verify_many_with(
            &messages,
            |position, id| window.find_certificate(block.frames[indices[position]].item, id),
            |report| {
                if let Some(&index) = next.next() {
                    rows[index].report = Ok(report);
                }
            },
        );
        rows
    }
}
