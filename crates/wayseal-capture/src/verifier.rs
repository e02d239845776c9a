//! Gives every frame of an input its row.

use std::collections::HashMap;
use std::{fmt, io};

use wayseal::{Claims, Message, Receiver, Report, SignatureStatus, Time, Verdict, Warnings};

use crate::window::{Block, Held, Window};
use crate::{Error, Reader, Skipped};

/// Interfaces of one input past this many share a replay history.
const MAX_INTERFACES: usize = 65_536;

/// What "now" is when freshness is judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Clock {
    /// Each frame's capture time. An input without times is treated as with `Message`.
    Capture,
    /// Each message's own generation time, so that freshness is not checked.
    Message,
    /// One instant for all frames.
    Fixed(Time),
}

/// What became of one frame.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Row<'a> {
    /// From 1, as Wireshark numbers frames.
    pub item: u64,
    /// The time that freshness was judged by.
    pub now: Option<Time>,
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

/// Verifies inputs one after another. They share certificates, and no replay history.
pub struct Verifier<'s> {
    receiver: Receiver<'s>,
    clock: Clock,
    /// The receiver's channel for each interface of the current input.
    channels: HashMap<u64, u32>,
    last_channel: u32,
}

impl<'s> Verifier<'s> {
    /// A verifier with the trust and the policy of `receiver`.
    pub fn new(receiver: Receiver<'s>, clock: Clock) -> Self {
        Self { receiver, clock, channels: HashMap::new(), last_channel: 0 }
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
        self.channels.clear();
        let mut window = Window::default();
        window.fill(reader);
        let is_certificate = |body: &Held| matches!(body, Held::Certificate(_));
        if window.current().is_some_and(|it| {
            !it.frames.is_empty() && it.frames.iter().all(|it| is_certificate(&it.body))
        }) {
            return Err(Error::WrongKind("a file of certificates, not of messages".into()));
        }
        while let Some(block) = window.current() {
            output(&self.rows(block, &window)).map_err(Error::Output)?;
            window.advance();
            window.fill(reader);
        }
        window.finish()
    }

    fn channel(&mut self, interface: u64) -> u32 {
        if self.channels.len() == MAX_INTERFACES {
            return self.channels.get(&interface).copied().unwrap_or(self.last_channel);
        }
        *self.channels.entry(interface).or_insert_with(|| {
            self.last_channel = self.last_channel.wrapping_add(1);
            self.last_channel
        })
    }

    fn rows<'w>(&mut self, block: &'w Block, window: &'w Window) -> Vec<Row<'w>> {
        let mut rows = Vec::with_capacity(block.frames.len());
        let (mut messages, mut indices) =
            (Vec::with_capacity(block.frames.len()), Vec::with_capacity(block.frames.len()));
        let mut latest = None;
        for (index, frame) in block.frames.iter().enumerate() {
            let now = match self.clock {
                Clock::Capture => frame.time,
                Clock::Message => None,
                Clock::Fixed(now) => Some(now),
            };
            let skipped = match &frame.body {
                Held::Spdu { bytes, wsmp_psid } => {
                    let known = latest.filter(|&(interface, _)| interface == frame.interface);
                    let mut message = Message::new(&block.bytes[bytes.clone()], now);
                    message.channel =
                        latest
                            .insert(known.unwrap_or_else(|| {
                                (frame.interface, self.channel(frame.interface))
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
            rows.push(Row { item: frame.item, now, report: Err(skipped) });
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
