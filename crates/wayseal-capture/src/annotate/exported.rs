//! Items of text and logs as Wireshark's "exported PDUs", which name their dissector. No header
//! has to be made up for them.

use crate::link::geonetworking;
use crate::{Body, Frame};

pub(super) const LINK_TYPE: u16 = 252;
/// Wireshark refuses a file with a longer frame.
pub(super) const SNAP_LEN: u32 = 256 << 10;
const DISSECTOR_NAME: u16 = 12;
const END_OF_TAGS: [u8; 4] = [0; 4];
/// The basic header that was taken off, but for its lifetime and hop limit.
const UNSECURED_GEONETWORKING: [u8; 4] = [0x11, 0, 0x05, 1];

pub(super) fn pdu(frame: &Frame) -> Vec<u8> {
    match frame.body {
        Body::Spdu { bytes, .. } => tagged("ieee1609dot2.data", bytes),
        Body::Ring(bytes) | Body::Certificate(bytes) => tagged("data", bytes),
        Body::Skipped(_) => {
            let packet = [&UNSECURED_GEONETWORKING, frame.unsigned].concat();
            if geonetworking::is_unsecured(&packet) {
                tagged("gnw", &packet)
            } else {
                tagged("data", frame.unsigned)
            }
        }
    }
}

pub(super) fn empty() -> Vec<u8> {
    tagged("data", &[])
}

fn tagged(dissector: &str, bytes: &[u8]) -> Vec<u8> {
    let mut name = dissector.as_bytes().to_vec();
    name.resize(name.len().next_multiple_of(4), 0);
    let tag = [DISSECTOR_NAME, name.len() as u16].map(u16::to_be_bytes);
    [tag.as_flattened(), &name, &END_OF_TAGS, bytes].concat()
}
