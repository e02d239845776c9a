//! Frames and files around messages.

use wayseal_testkit::NOW;
use wayseal_testkit::framing::{pcap_header, pcap_record};

pub(crate) const LLC: [u8; 6] = [0xaa, 0xaa, 3, 0, 0, 0];

pub(crate) fn pcap(link_type: u32, frames: &[Vec<u8>]) -> Vec<u8> {
    [pcap_header(link_type), frames.iter().flat_map(|frame| pcap_record(NOW, frame)).collect()]
        .concat()
}

/// From 192.0.2.1.
pub(crate) fn ipv4(protocol: u8, payload: &[u8]) -> Vec<u8> {
    let len = (20 + payload.len() as u16).to_be_bytes();
    [&[0x45, 0][..], &len, &[0, 0, 0, 0, 64, protocol, 0, 0, 192, 0, 2, 1, 192, 0, 2, 2], payload]
        .concat()
}

/// From 192.0.2.1:4000.
pub(crate) fn udp(payload: &[u8]) -> Vec<u8> {
    let header = [4000, 9000, 8 + payload.len() as u16, 0].map(u16::to_be_bytes);
    ipv4(17, &[header.as_flattened(), payload].concat())
}

/// An 802.11 broadcast from 02:00:00:00:00:07.
pub(crate) fn wlan(qos: u8, body: &[u8]) -> Vec<u8> {
    [&[0x88, 0, 0, 0][..], &[0xff; 6], &[2, 0, 0, 0, 0, 7], &[0xff; 6], &[0, 0, qos, 0], body]
        .concat()
}

fn padded(bytes: &[u8]) -> Vec<u8> {
    [bytes, &[0; 3][..bytes.len().wrapping_neg() % 4]].concat()
}

pub(crate) fn block(kind: u32, body: &[u8]) -> Vec<u8> {
    let len = (padded(body).len() as u32 + 12).to_le_bytes();
    [&kind.to_le_bytes()[..], &len, &padded(body), &len].concat()
}

pub(crate) fn option(code: u16, value: &[u8]) -> Vec<u8> {
    [[code, value.len() as u16].map(u16::to_le_bytes).as_flattened(), &padded(value)].concat()
}

pub(crate) fn section() -> Vec<u8> {
    block(0x0a0d_0d0a, [0x1a2b_3c4d, 1, u32::MAX, u32::MAX].map(u32::to_le_bytes).as_flattened())
}

/// It counts nanoseconds.
pub(crate) fn interface(link_type: u32, name: &str) -> Vec<u8> {
    let fields = [link_type, 0].map(u32::to_le_bytes).concat();
    block(1, &[fields, option(2, name.as_bytes()), option(9, &[9]), option(0, &[])].concat())
}

/// Captured at 1700000000.123456789, without the last `cut` bytes.
pub(crate) fn packet(interface: u32, frame: &[u8], cut: usize, options: &[u8]) -> Vec<u8> {
    const TICKS: u64 = 1_700_000_000_123_456_789;
    let kept = &frame[..frame.len() - cut];
    let fields =
        [interface, (TICKS >> 32) as u32, TICKS as u32, kept.len() as u32, frame.len() as u32];
    block(6, &[fields.map(u32::to_le_bytes).as_flattened(), &padded(kept), options].concat())
}
