//! Frames that own their bytes, so that they can wait or go to another thread.

use std::net::IpAddr;
use std::ops::Range;
use std::time::Instant;

use wayseal::Time;

use crate::{Address, Body, Error, Frame, Reader, Skipped};

/// The bytes at which a batch is full, however few of its `limit` of frames it has.
fn full_bytes(limit: usize) -> usize {
    limit.saturating_mul(512).clamp(2 << 20, 32 << 20)
}

/// A [`Body`], with ranges of the batch's bytes.
enum StoredBody {
    Spdu { bytes: Range<usize>, wsmp_psid: Option<u32> },
    Ring(Range<usize>),
    Certificate(Range<usize>),
    Skipped(Skipped),
}

struct StoredFrame {
    item: u64,
    time: Option<Time>,
    interface: u64,
    interface_number: u32,
    source: Option<Address>,
    unit: Option<IpAddr>,
    part: u32,
    body: StoredBody,
    unsigned: Range<usize>,
    datagram: Range<usize>,
}

/// A batch of frames, in order.
#[derive(Default)]
pub struct Frames {
    bytes: Vec<u8>,
    frames: Vec<StoredFrame>,
    /// When the first frame arrived. Unless it is set beforehand, that is when it was pushed.
    pub arrived: Option<Instant>,
}

impl Frames {
    /// Copies a frame to the end.
    pub fn push(&mut self, frame: Frame) {
        self.push_received(frame, &[]);
    }

    /// The same, and keeps the `datagram` that it came in.
    pub fn push_received(&mut self, frame: Frame, datagram: &[u8]) {
        self.arrived.get_or_insert_with(Instant::now);
        let mut store = |bytes: &[u8]| {
            self.bytes.extend_from_slice(bytes);
            self.bytes.len() - bytes.len()..self.bytes.len()
        };
        let datagram = store(datagram);
        let Frame { item, time, interface, interface_number, source, unit, part, body, unsigned } =
            frame;
        let unsigned = store(unsigned);
        let body = match body {
            Body::Spdu { bytes, wsmp_psid } => StoredBody::Spdu { bytes: store(bytes), wsmp_psid },
            Body::Ring(bytes) => StoredBody::Ring(store(bytes)),
            Body::Certificate(bytes) => StoredBody::Certificate(store(bytes)),
            Body::Skipped(skipped) => StoredBody::Skipped(skipped),
        };
        self.frames.push(StoredFrame {
            item,
            time,
            interface,
            interface_number,
            source,
            unit,
            part,
            body,
            unsigned,
            datagram,
        });
    }

    /// Replaces the frames with the reader's next ones, at most `limit`. Returns whether the input
    /// goes on. After an error, the frames before it are here.
    pub fn refill(&mut self, reader: &mut Reader, limit: usize) -> Result<bool, Error> {
        self.clear(limit);
        while !self.is_full(limit) {
            let Some(frame) = reader.next_frame()? else { return Ok(false) };
            self.push(frame);
        }
        Ok(true)
    }

    /// Takes out all frames, and keeps the memory for `limit` others.
    pub fn clear(&mut self, limit: usize) {
        self.bytes.clear();
        self.bytes.shrink_to(full_bytes(limit));
        self.frames.clear();
        self.arrived = None;
    }

    /// Takes out the frames that are not to be kept.
    pub(crate) fn retain(&mut self, keep: impl Fn(&Frame) -> bool) {
        let mut kept = Vec::from_iter(self.iter().map(|frame| keep(&frame))).into_iter();
        self.frames.retain(|_| kept.next() == Some(true));
    }

    /// Whether it has `limit` frames, or as many bytes as they may take: between 2 and 32 MiB.
    pub fn is_full(&self, limit: usize) -> bool {
        self.len() >= limit || self.byte_len() >= full_bytes(limit)
    }

    /// The number of frames.
    pub fn len(&self) -> usize {
        self.frames.len()
    }

    /// Whether it has no frame.
    pub fn is_empty(&self) -> bool {
        self.frames.is_empty()
    }

    /// The size of all that its frames carry.
    pub fn byte_len(&self) -> usize {
        self.bytes.len()
    }

    /// The size of all that the frames before `position` carry.
    pub fn byte_len_before(&self, position: usize) -> usize {
        self.frames.get(position).map_or(self.byte_len(), |frame| frame.datagram.start)
    }

    /// The frame at `position`.
    #[inline]
    pub fn get(&self, position: usize) -> Option<Frame<'_>> {
        (position < self.len()).then(|| self.at(position))
    }

    /// The same for a `position` that must be below [`Self::len`].
    #[inline]
    pub fn at(&self, position: usize) -> Frame<'_> {
        let StoredFrame {
            item,
            time,
            interface,
            interface_number,
            source,
            unit,
            part,
            ref body,
            ref unsigned,
            ..
        } = self.frames[position];
        let stored = |range: &Range<usize>| &self.bytes[range.clone()];
        let body = match body {
            StoredBody::Spdu { bytes, wsmp_psid } => {
                Body::Spdu { bytes: stored(bytes), wsmp_psid: *wsmp_psid }
            }
            StoredBody::Ring(bytes) => Body::Ring(stored(bytes)),
            StoredBody::Certificate(bytes) => Body::Certificate(stored(bytes)),
            StoredBody::Skipped(skipped) => Body::Skipped(skipped.clone()),
        };
        Frame {
            item,
            time,
            interface,
            interface_number,
            source,
            unit,
            part,
            body,
            unsigned: stored(unsigned),
        }
    }

    /// Each frame.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = Frame<'_>> {
        (0..self.len()).map(|position| self.at(position))
    }

    /// The datagram that the frame at `position` came in, up to its message's end, if that was kept.
    #[inline]
    pub fn datagram(&self, position: usize) -> Option<&[u8]> {
        Some(&self.bytes[self.frames.get(position)?.datagram.clone()]).filter(|it| !it.is_empty())
    }
}
