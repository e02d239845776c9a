//! The log format of can-utils, and what `candump` prints on a screen.

use std::fmt;
use std::time::Duration;

use super::{Frame, FrameType, Parsed, format_id, parse_id, parse_seconds};

/// In the ID of an error frame.
const ERROR_FLAG: u32 = 1 << 29;
const NO_FRAME: &str = "is no frame, such as (1700000000.000000) can0 123#0102";

pub(super) fn parse(words: &[&str]) -> Parsed<Frame> {
    let stamp = words.first().and_then(|it| it.strip_prefix('(')?.strip_suffix(')'));
    let time = stamp
        .map_or(Some(Duration::ZERO), parse_seconds)
        .ok_or("has a time that is not in seconds")?;
    let [bus, frame, ref rest @ ..] = words[usize::from(stamp.is_some())..] else {
        return Err(NO_FRAME);
    };
    // The name is signed, so it cannot be escaped when the log goes to a terminal.
    if bus.chars().any(|c| c.is_control() || (!c.is_ascii() && c.escape_debug().len() > 1)) {
        return Err("has an interface name that is not printable");
    }
    let (id, (kind, data)) = match frame.split_once('#') {
        Some((id, content)) if rest.iter().all(|it| ["R", "T", "r", "t"].contains(it)) => {
            (id, logged(content)?)
        }
        Some(_) => return Err("has more than a frame"),
        None => (frame, printed(rest)?),
    };
    let error = u32::from_str_radix(id, 16)
        .ok()
        .filter(|id| id >> 29 == 1)
        .map(|id| (id ^ ERROR_FLAG, FrameType::Error));
    let (id, kind) = error.or(parse_id(id).map(|id| (id, kind))).ok_or("has no CAN ID in hex")?;
    Ok(Frame { time, bus: bus.into(), id, kind, data })
}

fn bytes(digits: &str) -> Parsed<Vec<u8>> {
    hex::decode(digits.replace('.', "")).or(Err("has data that is not pairs of hex digits"))
}

/// What follows the first `#`.
fn logged(content: &str) -> Parsed<(FrameType, Vec<u8>)> {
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

/// `[2]  01 02`. The length of a CAN FD frame has two digits.
fn printed(words: &[&str]) -> Parsed<(FrameType, Vec<u8>)> {
    let (digits, rest) = words.split_first().ok_or(NO_FRAME)?;
    let digits = digits.strip_prefix('[').and_then(|it| it.strip_suffix(']')).ok_or(NO_FRAME)?;
    let len: u8 = digits.parse().or(Err(NO_FRAME))?;
    if len <= 8 && rest.first().is_some_and(|it| it.eq_ignore_ascii_case("remote")) {
        return Ok((FrameType::Remote(len), Vec::new()));
    }
    let data = rest.get(..len.into()).filter(|it| it.iter().all(|byte| byte.len() == 2));
    let data = bytes(&data.ok_or("has fewer bytes than its length says")?.concat())?;
    Ok((if digits.len() > 1 { FrameType::Fd(0) } else { FrameType::Classic }, data))
}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let id = format_id(self.id);
        let data = hex::encode_upper(&self.data);
        write!(f, "({}.{:06}) {} ", self.time.as_secs(), self.time.subsec_micros(), self.bus)?;
        match self.kind {
            FrameType::Classic => write!(f, "{id}#{data}"),
            FrameType::Fd(flags) => write!(f, "{id}##{flags:X}{data}"),
            FrameType::Remote(0) => write!(f, "{id}#R"),
            FrameType::Remote(len) => write!(f, "{id}#R{len}"),
            FrameType::Error => write!(f, "{:08X}#{data}", self.id | ERROR_FLAG),
        }
    }
}
