//! The time and the messages in a line of a log, a table or JSON.

use std::collections::HashSet;

use wayseal::{Time, Verdict};

use super::encoding::{Encoding, decode_base64, push_hex_word};
use crate::Body;
use crate::link::unframed;

/// Fewer bytes may be a number, an address or an ID.
const MIN_MESSAGE_LEN: usize = 12;
/// Longer than any hash, and shorter than any signed message.
const MIN_SUSPECT_LEN: usize = 72;

/// The bytes of a word, or what is wrong with it.
pub(super) type Decoded = Result<Vec<u8>, String>;

/// How likely a word is to be the line's message.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    /// It shows no message, but is as long as one.
    Suspect,
    /// A bare payload or a certificate, which logs show beside the message that it came from.
    Part,
    Message,
}

pub(super) fn is_comment(line: &str) -> bool {
    // In base64, the broadcast address is a row of slashes.
    line.starts_with('#') || (line.starts_with("//") && !line.starts_with("////////"))
}

/// The first time in RFC 3339.
pub(super) fn time(line: &str) -> Option<Time> {
    const DATE_LEN: usize = "2026-05-28T".len();
    const MAX_CLOCK_LEN: usize = "20:26:40.123456789".len();
    line.match_indices('-').find_map(|(dash, _)| {
        let text = line.get(dash.checked_sub(4)?..)?;
        let (date, rest) = text.as_bytes().split_at_checked(DATE_LEN)?;
        if !matches!(date, [b'0'..=b'9', .., b'-', _, _, b'T' | b't' | b' ']) {
            return None;
        }
        let is_clock = |byte: &&u8| byte.is_ascii_digit() || matches!(byte, b':' | b'.');
        let clock_len = rest.iter().take(MAX_CLOCK_LEN).take_while(is_clock).count();
        let zone_len = match rest[clock_len..] {
            [b'Z' | b'z', ..] => 1,
            [b'+' | b'-', _, _, b':', ..] => 6,
            [b'+' | b'-', ..] => 5,
            _ => return None,
        };
        let time: jiff::Timestamp = text.get(..DATE_LEN + clock_len + zone_len)?.parse().ok()?;
        Some(Time::from_unix_micros(time.as_microsecond()))
    })
}

/// Each different message of a line, whole or damaged, and their encoding. In a log whose messages
/// are `usually` in some encoding, a long word in it counts too: it may be one that is badly damaged.
pub(super) fn messages(line: &str, usually: Option<Encoding>) -> Vec<(Encoding, Decoded)> {
    let mut found = Vec::new();
    let mut consider = |encoding, bytes: Vec<u8>, fault: Option<String>| {
        let rank = rank(&bytes, encoding)
            .filter(|&rank| rank > Rank::Suspect || usually == Some(encoding));
        found.extend(rank.map(|rank| (rank, encoding, fault.map_or(Ok(bytes), Err))));
    };
    hex_words(line, |bytes, fault| consider(Encoding::Hex, bytes, fault));
    // JSON may escape slashes.
    let unescaped = line.replace("\\/", "/");
    let words = unescaped.split(|c: char| !c.is_ascii_alphanumeric() && !"+/-_".contains(c));
    for bytes in
        words.filter(|word| word.len() >= 8 && !is_mostly_hex(word)).filter_map(decode_base64)
    {
        consider(Encoding::Base64, bytes, None);
    }
    let best = found.iter().map(|&(rank, ..)| rank).max();
    let limit = if best == Some(Rank::Suspect) { 1 } else { usize::MAX };
    let mut seen = HashSet::new();
    found
        .into_iter()
        .filter(|(rank, _, decoded)| Some(*rank) == best && seen.insert(decoded.clone()))
        .map(|(_, encoding, decoded)| (encoding, decoded))
        .take(limit)
        .collect()
}

fn rank(bytes: &[u8], encoding: Encoding) -> Option<Rank> {
    if bytes.len() < MIN_MESSAGE_LEN {
        // A line may be cut anywhere, but a decimal number begins so too often.
        let min_len = if encoding == Encoding::Hex { 4 } else { 3 };
        return bytes
            .get(..min_len)
            .filter(|start| [3, 0x81, 0, 0x40].starts_with(start))
            .map(|_| Rank::Message);
    }
    match unframed::evident(bytes).map(|frame| frame.body) {
        Some(Body::Skipped(why)) if why.verdict() == Verdict::NotV2x => None,
        Some(Body::Skipped(why)) if why.verdict() == Verdict::Unsigned => Some(Rank::Part),
        Some(Body::Certificate(_)) => Some(Rank::Part),
        Some(_) => Some(Rank::Message),
        None => (bytes.len() >= MIN_SUSPECT_LEN).then_some(Rank::Suspect),
    }
}

fn is_mostly_hex(word: &str) -> bool {
    let is_hex = |byte: &u8| byte.is_ascii_hexdigit();
    // In base64, zeros are a row of `A`.
    word.bytes().any(|byte| byte.is_ascii_digit())
        && word.bytes().filter(|&byte| byte != b'A' && is_hex(&byte)).count()
            >= 9 * word.bytes().filter(|byte| !is_hex(byte)).count()
}

/// Each word of hex, and each run of single bytes, with its fault if it has one.
fn hex_words(line: &str, mut each: impl FnMut(Vec<u8>, Option<String>)) {
    let mut run = Vec::new();
    for word in line.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()) {
        let prefixed = ["0x", "0X", "x"].iter().find_map(|prefix| word.strip_prefix(prefix));
        let digits = prefixed.unwrap_or(word);
        if digits.len() <= 2
            && let Ok(byte) = u8::from_str_radix(digits, 16)
        {
            run.push(byte);
            continue;
        }
        each(std::mem::take(&mut run), None);
        if digits.len() >= 8 && is_mostly_hex(digits) {
            let mut bytes = Vec::new();
            let fault = push_hex_word(digits, &mut bytes).err();
            if fault.is_some() {
                // What is left tells whether it was a message.
                let byte = |pair| u8::from_str_radix(str::from_utf8(pair).ok()?, 16).ok();
                bytes =
                    digits.as_bytes().chunks(2).map(|pair| byte(pair).unwrap_or(0xff)).collect();
            }
            each(bytes, fault);
        }
    }
    each(run, None);
}
