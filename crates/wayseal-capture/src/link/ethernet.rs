//! Ethernet, and the EtherTypes that other link layers share with it.
//!
//! `None` means that a header is cut short.

use wayseal::Verdict;

use super::{geonetworking, ip, search, wsmp};
use crate::{Address, Frame};

const IP: [u16; 2] = [0x0800, 0x86dd];
const VLAN: [u16; 3] = [0x8100, 0x88a8, 0x9100];
/// Up to here, the EtherType field holds a length or a Linux protocol number, and LLC follows.
const MAX_LENGTH_FIELD: u16 = 1500;
pub(super) const SNAP: [u8; 3] = [0xaa, 0xaa, 3];

pub(super) fn body(frame: &[u8]) -> Option<Frame<'_>> {
    typed(frame.get(12..)?, Address::mac_at(frame, 6))
}

pub(super) fn is_typed_as_v2x(data: &[u8]) -> bool {
    [wsmp::ETHER_TYPE, geonetworking::ETHER_TYPE]
        .iter()
        .any(|ether_type| data.starts_with(&ether_type.to_be_bytes()))
}

/// An EtherType, then its payload.
pub(super) fn typed(data: &[u8], transmitter: Option<Address>) -> Option<Frame<'_>> {
    let (ether_type, payload) = data.split_first_chunk()?;
    of_type(u16::from_be_bytes(*ether_type), payload, transmitter)
}

pub(super) fn of_type(
    mut ether_type: u16,
    mut payload: &[u8],
    transmitter: Option<Address>,
) -> Option<Frame<'_>> {
    let frame = loop {
        let next_type_at = match ether_type {
            wsmp::ETHER_TYPE => break wsmp::body(payload),
            geonetworking::ETHER_TYPE => break geonetworking::body(payload),
            _ if IP.contains(&ether_type) => return Some(ip::body(payload)),
            _ if VLAN.contains(&ether_type) => 2,
            ..=MAX_LENGTH_FIELD if payload.starts_with(&SNAP) => 6,
            _ if let Some(found) = search::only_message(payload) => break found,
            _ => {
                return Some(Frame::skipped(Verdict::NotV2x, "neither WSMP, GeoNetworking nor IP"));
            }
        };
        let (next_type, rest) = payload.get(next_type_at..)?.split_first_chunk()?;
        ether_type = u16::from_be_bytes(*next_type);
        payload = rest;
    };
    Some(frame.sent_by(transmitter))
}
