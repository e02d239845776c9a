//! Headers and capture files around SPDUs.

use crate::{SECOND, unix_micros};

pub const WSMP: [u8; 2] = [0x88, 0xdc];
pub const GEONETWORKING: [u8; 2] = [0x89, 0x47];
pub const ETHERNET_LINK: u32 = 1;

/// For PSIDs that take one or two bytes.
pub fn wsmp(psid: u16, data: &[u8]) -> Vec<u8> {
    let short_or_long = |value: u16, long: u16| {
        if value < 0x80 { vec![value as u8] } else { (0x8000 | long).to_be_bytes().to_vec() }
    };
    let len = data.len() as u16;
    [&[3, 0], &short_or_long(psid, psid.wrapping_sub(0x80))[..], &short_or_long(len, len), data]
        .concat()
}

pub fn geonetworking(spdu: &[u8]) -> Vec<u8> {
    [&[0x12, 0, 0x1a, 1], spdu].concat()
}

pub fn ethernet(ether_type: [u8; 2], payload: &[u8]) -> Vec<u8> {
    [&[0xff; 6][..], &[2, 0, 0, 0, 0, 1], &ether_type, payload].concat()
}

pub fn pcap_header(link_type: u32) -> Vec<u8> {
    [0xa1b2_c3d4, 0x0004_0002, 0, 0, 0x4_0000, link_type].map(u32::to_le_bytes).concat()
}

pub fn pcap_record(time64: u64, frame: &[u8]) -> Vec<u8> {
    let micros = unix_micros(time64);
    let len = frame.len() as u64;
    [
        &[micros / SECOND, micros % SECOND, len, len]
            .map(|field| (field as u32).to_le_bytes())
            .concat(),
        frame,
    ]
    .concat()
}

/// A record with an SPDU in a WSM for BSMs, over Ethernet.
pub fn bsm_record(time64: u64, spdu: &[u8]) -> Vec<u8> {
    pcap_record(time64, &ethernet(WSMP, &wsmp(32, spdu)))
}

/// A whole capture of [`bsm_record`]s.
pub fn bsm_pcap(messages: &[(u64, Vec<u8>)]) -> Vec<u8> {
    [pcap_header(ETHERNET_LINK)]
        .into_iter()
        .chain(messages.iter().map(|(time, spdu)| bsm_record(*time, spdu)))
        .flatten()
        .collect()
}
