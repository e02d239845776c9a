//! IEEE 802.11, with or without radiotap.

use wayseal::Verdict;

use super::ethernet::{SNAP, is_typed_as_v2x, typed};
use crate::{Address, Body, Frame};

const DATA: u8 = 2;
const QOS: u8 = 0x80;
const NO_BODY: u8 = 0x40;
const FOUR_ADDRESSES: u8 = 0x03;
const PROTECTED: u8 = 0x40;
const HT_CONTROL: u8 = 0x80;
/// In the QoS field.
const AGGREGATE: u8 = 0x80;
const SUBFRAME_HEADER_LEN: usize = 14;

const HAS_TIMER: u8 = 1;
const HAS_FLAGS: u8 = 2;
/// In the last byte of each word of radiotap's presence bits.
const ANOTHER_WORD: u8 = 0x80;
const BAD_CHECKSUM: u8 = 0x40;

pub(super) fn damaged() -> Frame<'static> {
    Frame::skipped(
        Verdict::Malformed,
        "the receiver marked the frame as damaged: its checksum is wrong",
    )
}

/// Whether bytes of an unknown kind are radiotap and a data frame.
pub(super) fn is_radiotap(bytes: &[u8]) -> bool {
    matches!(*bytes, [0, 0, len @ 8..=0xff, 0, ..] if matches!(bytes.get(usize::from(len)), Some(0x08 | 0x88)))
}

pub(super) fn radiotap_body(data: &[u8]) -> Option<Frame<'_>> {
    let [_, _, low, high] = *data.first_chunk()?;
    let (header, frame) = data.split_at_checked(u16::from_le_bytes([low, high]).into())?;
    if radiotap_flags(header).is_some_and(|flags| flags & BAD_CHECKSUM != 0) {
        return Some(damaged());
    }
    body(frame)
}

fn radiotap_flags(header: &[u8]) -> Option<u8> {
    let present = *header.get(4).filter(|&present| present & HAS_FLAGS != 0)?;
    let last_word = header[4..].chunks_exact(4).position(|word| word[3] & ANOTHER_WORD == 0)?;
    let fields = 8 + 4 * last_word;
    let at = if present & HAS_TIMER != 0 { fields.next_multiple_of(8) + 8 } else { fields };
    header.get(at).copied()
}

pub(super) fn body(frame: &[u8]) -> Option<Frame<'_>> {
    let [kind, flags] = *frame.first_chunk()?;
    if kind >> 2 & 3 != DATA || kind & NO_BODY != 0 || flags & PROTECTED != 0 {
        return Some(Frame::skipped(Verdict::NotV2x, "an 802.11 frame without readable data"));
    }
    let mut header_len = if flags & FOUR_ADDRESSES == FOUR_ADDRESSES { 30 } else { 24 };
    let mut is_aggregate = false;
    if kind & QOS != 0 {
        is_aggregate = frame.get(header_len)? & AGGREGATE != 0;
        header_len += if flags & HT_CONTROL != 0 { 6 } else { 2 };
    }
    let transmitter = Address::mac_at(frame, 10);
    let payload = frame.get(header_len..)?;
    // Some drivers pad the header to a multiple of four bytes.
    let behind = |skipped: usize| {
        [0, header_len % 4].into_iter().find_map(|padding| {
            let rest = payload.get(padding..)?;
            rest.get(skipped..).is_some_and(begins_with_type).then_some(rest)
        })
    };
    match behind(0) {
        None if is_aggregate && let Some(subframes) = behind(SUBFRAME_HEADER_LEN) => {
            aggregate(subframes, transmitter)
        }
        data => service_data(data.unwrap_or(payload), transmitter),
    }
}

/// US radios may leave LLC out.
fn begins_with_type(data: &[u8]) -> bool {
    data.starts_with(&SNAP) || is_typed_as_v2x(data)
}

fn service_data(data: &[u8], transmitter: Option<Address>) -> Option<Frame<'_>> {
    typed(if data.starts_with(&SNAP) { data.get(6..)? } else { data }, transmitter)
}

/// An A-MSDU. A frame has one row, so several messages get no verdict.
fn aggregate(mut rest: &[u8], transmitter: Option<Address>) -> Option<Frame<'_>> {
    let subframes = std::iter::from_fn(|| {
        let (&[.., high, low], after) = rest.split_first_chunk::<SUBFRAME_HEADER_LEN>()?;
        let len = usize::from(u16::from_be_bytes([high, low]));
        rest = rest.get((SUBFRAME_HEADER_LEN + len).next_multiple_of(4)..).unwrap_or_default();
        Some(after.get(..len).unwrap_or(after))
    });
    let mut messages = subframes
        .filter(|data| !data.is_empty())
        .map(|data| service_data(data, transmitter))
        .filter(|frame| {
            !matches!(frame, Some(Frame { body: Body::Skipped(why), .. }) if why.verdict() == Verdict::NotV2x)
        });
    let Some(first) = messages.next() else {
        return Some(Frame::skipped(Verdict::NotV2x, "an A-MSDU without a V2X message"));
    };
    match messages.count() {
        0 => first,
        others => {
            let reason = format!("an A-MSDU with {} messages in one frame", others + 1);
            Some(Frame::skipped(Verdict::Unsupported, reason).sent_by(transmitter))
        }
    }
}
