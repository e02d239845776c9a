//! SPDUs or certificates, back to back.

use wayseal::wire::{Certificate, DecodeError, DecodeFault, Spdu};

use crate::MAX_RECORD_LEN;
use crate::link::content::{is_certificate, is_spdu};
use crate::source::Source;
use crate::{Body, Error, Frame};

/// After a bad item, how far to look for the next signed message at a time. It also bounds the
/// message that can be found that way.
const SEARCH_LEN: usize = 16 << 10;

/// Whether the input starts with something too regular to be chance.
pub(crate) fn begins_with_proof(start: &[u8]) -> bool {
    is_signed_spdu(start) || Certificate::parse(start).is_ok()
}

pub(crate) fn may_begin(start: &[u8]) -> bool {
    is_spdu(start) || is_certificate(start)
}

fn is_signed_spdu(bytes: &[u8]) -> bool {
    bytes.starts_with(&[3, 0x81]) && Spdu::parse(bytes).is_ok_and(|spdu| spdu.signed().is_some())
}

fn item_len(bytes: &[u8]) -> Result<usize, DecodeError> {
    if is_certificate(bytes) {
        Certificate::parse(bytes).map(|certificate| certificate.as_bytes().len())
    } else {
        Spdu::parse(bytes).map(|spdu| spdu.bytes.len())
    }
}

pub(crate) struct Binary;

impl Binary {
    pub(crate) fn next<'s>(&self, source: &'s mut Source) -> Result<Frame<'s>, Error> {
        let mut wanted = 2;
        let len = loop {
            let available = source.peek(wanted);
            let parsed = item_len(available);
            let available = available.len();
            match parsed {
                Ok(len) => break len,
                Err(DecodeError { fault: DecodeFault::CutShort, .. })
                    if available >= wanted && available <= MAX_RECORD_LEN =>
                {
                    wanted = (2 * available).min(MAX_RECORD_LEN + 1);
                }
                Err(error) => break Self::bad_item_len(source, error)?,
            }
        };
        let item = source.record(len)?;
        Ok(if is_certificate(item) {
            Frame::of(Body::Certificate(item))
        } else {
            Frame::spdu(item, None)
        })
    }

    /// Nothing frames the items, so a bad one runs up to the next signed message that parses.
    fn bad_item_len(source: &mut Source, error: DecodeError) -> Result<usize, Error> {
        let offset = source.offset();
        let rest = source.peek(2 * SEARCH_LEN);
        let searched = rest.len().min(SEARCH_LEN);
        let next = (1..searched)
            .find(|&start| is_signed_spdu(&rest[start..rest.len().min(start + SEARCH_LEN)]));
        match (next, error.fault) {
            (Some(next), _) => Ok(next),
            (None, DecodeFault::CutShort) if rest.len() > MAX_RECORD_LEN => {
                Err(Error::TooLong { offset })
            }
            (None, DecodeFault::CutShort) => Err(source.cut_off()),
            (None, _) => Ok(searched),
        }
    }
}
