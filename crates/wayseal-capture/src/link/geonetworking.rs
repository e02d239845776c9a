//! The basic header of GeoNetworking (ETSI EN 302 636-4-1).

use wayseal::Verdict;

use crate::Frame;

pub(crate) const ETHER_TYPE: u16 = 0x8947;
const UNSECURED: u8 = 1;
const SECURED: u8 = 2;

pub(super) fn may_begin(bytes: &[u8]) -> bool {
    matches!(bytes, [0x01 | 0x02 | 0x11 | 0x12, ..])
}

/// Whether bytes from an unknown protocol have an unsecured packet's common header, with a
/// payload length that leaves room for one of the extended headers.
pub(crate) fn is_unsecured(bytes: &[u8]) -> bool {
    let [
        0x01 | 0x11,
        0,
        _,
        _,
        0x00 | 0x10 | 0x20 | 0x30,
        0x10..=0x61,
        _,
        _,
        high,
        low,
        _,
        0,
        rest @ ..,
    ] = bytes
    else {
        return false;
    };
    rest.len()
        .checked_sub(u16::from_be_bytes([*high, *low]).into())
        .is_some_and(|extended| (24..=52).contains(&extended))
}

pub(super) fn body(packet: &[u8]) -> Frame<'_> {
    let Some((&[first, ..], payload)) = packet.split_first_chunk::<4>() else {
        return Frame::skipped(Verdict::Malformed, "cut short in the GeoNetworking header");
    };
    match (first >> 4, first & 0xf) {
        (version @ 2.., _) => {
            Frame::skipped(Verdict::Unsupported, format!("GeoNetworking version {version}"))
        }
        (_, SECURED) if payload.starts_with(&[2]) => Frame::skipped(
            Verdict::Unsupported,
            "the older security format of ETSI TS 103 097 v1.2.1",
        ),
        (_, SECURED) => Frame::spdu(payload, None),
        (_, 0 | UNSECURED) => {
            Frame::without_spdu(payload, "GeoNetworking without a security header")
        }
        (_, next) => {
            Frame::skipped(Verdict::Unsupported, format!("GeoNetworking next header {next}"))
        }
    }
}
