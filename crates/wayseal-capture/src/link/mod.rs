//! From a link-layer frame down to the SPDU.

mod geonetworking;
pub(crate) mod udp;
mod wlan;
pub(crate) mod wsmp;

use wayseal::{Time, Verdict};

use crate::{Address, Body, Frame};

pub(crate) const ETHERNET: u16 = 1;
const WLAN: u16 = 105;
const RADIOTAP: u16 = 127;
const LINUX_COOKED: u16 = 113;
const LINUX_COOKED_2: u16 = 276;
const BSD_LOOPBACK: u16 = 0;
const RAW_IP: [u16; 3] = [101, 228, 229];

pub(crate) const WSMP: u16 = 0x88dc;
pub(crate) const GEONETWORKING: u16 = 0x8947;
const IP: [u16; 2] = [0x0800, 0x86dd];
const VLAN: [u16; 3] = [0x8100, 0x88a8, 0x9100];
/// Up to here, the EtherType field holds a length or a Linux protocol number, and LLC follows.
const MAX_LENGTH_FIELD: u16 = 1500;
const SNAP: [u8; 3] = [0xaa, 0xaa, 3];

pub(crate) fn frame(link_type: u16, data: &[u8], time: Option<Time>, interface: u32) -> Frame<'_> {
    let mut device = 0;
    let frame = match link_type {
        ETHERNET => ethernet(data),
        WLAN => wlan::body(data),
        RADIOTAP => wlan::radiotap_body(data),
        LINUX_COOKED => data
            .get(14..)
            .and_then(|rest| typed(rest, Address::mac_at(data, 6).filter(|_| data[5] == 6))),
        LINUX_COOKED_2 => data.split_first_chunk::<20>().and_then(
            |(&[high, low, _, _, a, b, c, d, ..], payload)| {
                device = u32::from_be_bytes([a, b, c, d]);
                of_type(
                    u16::from_be_bytes([high, low]),
                    payload,
                    Address::mac_at(data, 12).filter(|_| data[11] == 6),
                )
            },
        ),
        BSD_LOOPBACK => data.get(4..).map(udp::in_ip),
        _ if RAW_IP.contains(&link_type) => Some(udp::in_ip(data)),
        _ => Some(Frame::skipped(Verdict::Unsupported, format!("link type {link_type}"))),
    };
    let frame = frame.unwrap_or_else(|| {
        Frame::skipped(Verdict::Malformed, "cut short in the link-layer header")
    });
    Frame { time, interface: u64::from(interface) << 32 | u64::from(device), ..frame }
}

fn ethernet(data: &[u8]) -> Option<Frame<'_>> {
    typed(data.get(12..)?, Address::mac_at(data, 6))
}

/// An EtherType, then its payload. Here and below, `None` means that a header is cut short.
fn typed(data: &[u8], transmitter: Option<Address>) -> Option<Frame<'_>> {
    let (ether_type, payload) = data.split_first_chunk()?;
    of_type(u16::from_be_bytes(*ether_type), payload, transmitter)
}

fn of_type(
    mut ether_type: u16,
    mut payload: &[u8],
    transmitter: Option<Address>,
) -> Option<Frame<'_>> {
    loop {
        let next_type_at = match ether_type {
            WSMP => return Some(wsmp::body(payload).sent_by(transmitter)),
            GEONETWORKING => return Some(geonetworking::body(payload).sent_by(transmitter)),
            _ if IP.contains(&ether_type) => return Some(udp::in_ip(payload)),
            _ if VLAN.contains(&ether_type) => 2,
            ..=MAX_LENGTH_FIELD if payload.starts_with(&SNAP) => 6,
            _ => {
                return Some(Frame::skipped(Verdict::NotV2x, "neither WSMP, GeoNetworking nor IP"));
            }
        };
        let (next_type, rest) = payload.get(next_type_at..)?.split_first_chunk()?;
        ether_type = u16::from_be_bytes(*next_type);
        payload = rest;
    }
}

/// Any version followed by the tag of a content. No WSMP or GeoNetworking header starts so.
pub(crate) fn is_spdu(bytes: &[u8]) -> bool {
    matches!(bytes, [3] | [0..=9, 0x80..=0x84, ..])
}

pub(crate) fn is_certificate(bytes: &[u8]) -> bool {
    matches!(bytes, [0 | 0x80, 3, 0 | 1, 0x80..=0x83, ..])
}

/// The payload of a log record.
pub(crate) fn logged(bytes: &[u8]) -> Option<Frame<'_>> {
    match bytes {
        _ if is_spdu(bytes) => Some(Frame::spdu(bytes, None)),
        _ if wsmp::may_begin(bytes) => Some(wsmp::body(bytes)),
        // A J2735 MessageFrame starts with its message id, and the ids in use start at 18.
        [0, 18..=63, _, ..] => Some(Frame::without_spdu(bytes, "a J2735 message without an SPDU")),
        _ => None,
    }
}

/// A line of hex, which may start at any layer.
pub(crate) fn pasted(bytes: &[u8]) -> Option<Frame<'_>> {
    let is_ethernet = bytes
        .get(12..14)
        .is_some_and(|it| it == WSMP.to_be_bytes() || it == GEONETWORKING.to_be_bytes());
    match bytes {
        _ if is_certificate(bytes) => Some(Frame::of(Body::Certificate(bytes))),
        _ if geonetworking::may_begin(bytes) && !is_spdu(bytes) => Some(geonetworking::body(bytes)),
        [b'A' | b'H', 0, ..] if !is_ethernet => Some(Frame::of(Body::Ring(bytes))),
        _ => logged(bytes).or_else(|| ethernet(bytes).filter(|_| is_ethernet)),
    }
}
