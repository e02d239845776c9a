//! The log format of can-utils, and what `candump` prints on a screen.

use std::time::Duration;

use jiff::civil::DateTime;
use jiff::tz::Offset;

use super::frame::{ERROR_FLAG, Frame, FrameType, Parsed, TOO_MANY_BYTES, parse_id, parse_seconds};

const NO_FRAME: &str = "is no frame, such as (1700000000.000000) can0 123#0102";
const TOO_FEW_BYTES: &str = "has fewer bytes than its length says";
const NO_ID: &str = "has no CAN ID in hex";

/// Whether a line is a frame, or a damaged one. Otherwise it is a banner or some other remark.
pub(super) fn is_meant_as_frame(words: &[&str]) -> bool {
    let is_id = |word: &str| {
        matches!(word.len(), 3 | 5 | 8) && word.bytes().all(|it| it.is_ascii_hexdigit())
    };
    let is_length =
        |word: &str| matches!(word.as_bytes(), [b'[' | b'{'] | [b'[' | b'{', b'0'..=b'9', ..]);
    let ends_as_length = |word: &str| matches!(word.as_bytes(), [.., b'0'..=b'9', b']']);
    let is_stamp = |word: &&str| matches!(word.as_bytes(), [b'('] | [b'(', b'0'..=b'9', ..]);
    let is_logged = |word: &&str| word.split_once('#').is_some_and(|(id, _)| is_id(id));
    words.first().is_some_and(is_stamp)
        || words.iter().any(is_logged)
        || words
            .get(1)
            .and_then(|word| word.split_once('#'))
            .is_some_and(|(id, _)| resembles_id(id))
        || words
            .windows(2)
            .any(|pair| is_id(pair[0]) && (is_length(pair[1]) || ends_as_length(pair[1])))
        || words.get(2).is_some_and(|word| is_length(word))
}

/// A damaged ID still has more hex digits than other characters, unlike a word of a banner.
fn resembles_id(word: &str) -> bool {
    let digits = word.chars().filter(char::is_ascii_hexdigit).count();
    digits >= 2 && 2 * digits > word.chars().count()
}

/// On a screen, a CAN XL frame shows only its first 64 bytes.
pub(super) fn is_cropped(words: &[&str]) -> bool {
    words.last() == Some(&"...")
        && words.iter().any(|word| word.starts_with('(') && word.contains('|'))
        && !words.iter().any(|word| word.contains('#'))
}

pub(super) fn parse(words: &[&str]) -> Parsed<Frame> {
    let (time, words) = split_time(words).ok_or("has a time that is neither seconds nor a date")?;
    let (&bus, words) = words.split_first().ok_or(NO_FRAME)?;
    // `-x` adds the direction, the bit-rate switch and the error state.
    let (flags, words) = match *words {
        ["RX" | "TX" | "rx" | "tx", switch, state, ref rest @ ..]
            if switch.len() == 1 && state.len() == 1 =>
        {
            (u8::from(switch == "B") | u8::from(state == "E") << 1, rest)
        }
        _ => (0, words),
    };
    let (&frame, rest) = words.split_first().ok_or(NO_FRAME)?;
    let (id, (kind, data)) = match frame.split_once('#') {
        Some((id, content)) if rest.iter().all(|it| ["R", "T", "r", "t"].contains(it)) => {
            (id, logged(content)?)
        }
        Some(_) => return Err("has more than a frame"),
        None => (frame, printed(rest, flags)?),
    };
    let (id, kind) = identify(id, kind).ok_or(NO_ID)?;
    Ok(Frame { time, bus: bus.into(), id, kind, data })
}

/// The date of `-tA` has no zone, and is read as UTC.
fn split_time<'a, 'w>(words: &'a [&'w str]) -> Option<(Duration, &'a [&'w str])> {
    let Some(first) = words.first()?.strip_prefix('(') else {
        return Some((Duration::ZERO, words));
    };
    if let Some(seconds) = first.strip_suffix(')') {
        return Some((parse_seconds(seconds)?, &words[1..]));
    }
    let clock = words.get(1)?.strip_suffix(')')?;
    let date_time = DateTime::from_parts(first.parse().ok()?, clock.parse().ok()?);
    let since_1970 = Offset::UTC.to_timestamp(date_time).ok()?.as_duration();
    Some((since_1970.try_into().ok()?, &words[2..]))
}

