//! The frames that have been read ahead, so that a digest can find a certificate that comes later.
//!
//! What a digest finds never depends on where the frames were cut into blocks.

use std::collections::VecDeque;
use std::sync::OnceLock;

use wayseal::HashedId8;
use wayseal::wire::{Certificate, Signer, Spdu};
use wayseal_capture::{Body, Error, Frame, Frames, Reader};

use crate::lone_certificates::LoneCertificates;

/// How many frames later a message's certificate may come, or earlier if it stands alone.
pub const LOOK_AHEAD_FRAMES: u64 = 16_384;
/// Frames so large that they pass this in all are not read further ahead.
const LOOK_AHEAD_BYTES: usize = 48 << 20;

/// Frames that are verified together.
struct Block {
    frames: Frames,
    /// The count and the bytes of all frames before it.
    start: u64,
    offset: u64,
    /// Each certificate's id and its frame's position, sorted. Most blocks are never asked.
    certificates: OnceLock<Vec<(HashedId8, usize)>>,
    /// The same for the digests that nothing before them resolves.
    open_digests: OnceLock<Vec<(HashedId8, usize)>>,
}

fn digest_in(frame: &Frame) -> Option<HashedId8> {
    let Body::Spdu { bytes, .. } = frame.body else { return None };
    let Signer::Digest(id) = Spdu::parse(bytes).ok()?.signed()?.signer else { return None };
    Some(id)
}

fn certificate_in<'a>(frame: &Frame<'a>) -> Option<Certificate<'a>> {
    match frame.body {
        Body::Certificate(bytes) => Certificate::parse(bytes).ok(),
        Body::Spdu { bytes, .. } => Spdu::parse(bytes).ok()?.signed()?.signer.certificate(),
        _ => None,
    }
}

impl Block {
    fn offset_of(&self, position: usize) -> u64 {
        self.offset + self.frames.byte_len_before(position) as u64
    }

    /// The entries for the frames that hold the certificate `id`.
    fn holders_of(&self, id: HashedId8) -> &[(HashedId8, usize)] {
        let sorted = self.certificates.get_or_init(|| {
            let with_id = |(position, frame)| Some((certificate_in(&frame)?.id(), position));
            let mut ids: Vec<_> = self.frames.iter().enumerate().filter_map(with_id).collect();
            ids.sort_unstable();
            ids
        });
        let first = sorted.partition_point(|&(other, _)| other < id);
        &sorted[first..sorted.partition_point(|&(other, _)| other <= id)]
    }

    /// The certificate `id`, if it is within the reach of the frame `number`, which lies at `offset`.
    fn find(&self, id: HashedId8, number: u64, offset: u64) -> Option<&[u8]> {
        let same = self.holders_of(id);
        let number_of = |&(_, position): &(_, usize)| self.start + position as u64;
        let is_near = |it: &&(_, usize)| {
            number_of(it) <= number + LOOK_AHEAD_FRAMES
                && self.offset_of(it.1) < offset + LOOK_AHEAD_BYTES as u64
        };
        let &(_, position) =
            same.get(same.partition_point(|it| number_of(it) < number)).filter(is_near)?;
        Some(certificate_in(&self.frames.at(position))?.as_bytes())
    }
}

/// Cuts an input into batches.
pub(crate) struct Feed<'a, 'r> {
    reader: &'a mut Reader<'r>,
    batch_frames: usize,
    /// Set once nothing more can be read.
    end: Option<Result<(), Error>>,
}

impl<'a, 'r> Feed<'a, 'r> {
    pub(crate) fn new(reader: &'a mut Reader<'r>, batch_frames: usize) -> Self {
        Self { reader, batch_frames, end: None }
    }

    /// The next batch, in the memory of `spare`.
    pub(crate) fn next(&mut self, mut spare: Frames) -> Option<Frames> {
        if self.end.is_some() {
            return None;
        }
        self.end = match spare.refill(self.reader, self.batch_frames) {
            Ok(true) => None,
            ended => Some(ended.map(drop)),
        };
        Some(spare)
    }

    /// How the input ended.
    pub(crate) fn finish(self) -> Result<(), Error> {
        self.end.unwrap_or(Ok(()))
    }
}

/// The batch that is verified next, and those after it.
#[derive(Default)]
pub(crate) struct Window {
    blocks: VecDeque<Block>,
    /// The frames and the bytes of all blocks, which a caller may make as small as it likes.
    frames: usize,
    bytes: usize,
    /// The frames and the bytes of the blocks that are gone.
    start: u64,
    offset: u64,
    lone: LoneCertificates,
}

impl Window {
    pub(crate) fn first(&self) -> Option<&Frames> {
        self.blocks.front().map(|block| &block.frames)
    }

    pub(crate) fn push(&mut self, frames: Frames) {
        let start = self.start + self.frames as u64;
        let offset = self.offset + self.bytes as u64;
        self.frames += frames.len();
        self.bytes += frames.byte_len();
        self.lone.add_from(&frames, start);
        let (certificates, open_digests) = Default::default();
        self.blocks.push_back(Block { frames, start, offset, certificates, open_digests });
    }

    pub(crate) fn pop(&mut self) -> Option<Frames> {
        let Block { frames, .. } = self.blocks.pop_front()?;
        self.frames -= frames.len();
        self.bytes -= frames.byte_len();
        self.offset += frames.byte_len() as u64;
        self.start += frames.len() as u64;
        self.lone.forget_before(self.start.saturating_sub(LOOK_AHEAD_FRAMES));
        Some(frames)
    }

    /// Whether frames of the batch at `index` still lack some of their look-ahead.
    pub(crate) fn is_short_after(&self, index: usize) -> bool {
        let up_to = |size: fn(&Frames) -> usize| {
            self.blocks.iter().take(index + 1).map(|block| size(&block.frames)).sum::<usize>()
        };
        self.frames - up_to(Frames::len) < LOOK_AHEAD_FRAMES as usize
            && self.bytes - up_to(Frames::byte_len) < LOOK_AHEAD_BYTES
    }

    /// Reads until every frame of the first batch has its full look-ahead.
    pub(crate) fn fill(&mut self, feed: &mut Feed) {
        while self.is_short_after(0)
            && let Some(frames) = feed.next(Frames::default())
        {
            self.push(frames);
        }
    }

    /// The certificate `id`, if it is within the reach of the first batch's frame at `position`.
    pub(crate) fn find_certificate(&self, position: usize, id: HashedId8) -> Option<&[u8]> {
        let first = self.blocks.front()?;
        let number = first.start + position as u64;
        let earlier = self.lone.find(id, number.saturating_sub(LOOK_AHEAD_FRAMES)..number);
        let offset = first.offset_of(position);
        earlier.or_else(|| self.blocks.iter().find_map(|block| block.find(id, number, offset)))
    }

    /// Whether a frame of the first batch names a certificate that has not come and is not known.
    pub(crate) fn lacks_certificate(&self, is_known: impl Fn(HashedId8) -> bool) -> bool {
        let Some(first) = self.blocks.front() else { return false };
        let open = first.open_digests.get_or_init(|| {
            let with_id = |(position, frame)| Some((digest_in(&frame)?, position));
            let is_open = |&(id, position): &(HashedId8, usize)| {
                !is_known(id) && first.holders_of(id).first().is_none_or(|it| it.1 > position)
            };
            first.frames.iter().enumerate().filter_map(with_id).filter(is_open).collect()
        });
        open.iter().any(|&(id, position)| self.find_certificate(position, id).is_none())
    }
}
