//! IEEE 802.11, with or without radiotap.

use wayseal::Verdict;

use super::{SNAP, typed};
use crate::{Address, Frame};

const DATA: u8 = 2;
const QOS: u8 = 0x80;
const NO_BODY: u8 = 0x40;
const FOUR_ADDRESSES: u8 = 0x03;
const PROTECTED: u8 = 0x40;
const HT_CONTROL: u8 = 0x80;

pub(super) fn radiotap_body(data: &[u8]) -> Option<Frame<'_>> {
    let [_, _, low, high] = *data.first_chunk()?;
    body(data.get(u16::from_le_bytes([low, high]).into()..)?)
}

pub(super) fn body(frame: &[u8]) -> Option<Frame<'_>> {
    let [kind, flags] = *frame.first_chunk()?;
    if kind >> 2 & 3 != DATA || kind & NO_BODY != 0 || flags & PROTECTED != 0 {
        return Some(Frame::skipped(Verdict::NotV2x, "an 802.11 frame without readable data"));
    }
    let mut header_len = if flags & FOUR_ADDRESSES == FOUR_ADDRESSES { 30 } else { 24 };
    if kind & QOS != 0 {
        header_len += if flags & HT_CONTROL != 0 { 6 } else { 2 };
    }
    let payload = frame.get(header_len..)?;
    // Some drivers pad the header to a multiple of four bytes, and US radios may leave LLC out.
    let padded =
        payload.get(header_len % 4..).filter(|rest| rest.starts_with(&SNAP) || typed_as_v2x(rest));
    let payload = if payload.starts_with(&SNAP) || typed_as_v2x(payload) {
        payload
    } else {
        padded.unwrap_or(payload)
    };
    typed(
        if payload.starts_with(&SNAP) { payload.get(6..)? } else { payload },
        Address::mac_at(frame, 10),
    )
}

fn typed_as_v2x(payload: &[u8]) -> bool {
    [super::WSMP, super::GEONETWORKING]
        .iter()
        .any(|ether_type| payload.starts_with(&ether_type.to_be_bytes()))
}
