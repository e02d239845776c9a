//! Vector's ASC logs.

use std::time::Duration;

use super::{Frame, FrameType, Parsed, id_in_base};

const CUT_SHORT: &str = "is cut short, or has a field that is no number";
/// In the flags of a CANFD line, which also logs classic frames.
const REMOTE_FLAG: u32 = 0x10;
const FD_FLAG: u32 = 0x1000;

/// What the header says.
#[derive(Clone, Default)]
pub(super) struct Settings {
    is_decimal: bool,
    is_relative: bool,
    last_time: Duration,
}

fn is_any(word: &str, names: &[&str]) -> bool {
    names.iter().any(|name| word.eq_ignore_ascii_case(name))
}

impl Settings {
    /// Whether the line is a header.
    pub(super) fn take_header(&mut self, words: &[&str]) -> bool {
        let has = |name| words.iter().any(|word| is_any(word, &[name]));
        if is_any(words[0], &["base"]) {
            self.is_decimal = has("dec");
            self.is_relative = has("relative");
        }
        is_any(words[0], &["date", "base", "begin", "end"]) || (has("internal") && has("logged"))
    }

    /// `None` is an event that is no frame, such as a statistic or a request to send.
    pub(super) fn event(&mut self, time: Duration, words: &[&str]) -> Option<Parsed<Frame>> {
        self.last_time = if self.is_relative { self.last_time.saturating_add(time) } else { time };
        let (channel, direction, id, rest) = match *words {
            [fd, channel, direction, id, ref rest @ ..] if is_any(fd, &["CANFD"]) => {
                (channel, direction, id, Ok(rest))
            }
            [channel, id, direction, ref rest @ ..] => (channel, direction, id, Err(rest)),
            _ => return None,
        };
        let channel: u32 = channel.parse().ok()?;
        let is_frame = is_any(direction, &["Rx", "Tx"]) && !is_any(id, &["ErrorFrame"]);
        is_frame.then(|| {
            let id = id_in_base(id, self.base()).ok_or("has no numeric CAN ID")?;
            let (kind, data) =
                rest.map_or_else(|rest| self.classic(rest), |rest| self.flexible(rest))?;
            Ok(Frame {
                time: self.last_time,
                bus: format!("can{}", channel.saturating_sub(1)),
                id,
                kind,
                data,
            })
        })
    }

    fn base(&self) -> u32 {
        if self.is_decimal { 10 } else { 16 }
    }

    fn data(&self, words: &[&str], len: u8) -> Parsed<Vec<u8>> {
        let words = words.get(..len.into()).ok_or(CUT_SHORT)?;
        words.iter().map(|word| u8::from_str_radix(word, self.base()).or(Err(CUT_SHORT))).collect()
    }

    fn classic(&self, words: &[&str]) -> Parsed<(FrameType, Vec<u8>)> {
        let len = words
            .get(1)
            .and_then(|code| u8::from_str_radix(code, self.base()).ok())
            .map(|code| code.min(8));
        match words.first() {
            Some(&("r" | "R")) => Ok((FrameType::Remote(len.unwrap_or(0)), Vec::new())),
            Some(&("d" | "D")) if let Some(len) = len => {
                Ok((FrameType::Classic, self.data(&words[2..], len)?))
            }
            _ => Err(CUT_SHORT),
        }
    }

    fn flexible(&self, words: &[&str]) -> Parsed<(FrameType, Vec<u8>)> {
        let has_name = words.first().is_some_and(|word| !["0", "1"].contains(word));
        let [switch, state, code, len, ref rest @ ..] = words[usize::from(has_name)..] else {
            return Err(CUT_SHORT);
        };
        let data = self.data(rest, len.parse().or(Err(CUT_SHORT))?)?;
        // After the data come the duration, the length in bits, and the flags.
        let flags = rest
            .get(data.len() + 2)
            .and_then(|it| u32::from_str_radix(it, 16).ok())
            .unwrap_or(FD_FLAG);
        let kind = if flags & FD_FLAG != 0 || data.len() > 8 {
            FrameType::Fd(u8::from(switch == "1") | u8::from(state == "1") << 1)
        } else if flags & REMOTE_FLAG != 0 {
            FrameType::Remote(code.parse().unwrap_or(8).min(8))
        } else {
            FrameType::Classic
        };
        Ok((kind, data))
    }
}
