//! The frames that have been read ahead, so that a digest can find a certificate that comes later.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::OnceLock;

use wayseal::wire::{Certificate, Spdu};
use wayseal::{HashedId8, Time, Verdict};

use crate::{Body, Error, Frame, Reader, Skipped};

/// How many frames later a message's certificate may come.
pub const LOOK_AHEAD_FRAMES: u64 = 16_384;
/// Frames so large that they pass this in all are not read further ahead.
const LOOK_AHEAD_BYTES: usize = 48 << 20;

const BLOCK_BYTES: usize = 2 << 20;

pub(crate) enum Held {
    Spdu { bytes: Range<usize>, wsmp_psid: Option<u32> },
    Certificate(Range<usize>),
    Skipped(Skipped),
}

pub(crate) struct HeldFrame {
    pub(crate) item: u64,
    pub(crate) time: Option<Time>,
    pub(crate) interface: u64,
    pub(crate) body: Held,
    pub(crate) datagram: Range<usize>,
}

/// Frames that are verified together.
#[derive(Default)]
pub(crate) struct Block {
    pub(crate) bytes: Vec<u8>,
    pub(crate) frames: Vec<HeldFrame>,
    /// Each certificate's id and its frame's index, sorted. Most blocks are never asked.
    certificates: OnceLock<Vec<(HashedId8, usize)>>,
}

impl Block {
    /// Refills the block. Returns whether the input goes on; frames before an error are kept.
    fn read(&mut self, reader: &mut Reader, frames: usize) -> Result<bool, Error> {
        self.bytes.clear();
        self.bytes.shrink_to(BLOCK_BYTES);
        self.frames.clear();
        self.certificates.take();
        while !self.is_full(frames) {
            let Some(frame) = reader.next_frame()? else { return Ok(false) };
            self.push(frame, &[]);
        }
        Ok(true)
    }

    /// For an input's first block.
    pub(crate) fn refuse_certificates(&self) -> Result<(), Error> {
        if !self.frames.is_empty()
            && self.frames.iter().all(|it| matches!(it.body, Held::Certificate(_)))
        {
            return Err(Error::WrongKind("a file of certificates, not of messages".into()));
        }
        Ok(())
    }

    pub(crate) fn is_full(&self, frames: usize) -> bool {
        self.frames.len() >= frames || self.bytes.len() >= BLOCK_BYTES
    }

    /// `datagram` is what the frame came in, if it is to be kept.
    pub(crate) fn push(&mut self, frame: Frame, datagram: &[u8]) {
        let mut hold = |bytes: &[u8]| {
            self.bytes.extend_from_slice(bytes);
            self.bytes.len() - bytes.len()..self.bytes.len()
        };
        let datagram = hold(datagram);
        let body = match frame.body {
            Body::Spdu { bytes, wsmp_psid } => Held::Spdu { bytes: hold(bytes), wsmp_psid },
            Body::Certificate(bytes) => Held::Certificate(hold(bytes)),
            Body::Ring(_) => Held::Skipped(Skipped::new(
                Verdict::Unsigned,
                "a WSM without an SPDU; `wayseal ring verify` checks ring signatures",
            )),
            Body::Skipped(skipped) => Held::Skipped(skipped),
        };
        self.frames.push(HeldFrame {
            item: frame.item,
            time: frame.time,
            interface: frame.interface,
            body,
            datagram,
        });
    }

    fn certificate_in(&self, index: usize) -> Option<Certificate<'_>> {
        match &self.frames[index].body {
            Held::Certificate(bytes) => Certificate::parse(&self.bytes[bytes.clone()]).ok(),
            Held::Spdu { bytes, .. } => {
                Spdu::parse(&self.bytes[bytes.clone()]).ok()?.signed()?.signer.certificate()
            }
            Held::Skipped(_) => None,
        }
    }

    fn find(&self, id: HashedId8, last_item: u64) -> Option<&[u8]> {
        let sorted = self.certificates.get_or_init(|| {
            let ids = (0..self.frames.len())
                .filter_map(|index| Some((self.certificate_in(index)?.id(), index)));
            let mut ids: Vec<_> = ids.collect();
            ids.sort_unstable();
            ids
        });
        let &(found, index) = sorted.get(sorted.partition_point(|&(other, _)| other < id))?;
        (found == id && self.frames[index].item <= last_item)
            .then(|| self.certificate_in(index))?
            .map(|it| it.as_bytes())
    }
}

/// Cuts an input into blocks.
pub(crate) struct Feed<'a, 'r> {
    reader: &'a mut Reader<'r>,
    block_frames: usize,
    /// Set once nothing more can be read.
    end: Option<Result<(), Error>>,
}

impl<'a, 'r> Feed<'a, 'r> {
    pub(crate) fn new(reader: &'a mut Reader<'r>, block_frames: usize) -> Self {
        Self { reader, block_frames, end: None }
    }

    /// The next block, in the memory of `spare`.
    pub(crate) fn next(&mut self, mut spare: Block) -> Option<Block> {
        if self.end.is_some() {
            return None;
        }
        self.end = match spare.read(self.reader, self.block_frames) {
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

/// The block being verified, and those after it.
#[derive(Default)]
pub(crate) struct Window(pub(crate) VecDeque<Block>);

impl Window {
    /// Whether frames of the block at `index` still lack some of their look-ahead.
    pub(crate) fn is_short_after(&self, index: usize) -> bool {
        let ahead =
            |size: fn(&Block) -> usize| self.0.iter().skip(index + 1).map(size).sum::<usize>();
        ahead(|block| block.frames.len()) < LOOK_AHEAD_FRAMES as usize
            && ahead(|block| block.bytes.len()) < LOOK_AHEAD_BYTES
    }

    /// Reads until every frame of the first block has its full look-ahead.
    pub(crate) fn fill(&mut self, feed: &mut Feed) {
        while self.is_short_after(0)
            && let Some(block) = feed.next(Block::default())
        {
            self.0.push_back(block);
        }
    }

    /// The certificate `id`, if a frame within the look-ahead of `item` has it.
    pub(crate) fn find_certificate(&self, item: u64, id: HashedId8) -> Option<&[u8]> {
        self.0.iter().find_map(|block| block.find(id, item + LOOK_AHEAD_FRAMES))
    }
}
