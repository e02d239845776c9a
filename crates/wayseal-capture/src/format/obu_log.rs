//! The logs of on-board units in the US DOT's connected-vehicle pilots.
//!
//! A record is a little-endian header that ends in the length of the payload. The tools that made
//! these tell the record type from the file's name; here it is the one whose records line up.

use wayseal::{Time, Verdict};

use crate::link::content::message_end;
use crate::link::unframed;
use crate::source::Source;
use crate::{Body, Error, Frame};

/// Some units end each record with this byte.
const SEPARATOR: u8 = b'\n';
const RECORDS_TO_TRY: usize = 16;
/// After a bad record, how far to look for a good one at a time.
const SEARCH_LEN: usize = 64 << 10;
/// The longest record that can be found that way. No radio's frame is longer.
const MAX_FOUND_LEN: usize = 4 << 10;
/// How much of a payload shows what kind it is.
const PAYLOAD_START_LEN: usize = 3;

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
        unframed::logged(payload)
    }

    /// Whether `bytes` start with a plausible header, and the start of a payload.
    fn may_begin(self, bytes: &[u8]) -> bool {
        let Some(start) = bytes.get(self.header_len..self.header_len + PAYLOAD_START_LEN) else {
            return false;
        };
        let millis = u16::from_le_bytes([bytes[self.time_offset + 4], bytes[self.time_offset + 5]]);
        let is_payload = self.holds_text || unframed::may_be_logged(start);
        millis < 1000 && self.payload_len(bytes) >= PAYLOAD_START_LEN && is_payload
    }

    /// The length of the record that starts `bytes`, if its payload is exactly one message.
    fn sound_record_len(self, bytes: &[u8]) -> Option<usize> {
        let len = self.may_begin(bytes).then(|| self.header_len + self.payload_len(bytes))?;
        let payload = bytes.get(self.header_len..len).filter(|_| len <= MAX_FOUND_LEN)?;
        let is_sound = if self.holds_text {
            self.body(payload).is_some()
        } else {
            message_end(&unframed::by_known_layers(payload)?, payload) == Some(payload.len())
        };
        is_sound.then_some(len)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct ObuLog {
    layout: Layout,
    has_separators: bool,
}

impl ObuLog {
    fn candidates() -> impl DoubleEndedIterator<Item = Self> {
        LAYOUTS
            .iter()
            .flat_map(|&layout| [false, true].map(|has_separators| Self { layout, has_separators }))
    }

    /// A log whose first record is bad shows itself by two good ones in a row.
    pub(crate) fn recognise_after_damage(start: &[u8]) -> Option<Self> {
        let logs = Self::candidates().filter(|log| !log.layout.holds_text).rev();
        let (best, pairs) =
            logs.map(|log| (log, log.sound_pairs(start))).max_by_key(|(_, pairs)| *pairs)?;
        (pairs > 0).then_some(best)
    }

    /// How often near the start one sound record follows another.
    fn sound_pairs(self, start: &[u8]) -> usize {
        let after = |at: usize| {
            let end = at + self.layout.sound_record_len(start.get(at..)?)?;
            let is_ended = !self.has_separators || start.get(end) == Some(&SEPARATOR);
            is_ended.then_some(end + usize::from(self.has_separators))
        };
        (0..MAX_FOUND_LEN).filter_map(after).filter_map(after).count()
    }

    pub(crate) fn recognise(start: &[u8]) -> Option<Self> {
        // Of equals, the first wins: it is the most common.
        let (best, score) = Self::candidates()
            .rev()
            .map(|log| (log, log.score(start)))
            .max_by_key(|(_, score)| *score)?;
        // A bad record near the start may look like one of another type.
        let better = |other: &Self| other.sound_pairs(start) > best.sound_pairs(start);
        (score >= 2).then(|| Self::recognise_after_damage(start).filter(better).unwrap_or(best))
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

    /// If the next record cannot have the `len` that its header gives, how far it is to a good one.
    fn bad_record_len(&self, source: &mut Source, len: usize) -> Option<usize> {
        let layout = self.layout;
        let is_followed = |rest: &[u8]| {
            let after = rest.get(len..).unwrap_or_default();
            layout.may_begin(
                after.strip_prefix(&[SEPARATOR]).filter(|_| self.has_separators).unwrap_or(after),
            )
        };
        // A sound record does not wait for a pipe to bring the next.
        let rest = source.peek(len);
        let may_begin = layout.may_begin(rest);
        if (may_begin && is_followed(rest)) || layout.sound_record_len(rest).is_some() {
            return None;
        }
        let rest = source.peek(len + 1 + layout.header_len + PAYLOAD_START_LEN);
        let lines_up = matches!(rest.get(len..), Some([] | [SEPARATOR])) || is_followed(rest);
        if may_begin && lines_up {
            return None;
        }
        // With one of the two signs a record stands, unless its length takes in a good record.
        let is_plausible = lines_up || (may_begin && rest.len() >= len);
        let search_len = if is_plausible { len } else { SEARCH_LEN };
        let rest = source.peek(search_len.max(len) + MAX_FOUND_LEN);
        let searched = search_len.min(rest.len());
        let good = (1..searched).find(|&at| layout.sound_record_len(&rest[at..]).is_some());
        good.or((!is_plausible && rest.len() >= len).then_some(searched))
    }

    pub(crate) fn next<'s>(&self, source: &'s mut Source) -> Result<Frame<'s>, Error> {
        let layout = self.layout;
        let len = layout.header_len + layout.payload_len(source.peek_record(layout.header_len)?);
        if let Some(bad_len) = self.bad_record_len(source, len) {
            source.record(bad_len)?;
            let reason = format!("{bad_len} bytes of the log that are no whole record");
            return Ok(Frame::skipped(Verdict::Malformed, reason));
        }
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
