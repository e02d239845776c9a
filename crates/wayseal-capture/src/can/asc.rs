//! Vector's ASC logs.

use std::time::Duration;

use super::frame::{Frame, FrameType, Parsed, TOO_MANY_BYTES, id_in_base};

const CUT_SHORT: &str = "is cut short, or has a field that is no number";
const NO_DIRECTION: &str = "lacks its CAN ID or its direction, Rx or Tx";
pub(super) const SYMBOLIC_NAME: &str =
    "has a symbolic name in place of its CAN ID; export the log with numeric IDs";
/// SocketCAN's class for an error on the bus. The log does not say more in a form that maps to it.
const BUS_ERROR: u32 = 0x80;
/// In the flags of a CANFD line, which also logs classic frames.
const REMOTE_FLAG: u32 = 0x10;
const FD_FLAG: u32 = 0x1000;

/// What the header says.
#[derive(Clone, Default)]
pub(super) struct Settings {
    pub(super) has_header: bool,
    is_decimal: bool,
    is_relative: bool,
    last_time: Duration,
}

fn is_any(word: &str, names: &[&str]) -> bool {
    names.iter().any(|name| word.eq_ignore_ascii_case(name))
}

pub(super) fn is_extra_long(event: &[&str]) -> bool {
    event.first().is_some_and(|word| is_any(word, &["CANXL"]))
}

fn is_direction(word: &str) -> bool {
    is_any(word, &["Rx", "Tx"])
}

/// Whether the event is a CANFD line, its channel, and the words after that.
fn split_channel<'a, 'w>(event: &'a [&'w str]) -> Option<(bool, u32, &'a [&'w str])> {
    let is_fd = is_any(event.first()?, &["CANFD"]);
    let (channel, words) = event[usize::from(is_fd)..].split_first()?;
    Some((is_fd, channel.parse().ok()?, words))
}

/// Whether the words after a line's time have a frame's channel and direction.
pub(super) fn is_directed(event: &[&str]) -> bool {
    split_channel(event).is_some_and(|(.., words)| words.iter().take(2).any(|it| is_direction(it)))
}

impl Settings {
    /// Whether the line is a header.
    pub(super) fn take_header(&mut self, words: &[&str]) -> bool {
        let has = |name| words.iter().any(|word| is_any(word, &[name]));
        let is_base = is_any(words[0], &["base"]) && (has("hex") || has("dec"));
        if is_base {
            self.is_decimal = has("dec");
            self.is_relative = has("relative");
        }
        let is_block = is_any(words[0], &["begin", "end"]) && has("triggerblock");
        self.has_header |= is_base || is_block;
        is_base
            || is_block
            || (words[0] == "date" && words.len() > 4)
            || (has("internal") && has("logged"))
    }

    /// `None` is an event that is no frame, such as a statistic or a request to send.
    pub(super) fn event(&mut self, time: Duration, words: &[&str]) -> Option<Parsed<Frame>> {
        self.last_time = if self.is_relative { self.last_time.saturating_add(time) } else { time };
        let (is_fd, channel, words) = split_channel(words)?;
        let bus = format!("can{}", channel.saturating_sub(1));
        let frame = |id, (kind, data)| Frame { time: self.last_time, bus, id, kind, data };
        if words.iter().take(2).any(|word| is_any(word, &["ErrorFrame"])) {
            return Some(Ok(frame(BUS_ERROR, (FrameType::Error, vec![0; 8]))));
        }
        let [first, second, ref rest @ ..] = *words else {
            return self.is_meant_as_frame(is_fd, words).then_some(Err(CUT_SHORT));
        };
        let [id, direction] = if is_fd { [second, first] } else { [first, second] };
        if !is_direction(direction) {
            return self.is_meant_as_frame(is_fd, words).then_some(Err(NO_DIRECTION));
        }
        let content = if is_fd { self.flexible(rest) } else { self.classic(rest) };
        Some(self.id(id, rest).and_then(|id| Ok(frame(id, content?))))
    }

    /// After their channel, other events have a keyword in place of an ID and a direction.
    fn is_meant_as_frame(&self, is_fd: bool, words: &[&str]) -> bool {
        let start = &words[..words.len().min(2)];
        let id_places = if is_fd { 2 } else { 1 };
        let has_id = start.iter().take(id_places).any(|it| id_in_base(it, self.base()).is_some());
        !start.iter().any(|word| is_any(word, &["TxRq"]))
            && (start.is_empty() || has_id || start.iter().any(|word| is_direction(word)))
    }

    /// A name from a database may stand in the ID's place. Then only `ID = 416`, in decimal at the
    /// line's end, has the number.
    fn id(&self, word: &str, rest: &[&str]) -> Parsed<u32> {
        if let Some(stated) = rest.windows(3).find(|words| words[..2] == ["ID", "="]) {
            return id_in_base(stated[2], 10).ok_or("has no numeric CAN ID");
        }
        let number = id_in_base(word, self.base());
        if word.starts_with(|c: char| c.is_ascii_digit()) {
            return number.ok_or("has no numeric CAN ID");
        }
        // An ID of more than 11 bits ends in `x`, so a word such as `ACC` is a name.
        number.filter(|&id| id <= 0x7ff || word.ends_with(['x', 'X'])).ok_or(SYMBOLIC_NAME)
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
                let data = self.data(&words[2..], len)?;
                match words.get(2 + data.len()) {
                    Some(word) if u8::from_str_radix(word, self.base()).is_ok() => {
                        Err(TOO_MANY_BYTES)
                    }
                    _ => Ok((FrameType::Classic, data)),
                }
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