/// The ID's word also marks an error frame, and names the network of CAN XL.
fn identify(word: &str, mut kind: FrameType) -> Option<(u32, FrameType)> {
    let number = u32::from_str_radix(word, 16).ok();
    if let FrameType::Xl { network, .. } = &mut kind {
        *network |= u8::try_from(number? >> 12).ok()?;
        return Some((number? & 0xfff, kind)).filter(|&(priority, _)| priority <= 0x7ff);
    }
    match number {
        Some(id) if id >> 29 == 1 => Some((id ^ ERROR_FLAG, FrameType::Error)),
        _ => Some((parse_id(word)?, kind)),
    }
}

fn bytes(digits: &str) -> Parsed<Vec<u8>> {
    hex::decode(digits.replace('.', "")).or(Err("has data that is not pairs of hex digits"))
}

/// What follows the first `#`.
fn logged(content: &str) -> Parsed<(FrameType, Vec<u8>)> {
    if let Some((header, data)) = content.split_once('#').filter(|(header, _)| header.contains(':'))
    {
        return Ok((extra_long(header).ok_or(NO_FRAME)?, bytes(data)?));
    }
    // A classic frame may end in `_` and a length code above 8, which changes no data.
    let content = content.split('_').next().unwrap_or(content);
    if let Some(len) = content.strip_prefix(['R', 'r']) {
        let len = if len.is_empty() { Some(0) } else { len.parse().ok().filter(|&len| len <= 8) };
        return Ok((FrameType::Remote(len.ok_or(NO_FRAME)?), Vec::new()));
    }
    let Some(fd) = content.strip_prefix('#') else {
        return Ok((FrameType::Classic, bytes(content)?));
    };
    let (flags, data) = fd.split_at_checked(1).ok_or(NO_FRAME)?;
    Ok((FrameType::Fd(u8::from_str_radix(flags, 16).or(Err(NO_FRAME))?), bytes(data)?))
}

/// `80:00:12345678`, which on a screen has the network and `|` before it.
fn extra_long(header: &str) -> Option<FrameType> {
    let (network, fields) = header.split_once('|').unwrap_or(("0", header));
    let (flags, rest) = fields.split_once(':')?;
    let (data_type, acceptance) = rest.split_once(':')?;
    let byte = |digits| u8::from_str_radix(digits, 16).ok();
    Some(FrameType::Xl {
        network: byte(network)?,
        flags: byte(flags)?,
        data_type: byte(data_type)?,
        acceptance: u32::from_str_radix(acceptance, 16).ok()?,
    })
}

/// `[2]  01 02`. The length of a CAN FD frame has two digits, and that of CAN XL has four.
fn printed(words: &[&str], fd_flags: u8) -> Parsed<(FrameType, Vec<u8>)> {
    let within =
        |word: &'_ str, open, close| Some(word.strip_prefix(open)?.strip_suffix(close)?.to_owned());
    let (&length, rest) = words.split_first().ok_or(NO_FRAME)?;
    let len = match within(length, '{', '}') {
        // `-8` shows the length code, which means 8 bytes from 8 on.
        Some(code) => usize::from_str_radix(&code, 16).ok().map(|code| code.min(8)),
        None => within(length, '[', ']').and_then(|digits| digits.parse().ok()),
    };
    let len = len.ok_or(NO_FRAME)?;
    let first = rest.first().copied().unwrap_or_default();
    if len <= 8 && first.eq_ignore_ascii_case("remote") {
        return Ok((FrameType::Remote(len as u8), Vec::new()));
    }
    if let Some(header) = within(first, '(', ')') {
        return Ok((extra_long(&header).ok_or(NO_FRAME)?, printed_data(&rest[1..], len)?));
    }
    let kind =
        if length.len() > "[8]".len() { FrameType::Fd(fd_flags) } else { FrameType::Classic };
    Ok((kind, printed_data(rest, len)?))
}

/// In hex, or with `-i` in binary. `-S` reverses the bytes, and joins them with backticks.
fn printed_data(words: &[&str], len: usize) -> Parsed<Vec<u8>> {
    let byte = |word: &str| match word.len() {
        2 => Ok(bytes(word)?.first().copied().ok_or(TOO_FEW_BYTES)?),
        8 => u8::from_str_radix(word, 2).or(Err(TOO_FEW_BYTES)),
        _ => Err(TOO_FEW_BYTES),
    };
    let (data, next): (Vec<u8>, _) = match words.first() {
        Some(swapped) if len > 1 && swapped.contains('`') => {
            (swapped.rsplit('`').map(byte).collect::<Parsed<_>>()?, words.get(1))
        }
        _ => (words.iter().copied().take(len).map(byte).collect::<Parsed<_>>()?, words.get(len)),
    };
    if data.len() > len || next.is_some_and(|word| byte(word).is_ok()) {
        return Err(TOO_MANY_BYTES);
    }
    if data.len() == len { Ok(data) } else { Err(TOO_FEW_BYTES) }
}
