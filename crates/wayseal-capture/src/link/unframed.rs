//! Bytes from text and logs, which may start at any layer.

use super::content::{self, is_certificate, is_spdu};
use super::{ethernet, evidence, geonetworking, ip, search, wlan, wsmp};
use crate::{Body, Frame};

/// What is wrong with bytes in which [`pasted`] finds nothing.
pub(crate) const NO_MESSAGE: &str =
    "starts with no SPDU, WSMP or GeoNetworking header, and holds no signed message";

/// The payload of an on-board unit's record.
pub(crate) fn logged(bytes: &[u8]) -> Option<Frame<'_>> {
    match bytes {
        _ if is_spdu(bytes) => Some(Frame::spdu(bytes, None)),
        _ if wsmp::may_begin(bytes) => Some(wsmp::body(bytes)),
        _ => content::j2735(bytes),
    }
}

/// Whether [`logged`] knows a payload that starts so.
pub(crate) fn may_be_logged(start: &[u8]) -> bool {
    is_spdu(start) || wsmp::may_begin(start) || content::j2735(start).is_some()
}

/// Bytes that are meant as a message, so that a faint likeness is enough.
pub(crate) fn pasted(bytes: &[u8]) -> Option<Frame<'_>> {
    if is_spdu(bytes) {
        return Some(Frame::spdu(bytes, None));
    }
    by_known_layers(bytes).or_else(|| match bytes {
        _ if let Some(ring) = ring(bytes) => Some(ring),
        [0x02 | 0x12, 0, ..] => Some(geonetworking::body(bytes)),
        _ if let Some(found) = search::first_message(bytes) => Some(found),
        _ if geonetworking::may_begin(bytes) => Some(geonetworking::body(bytes)),
        _ => logged(bytes),
    })
}

/// A ring message starts with its profile's letter and its epoch.
pub(super) fn ring(bytes: &[u8]) -> Option<Frame<'_>> {
    matches!(bytes, [b'A' | b'H', 0, ..]).then(|| Frame::of(Body::Ring(bytes)))
}

/// A ring message that is no radio's header, whatever its payload holds.
pub(super) fn evident_ring(bytes: &[u8]) -> Option<Frame<'_>> {
    /// The fields before the payload are no shorter than this.
    const MIN_LEN: usize = 14 + 2 * 16 + 144;
    let start: &[u8; MIN_LEN] = bytes.first_chunk()?;
    let (top_of_time, ring_size) = (start[5], start[13]);
    ring(bytes).filter(|_| {
        top_of_time == 0 && (2..=16).contains(&ring_size) && !search::holds_signed(start)
    })
}

/// Bytes that may as well be a hash, a key or a number.
pub(crate) fn evident(bytes: &[u8]) -> Option<Frame<'_>> {
    by_known_layers(bytes).or_else(|| search::first_message(bytes))
}

/// Bytes that follow another item. Only so many are looked at, so that a row of small items takes
/// linear time.
pub(crate) fn following(bytes: &[u8]) -> Option<Frame<'_>> {
    const MAX_LEN: usize = 64 << 10;
    let bytes = &bytes[..bytes.len().min(MAX_LEN)];
    if is_spdu(bytes) { Some(Frame::spdu(bytes, None)) } else { evident(bytes) }
}

/// As [`evident`], but without a search.
pub(crate) fn by_known_layers(bytes: &[u8]) -> Option<Frame<'_>> {
    match *bytes {
        _ if is_certificate(bytes) => Some(Frame::of(Body::Certificate(bytes))),
        _ if let Some(packet) = evidence::packet(bytes) => Some(packet),
        _ if bytes.get(12..).is_some_and(is_known_type) => ethernet::body(bytes),
        _ if wlan::is_radiotap(bytes) => wlan::radiotap_body(bytes),
        [0x45, _, high, low, ..] if usize::from(u16::from_be_bytes([high, low])) == bytes.len() => {
            Some(ip::body(bytes))
        }
        _ => evidence::j2735(bytes),
    }
}

/// The EtherType of V2X, or that of IPv4, ARP or IPv6 with the start of its header.
fn is_known_type(data: &[u8]) -> bool {
    ethernet::is_typed_as_v2x(data)
        || matches!(data, [8, 0, 0x45, ..] | [8, 6, 0, 1, ..] | [0x86, 0xdd, 0x60..=0x6f, ..])
}
