//! The time and the messages in a line of a log, a table or JSON.

use std::collections::HashSet;

use wayseal::{Time, Verdict};

use super::encoding::{Encoding, decode_base64, push_hex_word};
use crate::Body;
use crate::link::unframed::{self, NO_MESSAGE};

/// Fewer bytes may be a number, an address or an ID.
const MIN_MESSAGE_LEN: usize = 12;
/// Longer than any hash, and shorter than any signed message.
const MIN_SUSPECT_LEN: usize = 72;
/// A long word is sought in so many bytes of its line's messages, which keeps the time linear.
const MAX_QUOTED_LEN: usize = 8 << 10;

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
        found.extend(rank.map(|rank| (rank, encoding, bytes, fault)));
    };
    hex_words(line, |bytes, fault| consider(Encoding::Hex, bytes, fault));
    hex_groups(line, |bytes| consider(Encoding::Hex, bytes, None));
    // JSON may escape slashes.
    let unescaped = line.replace("\\/", "/");
    let words = unescaped.split(|c: char| !c.is_ascii_alphanumeric() && !"+/-_".contains(c));
    for bytes in
        words.filter(|word| word.len() >= 8 && !is_mostly_hex(word)).filter_map(decode_base64)
    {
        consider(Encoding::Base64, bytes, None);
    }
    let best = found.iter().map(|&(rank, ..)| rank).max();
    let of_best = found.iter().filter(|&&(rank, ..)| rank > Rank::Suspect && Some(rank) == best);
    let quotable: Vec<u8> =
        of_best.flat_map(|(_, _, bytes, _)| bytes).copied().take(MAX_QUOTED_LEN).collect();
    let mut seen = HashSet::new();
    found
        .into_iter()
        .filter(|(rank, _, bytes, fault)| {
            let is_item = match rank {
                // Logs show pieces of a message, such as its payload, beside it.
                Rank::Suspect => memchr::memmem::find(&quotable, bytes).is_none(),
                _ => Some(*rank) == best,
            };
            is_item && seen.insert((bytes.clone(), fault.clone()))
        })
        .map(|(rank, encoding, bytes, fault)| {
            // It may be the rest of the message beside it, so a faint likeness proves nothing.
            let is_rest = rank == Rank::Suspect && best == Some(Rank::Message);
            let fault = fault.or_else(|| is_rest.then(|| NO_MESSAGE.into()));
            (encoding, fault.map_or(Ok(bytes), Err))
        })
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

fn unprefixed_words(line: &str) -> impl Iterator<Item = &str> {
    let words = line.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.map(|word| ["0x", "0X", "x"].iter().find_map(|it| word.strip_prefix(it)).unwrap_or(word))
}

/// Each run of groups of four digits. One of an odd length ends in a single byte.
fn hex_groups(line: &str, mut each: impl FnMut(Vec<u8>)) {
    let mut run = Vec::new();
    for digits in unprefixed_words(line) {
        if digits.len() == 4
            && let Ok(group) = u16::from_str_radix(digits, 16)
        {
            run.extend(group.to_be_bytes());
        } else if !run.is_empty() {
            run.extend(u8::from_str_radix(digits, 16).ok().filter(|_| digits.len() == 2));
            each(std::mem::take(&mut run));
        }
    }
    each(run);
}

/// Each word of hex, and each run of single bytes, with its fault if it has one.
fn hex_words(line: &str, mut each: impl FnMut(Vec<u8>, Option<String>)) {
    let mut run = Vec::new();
    for digits in unprefixed_words(line) {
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
