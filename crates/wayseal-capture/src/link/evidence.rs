//! Messages where no header announces one. Other data must not pass for damaged V2X, so these ask
//! for more evidence than an EtherType's payload needs.

use wayseal::wire::Spdu;

use super::{content, geonetworking, wsmp};
use crate::Frame;

/// Radios leave up to this much padding or checksum after a message.
pub(super) const MAX_TRAILER_LEN: usize = 4;

pub(super) fn fills(len: usize, available: &[u8]) -> bool {
    (len..=len + MAX_TRAILER_LEN).contains(&available.len())
}

pub(super) fn holds_spdu(bytes: &[u8]) -> bool {
    matches!(bytes, [3, 0x81, 0..=2, 0x40, 3, ..])
        || Spdu::parse(bytes).is_ok_and(|spdu| fills(spdu.bytes.len(), bytes))
}

/// An SPDU, a GeoNetworking packet or a WSM, from the first byte on.
#[inline]
pub(crate) fn packet(bytes: &[u8]) -> Option<Frame<'_>> {
    if holds_spdu(bytes) {
        return Some(Frame::spdu(bytes, None));
    }
    geonetworking(bytes).or_else(|| wsm(bytes))
}

pub(super) fn geonetworking(bytes: &[u8]) -> Option<Frame<'_>> {
    let is_secured = matches!(bytes, [0x02 | 0x12, _, _, _, rest @ ..] if holds_spdu(rest));
    (is_secured || geonetworking::is_unsecured(bytes)).then(|| geonetworking::body(bytes))
}

pub(super) fn wsm(bytes: &[u8]) -> Option<Frame<'_>> {
    let wsm = wsmp::may_begin(bytes).then(|| wsmp::parse(bytes).ok())??;
    (holds_spdu(wsm.data) || (wsm.len > 0 && fills(wsm.len, wsm.data))).then(|| wsmp::body(bytes))
}

/// A J2735 MessageFrame whose length is right.
pub(super) fn j2735(bytes: &[u8]) -> Option<Frame<'_>> {
    let mut value = bytes.get(2..)?;
    let len = wsmp::count(&mut value)?;
    content::j2735(bytes).filter(|_| len > 0 && fills(len, value))
}
