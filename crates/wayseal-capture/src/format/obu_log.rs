//! The logs of on-board units in the US DOT's connected-vehicle pilots.
//!
//! A record is a little-endian header that ends in the length of the payload. The tools that made
//! these tell the record type from the file's name; here it is the one whose records line up.

use wayseal::{Time, Verdict};

use crate::source::Source;
use crate::{Body, Error, Frame, link};

/// Some units end each record with this byte.
const SEPARATOR: u8 = b'\n';
const RECORDS_TO_TRY: usize = 16;

#[derive(Clone, Copy)]
struct Layout {
    header_len: usize,
    /// Of the Unix seconds (4 bytes) and milliseconds (2).
    time_offset: usize,
    holds_text: bool,
}

const LAYOUTS: [Layout; 4] = [
    // rxMsg, bsmTx, bsmLogDuringEvent: source, location (16), time, security result.
    Layout { header_len: 26, time_offset: 17, holds_text: false },
    // dnMsg: location, time, security result.
    Layout { header_len: 25, time_offset: 16, holds_text: false },
    // spatTx: source, intersection (3), time, security result, whether a certificate is attached.
    Layout { header_len: 14, time_offset: 4, holds_text: false },
    // driverAlert: location, time.
    Layout { header_len: 24, time_offset: 16, holds_text: true },
];

impl Layout {
    fn payload_len(self, header: &[u8]) -> usize {
        u16::from_le_bytes([header[self.header_len - 2], header[self.header_len - 1]]).into()
    }

    /// `None` before the unit's clock was set.
    fn time(self, header: &[u8]) -> Option<Time> {
        let [a, b, c, d, low, high] = *header[self.time_offset..].first_chunk()?;
        let seconds = u32::from_le_bytes([a, b, c, d]);
        let millis = u16::from_le_bytes([low, high]);
        (seconds != 0)
            .then(|| Time::from_unix_micros((i64::from(seconds) * 1000 + i64::from(millis)) * 1000))
    }

    fn body(self, payload: &[u8]) -> Option<Frame<'_>> {
        if self.holds_text {
            let is_text =
                !payload.is_empty() && payload.iter().all(|byte| (b' '..=b'~').contains(byte));
            return is_text.then(|| Frame::skipped(Verdict::NotV2x, "a driver alert"));
        }
        link::logged(payload)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct ObuLog {
    layout: Layout,
    has_separators: bool,
}

impl ObuLog {
    pub(crate) fn recognise(start: &[u8]) -> Option<Self> {
        let candidates = LAYOUTS.iter().flat_map(|&layout| {
            [false, true].map(|has_separators| Self { layout, has_separators })
        });
        // Of equals, the first wins: it is the most common.
        let (best, score) =
            candidates.rev().map(|log| (log, log.score(start))).max_by_key(|(_, score)| *score)?;
        (score >= 2).then_some(best)
    }

    /// A point for each record that holds a message, and for ending where the input does.
    fn score(self, mut rest: &[u8]) -> usize {
        let mut score = 0;
        for _ in 0..RECORDS_TO_TRY {
            let Some(header) = rest.split_off(..self.layout.header_len) else { break };
            let Some(payload) = rest.split_off(..self.layout.payload_len(header)) else { break };
            score += match self.layout.body(payload).map(|frame| frame.body) {
                // A whole signed message is proof enough, even if the next record is cut off.
                Some(Body::Spdu { bytes, .. }) if super::binary::begins_with_proof(bytes) => 2,
                Some(_) => 1,
                None => 0,
            };
            if self.has_separators && rest.split_off_first().is_some_and(|&byte| byte != SEPARATOR)
            {
                break;
            }
            if rest.is_empty() {
                return score + usize::from(score > 0);
            }
        }
        score
    }

    pub(crate) fn next<'s>(&self, source: &'s mut Source) -> Result<Frame<'s>, Error> {
        let layout = self.layout;
        let len = layout.header_len + layout.payload_len(source.peek_record(layout.header_len)?);
        let is_separated = self.has_separators && source.peek(len + 1).get(len) == Some(&SEPARATOR);
        let (header, payload) =
            source.record(len + usize::from(is_separated))?[..len].split_at(layout.header_len);
        let unknown = || match layout.holds_text {
            true => Frame::skipped(Verdict::NotV2x, "a driver alert"),
            false => Frame::skipped(
                Verdict::Malformed,
                "a log record that holds no SPDU, WSM or J2735 message",
            ),
        };
        Ok(Frame { time: layout.time(header), ..layout.body(payload).unwrap_or_else(unknown) })
    }
}
