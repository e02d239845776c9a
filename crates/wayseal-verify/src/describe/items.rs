//! The items of any file that holds messages, certificates or lists.

use std::io::Read;

use wayseal::Verdict;
use wayseal::wire::{Certificate, Crl, Signer, Spdu, chain_file};
use wayseal_capture::files::decoded;
use wayseal_capture::{Body, Error, Frame, Frames, Reader, Skipped};

use super::lists::trust_list_in;

/// What a [`Reader`] reads, or one of the files that an SCMS hands out.
pub struct Items<'r> {
    kind: String,
    source: ItemSource<'r>,
}

enum ItemSource<'r> {
    Stream(Box<Reader<'r>>),
    /// All items, and how many have been read.
    Whole(Frames, usize),
}

impl<'r> Items<'r> {
    /// `start` is the first 16 MiB of the file, which is more than any SCMS's file has.
    pub fn new(start: &'r [u8], rest: impl Read + Send + 'r) -> Result<Self, Error> {
        if let Some(items) = decoded(start).ok().and_then(|file| Self::of_scms(&file)) {
            return Ok(items);
        }
        let reader = Reader::new(start.chain(rest))?;
        Ok(Self { kind: reader.kind().to_string(), source: ItemSource::Stream(reader.into()) })
    }

    /// Whether `start` is an SCMS's file, or its first item is a whole signed message or certificate.
    /// That is stronger evidence than a format without a magic number can give.
    pub fn are_proven_by(start: &'r [u8]) -> bool {
        let Ok(mut items) = Self::new(start, std::io::empty()) else { return false };
        matches!(items.source, ItemSource::Whole(..))
            || items.next_frame().ok().flatten().is_some_and(|frame| match frame.body {
                Body::Spdu { bytes, .. } => {
                    Spdu::parse(bytes).ok().and_then(Spdu::signed).is_some()
                }
                Body::Certificate(bytes) => Certificate::parse(bytes).is_ok(),
                _ => false,
            })
    }

    /// `None` unless `file` is a chain file, or a composite file with a revocation list.
    fn of_scms(file: &[u8]) -> Option<Self> {
        let mut frames = Frames::default();
        let mut add = |body| {
            let mut frame = Frame::new(None, body);
            frame.item = frames.len() as u64 + 1;
            frames.push(frame);
        };
        let malformed = |reason: String| Body::Skipped(Skipped::new(Verdict::Malformed, reason));
        let kind = if let Some(chain) = chain_file(file) {
            chain.for_each(|certificate| match certificate {
                Ok(certificate) => add(Body::Certificate(certificate.as_bytes())),
                Err((offset, error)) => add(malformed(format!("at offset {offset}: {error}"))),
            });
            "chain_file"
        } else {
            let (count, mut rest) = Crl::split_composite(file)?;
            Spdu::parse(rest).ok()?.signed()?;
            for _ in 0..count {
                let len = Spdu::parse(rest).map_or(rest.len(), |spdu| spdu.bytes.len());
                add(Body::Spdu { bytes: rest.split_off(..len)?, wsmp_psid: None });
                if rest.is_empty() {
                    break;
                }
            }
            "composite_crl"
        };
        Some(Self { kind: kind.into(), source: ItemSource::Whole(frames, 0) })
    }

    /// What the file turned out to be, such as `pcapng` or `chain_file`.
    pub fn kind(&self) -> &str {
        &self.kind
    }

    /// See [`Reader::next_frame`].
    pub fn next_frame(&mut self) -> Result<Option<Frame<'_>>, Error> {
        match &mut self.source {
            ItemSource::Stream(reader) => reader.next_frame(),
            ItemSource::Whole(frames, read) => {
                *read += 1;
                Ok(frames.get(*read - 1))
            }
        }
    }
}

/// Each certificate that a frame is or carries: its signer's chain, one that another station asked
/// for, and those of a trust list.
pub fn carried_certificates<'a>(frame: &Frame<'a>) -> Vec<Certificate<'a>> {
    let signed = match frame.body {
        Body::Certificate(bytes) => return Certificate::parse(bytes).into_iter().collect(),
        Body::Spdu { bytes, .. } => Spdu::parse(bytes).ok().and_then(Spdu::signed),
        _ => None,
    };
    let Some(signed) = signed else { return Vec::new() };
    let mut all = Vec::new();
    if let Signer::Certificates(chain) = signed.signer {
        all.extend(chain.iter());
    }
    all.extend(signed.header.requested_certificate.and_then(|it| Certificate::parse(it).ok()));
    if let Some(list) = trust_list_in(&signed) {
        all.extend(list.commands.iter().filter_map(|it| it.certificate()));
    }
    all
}
