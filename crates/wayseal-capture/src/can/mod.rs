//! CAN and CAN FD: candump and Vector ASC logs, and DBC files.

mod asc;
mod candump;
mod database;

use std::io::Read;
use std::time::Duration;

pub use database::{BitRates, Message, read_database};
use encoding_rs_io::DecodeReaderBytes;

use crate::Error;
use crate::lines::Lines;
use crate::source::Source;

/// Set in an ID of 29 bits.
pub const EXTENDED: u32 = 1 << 31;
/// The data lengths of CAN FD beyond 8.
const FD_LENGTHS: [usize; 7] = [12, 16, 20, 24, 32, 48, 64];

/// A frame. It displays as a line of a candump log.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Frame {
    /// Since 1970 in a candump log, and since the start of the measurement in an ASC log.
    pub time: Duration,
    /// The interface. Channel 1 of an ASC log is `can0`, as in can-utils.
    pub bus: String,
    /// With [`EXTENDED`] set if it has 29 bits.
    pub id: u32,
    /// What sort of frame it is.
    pub kind: FrameType,
    /// Its data.
    pub data: Vec<u8>,
}

/// A sort of frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FrameType {
    /// Up to 8 bytes of data.
    Classic,
    /// CAN FD, with SocketCAN's flags: 1 for the bit-rate switch, and 2 for the error state.
    Fd(u8),
    /// A request for this many bytes.
    Remote(u8),
    /// A controller's report of an error.
    Error,
}

type Parsed<T> = Result<T, &'static str>;

impl Frame {
    /// Whether an application sent it with data, as opposed to a request or an error.
    pub fn has_payload(&self) -> bool {
        matches!(self.kind, FrameType::Classic | FrameType::Fd(_))
    }

    fn checked(self) -> Parsed<Self> {
        let len = self.data.len();
        let fits = match self.kind {
            FrameType::Classic | FrameType::Error => len <= 8,
            FrameType::Fd(_) => len <= 8 || FD_LENGTHS.contains(&len),
            FrameType::Remote(_) => len == 0,
        };
        if fits { Ok(self) } else { Err("has a data length that its kind of frame cannot have") }
    }
}

/// An ID as candump writes it: 3 hex digits, or 8 if it is extended.
pub fn format_id(id: u32) -> String {
    if id & EXTENDED == 0 { format!("{id:03X}") } else { format!("{:08X}", id ^ EXTENDED) }
}

/// An ID in hex. It is extended if it has 8 digits, ends in `x`, or needs more than 11 bits.
pub fn parse_id(text: &str) -> Option<u32> {
    let text = text.to_ascii_lowercase();
    let digits = text.strip_prefix("0x").filter(|it| !it.is_empty()).unwrap_or(&text);
    id_in_base(digits, 16).map(|id| if digits.len() == 8 { id | EXTENDED } else { id })
}

fn id_in_base(text: &str, base: u32) -> Option<u32> {
    let digits = text.trim_end_matches(['x', 'X']);
    let id = u32::from_str_radix(digits, base).ok().filter(|&id| id < 1 << 29)?;
    Some(if digits != text || id > 0x7ff { id | EXTENDED } else { id })
}

/// Seconds with a decimal point, or with a comma as some locales write it.
fn parse_seconds(text: &str) -> Option<Duration> {
    let (whole, fraction) = text.split_once(['.', ','])?;
    let nanos = format!("{fraction:0<9}").get(..9)?.parse().ok()?;
    Some(Duration::new(whole.parse().ok()?, nanos))
}

/// A line that should hold a frame.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Entry {
    /// From 1. Headers, comments and other events have no number.
    pub item: u64,
    /// The frame, or what is wrong with the line.
    pub frame: Result<Frame, String>,
}

/// Streams a candump or ASC log, gzipped or not.
pub struct LogReader<'r> {
    source: Source<'r>,
    lines: Lines,
    settings: asc::Settings,
    items: u64,
}

impl<'r> LogReader<'r> {
    /// `input` needs no buffering of its own.
    pub fn new(input: impl Read + Send + 'r) -> Self {
        let source =
            Source::new(Box::new(DecodeReaderBytes::new(Source::unpacked(Box::new(input)))));
        Self { source, lines: Lines::default(), settings: asc::Settings::default(), items: 0 }
    }

    /// Adds up to `limit` entries to `entries`, and none at the end. It returns early rather than
    /// wait for a pipe. After an error, the entries before it are there.
    pub fn read(&mut self, entries: &mut Vec<Entry>, limit: usize) -> Result<(), Error> {
        let start = entries.len();
        while entries.len() < start + limit {
            let would_wait = entries.len() > start && self.source.peek(0).is_empty();
            if would_wait || self.source.is_finished()? {
                break;
            }
            let Some(frame) = parse_line(&self.lines.next(&mut self.source)?, &mut self.settings)
            else {
                continue;
            };
            let frame = frame.map_err(|fault| format!("line {} {fault}", self.lines.number));
            if let (0, Err(fault)) = (self.items, &frame) {
                let is_frame =
                    |line| matches!(parse_line(line, &mut self.settings.clone()), Some(Ok(_)));
                if !String::from_utf8_lossy(self.source.sniff()).split(['\n', '\r']).any(is_frame) {
                    return Err(Error::WrongKind(format!("not a candump or ASC log: {fault}")));
                }
            }
            self.items += 1;
            entries.push(Entry { item: self.items, frame });
        }
        Ok(())
    }
}

/// `None` is a line that is not meant to hold a frame.
fn parse_line(line: &str, settings: &mut asc::Settings) -> Option<Parsed<Frame>> {
    let is_blank = |c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{1a}');
    let words: Vec<_> = line.split(is_blank).filter(|word| !word.is_empty()).collect();
    let (&first, rest) = words.split_first()?;
    if first.starts_with('#') || first.starts_with("//") || settings.take_header(&words) {
        return None;
    }
    let frame = match parse_seconds(first) {
        Some(time) => settings.event(time, rest)?,
        None => candump::parse(&words),
    };
    Some(frame.and_then(Frame::checked))
}
