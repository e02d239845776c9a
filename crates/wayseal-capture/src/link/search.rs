//! Finds a message behind headers that are not understood.
//!
//! The first thing that begins as a signed SPDU is the message, whole or not, so that a message
//! nested in a damaged one is never found in its place.

use wayseal::Verdict;
use wayseal::wire::Spdu;

use super::content::message_end;
use super::evidence::{self, fills, holds_spdu};
use super::{geonetworking, wsmp};
use crate::{Address, Body, Frame};

/// These two keep the search linear: parsing is tried so often, and on so many bytes.
const MAX_PARSES: usize = 16;
const MAX_PARSED_LEN: usize = 8 << 10;
/// Unsigned messages give less evidence, so they are only sought behind this many bytes.
const MAX_HEADERS_LEN: usize = 128;
const MAX_WSMP_EXTENSIONS: u8 = 8;

/// The message of a frame, without what follows it.
pub(crate) fn only_message(bytes: &[u8]) -> Option<Frame<'_>> {
    first_message(bytes).map(|frame| alone(frame, bytes).0)
}

/// `frame` without what follows its message in `bytes`, and where that message ends if it is whole.
/// A frame has one row, so several messages get no verdict.
pub(super) fn alone<'a>(mut frame: Frame<'a>, bytes: &'a [u8]) -> (Frame<'a>, Option<usize>) {
    let Some(end) = message_end(&frame, bytes) else { return (frame, None) };
    if end < bytes.len() && holds_signed(&bytes[end..]) {
        let several = Frame::skipped(Verdict::Unsupported, "several messages in one frame");
        return (several.sent_by(frame.source), None);
    }
    if let Body::Spdu { bytes: spdu, .. } = &mut frame.body {
        *spdu = &bytes[spdu.as_ptr().addr() - bytes.as_ptr().addr()..end];
    }
    (frame, Some(end))
}

/// Whether a signed SPDU, whole or not, begins anywhere in `bytes`.
pub(crate) fn holds_signed(bytes: &[u8]) -> bool {
    signed_start(bytes).is_some()
}

pub(super) fn first_message(bytes: &[u8]) -> Option<Frame<'_>> {
    let signed = signed_start(bytes);
    let mut parses = 0..MAX_PARSES;
    let outermost = (0..signed.unwrap_or(bytes.len().min(MAX_HEADERS_LEN))).find_map(|start| {
        let (before, packet) = bytes.split_at(start);
        let signed = signed.map(|at| at - start);
        let frame = match *packet {
            [3, 0..=3, ..] | [0x0b, 0..=MAX_WSMP_EXTENSIONS, ..] => wsm(before, packet, signed),
            [3, 0x80 | 0x82 | 0x83, ..] => {
                let signed = signed.filter(|_| parses.next().is_some())?;
                envelope(before, packet, signed)
            }
            [1 | 2 | 0x11 | 0x12, ..]
                if before.ends_with(&geonetworking::ETHER_TYPE.to_be_bytes()) =>
            {
                parses.next().and_then(|_| evidence::geonetworking(packet))
            }
            _ => None,
        };
        Some(frame?.sent_by(transmitter(before)))
    });
    outermost.or_else(|| Some(Frame::spdu(&bytes[signed?..], None)))
}

/// Where the first signed SPDU begins.
fn signed_start(bytes: &[u8]) -> Option<usize> {
    let mut parses = 0..MAX_PARSES;
    memchr::memchr_iter(3, bytes).find_map(|at| {
        // This is the version of the SPDU, or that of its payload four bytes on.
        let mut starts = at.checked_sub(4).into_iter().chain([at]);
        starts.find(|&start| resembles_signed_data(&bytes[start..])).or_else(|| {
            let rest = &bytes[at..bytes.len().min(at + MAX_PARSED_LEN)];
            let is_candidate =
                matches!(rest, [3, 0x81, 0..=2, preamble, ..] if preamble & 0x1f == 0);
            (is_candidate && parses.next().is_some() && Spdu::parse(rest).is_ok()).then_some(at)
        })
    })
}

