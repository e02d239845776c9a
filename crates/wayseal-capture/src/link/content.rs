//! What bytes begin as.

use wayseal::wire::{Certificate, Spdu};

use crate::{Body, Frame};

/// Any version followed by the tag of a content. No WSMP or GeoNetworking header starts so.
pub(crate) fn is_spdu(bytes: &[u8]) -> bool {
    matches!(bytes, [3] | [0..=9, 0x80..=0x84, ..])
}

pub(crate) fn is_certificate(bytes: &[u8]) -> bool {
    matches!(bytes, [0 | 0x80, 3, 0 | 1, 0x80..=0x83, ..])
}

/// A J2735 MessageFrame starts with its message id, and the ids in use start at 18.
pub(super) fn j2735(bytes: &[u8]) -> Option<Frame<'_>> {
    matches!(bytes, [0, 18..=63, _, ..])
        .then(|| Frame::without_spdu(bytes, "a J2735 message without an SPDU"))
}

/// Where in `bytes` the message of `frame`, which was read from them, ends. `None` if it has no
/// message, or a damaged one.
pub(crate) fn message_end(frame: &Frame, bytes: &[u8]) -> Option<usize> {
    let message = match frame.body {
        Body::Spdu { bytes, .. } => Spdu::parse(bytes).ok()?.bytes,
        Body::Certificate(bytes) => Certificate::parse(bytes).ok()?.as_bytes(),
        Body::Ring(bytes) => bytes,
        Body::Skipped(_) => Some(frame.unsigned).filter(|bytes| !bytes.is_empty())?,
    };
    message.as_ptr_range().end.addr().checked_sub(bytes.as_ptr().addr())
}