/// Nearly all signed SPDUs begin with these six bytes. Five of them come by chance once in 20 GB.
fn resembles_signed_data(bytes: &[u8]) -> bool {
    let Some(&[version, tag, hash, preamble, inner_version, inner_tag]) = bytes.first_chunk()
    else {
        return false;
    };
    let matches = [
        version == 3,
        tag == 0x81,
        hash <= 2,
        preamble == 0x40,
        inner_version == 3,
        (0x80..=0x82).contains(&inner_tag),
    ];
    matches.into_iter().map(u8::from).sum::<u8>() >= 5
}

/// A WSM, if its length bears it out. A signed SPDU begins `signed` bytes into `packet`.
fn wsm<'a>(before: &[u8], packet: &'a [u8], signed: Option<usize>) -> Option<Frame<'a>> {
    let wsm = wsmp::parse(packet).ok().filter(|wsm| wsm.len > 0)?;
    let data_start = packet.len() - wsm.data.len();
    let is_announced = before.ends_with(&wsmp::ETHER_TYPE.to_be_bytes());
    let is_last = fills(wsm.len, wsm.data);
    let is_wsm = match signed {
        Some(at) if at == data_start => {
            let holds_it = |data| Spdu::parse(data).is_ok();
            before.is_empty()
                || is_announced
                || is_last
                || wsm.data.get(..wsm.len).is_some_and(holds_it)
        }
        // An unsigned message before the signed one is no radio's header.
        Some(at) if at >= data_start + wsm.len => {
            before.is_empty() && wsm.data.get(..wsm.len).and_then(evidence::j2735).is_some()
        }
        Some(at) => {
            (data_start..data_start + wsm.len).contains(&at)
                && (before.is_empty() || is_announced || is_last)
        }
        None => is_last && (is_announced || holds_spdu(wsm.data)),
    };
    is_wsm.then(|| wsmp::body(packet))
}

/// An unsecured or encrypted SPDU around the signed one that begins `signed` bytes into `packet`.
fn envelope<'a>(before: &[u8], packet: &'a [u8], signed: usize) -> Option<Frame<'a>> {
    let parse = |bytes: &'a [u8]| Spdu::parse(&bytes[..bytes.len().min(MAX_PARSED_LEN)]).ok();
    let outer = if before.is_empty() { Spdu::parse(packet).ok() } else { parse(packet) };
    let len = outer?.bytes.len();
    let ends_with_it =
        || parse(&packet[signed..]).is_some_and(|inner| signed + inner.bytes.len() == len);
    (signed < len && (before.is_empty() || fills(len, packet) || ends_with_it()))
        .then(|| Frame::spdu(packet, None))
}

/// The address in a broadcast's Ethernet or 802.11 header, if `before` ends in one.
fn transmitter(before: &[u8]) -> Option<Address> {
    const BROADCAST: [u8; 6] = [0xff; 6];
    const LLC: [u8; 6] = [0xaa, 0xaa, 3, 0, 0, 0];
    let header = [wsmp::ETHER_TYPE, geonetworking::ETHER_TYPE]
        .iter()
        .find_map(|ether_type| before.strip_suffix(&ether_type.to_be_bytes()))?;
    let header = header.strip_suffix(&LLC).unwrap_or(header);
    // How far before the header's end the receiver's address starts: 802.11 with QoS, without it,
    // and Ethernet. The transmitter's follows.
    [22, 20, 12].into_iter().find_map(|distance| {
        let start = header.len().checked_sub(distance)?;
        let is_data = distance == 12 || matches!(header[..start], [.., 0x08 | 0x88, _, _, _]);
        Address::mac_at(header[start..].strip_prefix(&BROADCAST).filter(|_| is_data)?, 0)
    })
}
