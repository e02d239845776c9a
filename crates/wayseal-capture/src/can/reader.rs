//! Streams the frames of a log or a capture.

use std::collections::VecDeque;
use std::io::{self, Read};

use encoding_rs_io::DecodeReaderBytes;

use super::frame::Frame;
use super::text::{self, Meaning};
use super::{asc, foreign, socketcan};
use crate::Error;
use crate::format::capture::Capture;
use crate::lines::{Lines, without_colours};
use crate::packet::Record;
use crate::source::Source;

/// A text with no frame in this many bytes is no log.
const MAX_PREAMBLE_LEN: u64 = 256 << 10;

/// A line or a packet that should hold a frame.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Entry {
    /// From 1. Headers, remarks and other events have no number. In a capture it is Wireshark's.
    pub item: u64,
    /// The frame, or what is wrong with the line.
    pub frame: Result<Frame, String>,
    /// The text of a last line that was cut before its frame was whole.
    pub cut_line: Option<String>,
}

/// A line that a copy of a log should have too.
#[derive(Clone, Debug)]
pub enum Line {
    /// One that should hold a frame.
    Entry(Entry),
    /// A comment, a banner, the details of an error, or a CAN XL frame that is not all there.
    /// Characters that are not printable are replaced.
    Remark(String),
}

enum Format {
    Unknown,
    Text,
    Capture(Capture),
}

/// Streams a candump log, an ASC log or a capture, gzipped or not.
pub struct LogReader<'r> {
    source: Source<'r>,
    format: Format,
    lines: Lines,
    settings: asc::Settings,
    items: u64,
    left_out: u64,
    /// Lines wait here until a frame has shown the input to be a log.
    waiting: VecDeque<Line>,
    is_log: bool,
    /// Why it is no log, unless a frame comes.
    doubt: Option<String>,
}

impl<'r> LogReader<'r> {
    /// `input` needs no buffering of its own.
    pub fn new(input: impl Read + Send + 'r) -> Self {
        Self {
            source: Source::unpacked(Box::new(input)),
            format: Format::Unknown,
            lines: Lines::default(),
            settings: asc::Settings::default(),
            items: 0,
            left_out: 0,
            waiting: VecDeque::new(),
            is_log: false,
            doubt: None,
        }
    }

    /// Adds up to `limit` entries to `entries`, and none at the end. It returns early rather than
    /// wait for a pipe. After an error, the entries before it are there.
    pub fn read(&mut self, entries: &mut Vec<Entry>, limit: usize) -> Result<(), Error> {
        self.read_as(
            entries,
            limit,
            |line| if let Line::Entry(entry) = line { Some(entry) } else { None },
        )
    }

    /// As [`Self::read`], with the remarks between the entries.
    pub fn read_lines(&mut self, lines: &mut Vec<Line>, limit: usize) -> Result<(), Error> {
        self.read_as(lines, limit, Some)
    }

    /// How many events of an ASC log, or packets of a capture, were no CAN frames so far.
    pub fn left_out(&self) -> u64 {
        self.left_out
    }

    /// Whether what has been read is a pcap or pcapng file.
    pub fn is_capture(&self) -> bool {
        matches!(self.format, Format::Capture(_))
    }

    fn read_as<T>(
        &mut self,
        out: &mut Vec<T>,
        limit: usize,
        keep: fn(Line) -> Option<T>,
    ) -> Result<(), Error> {
        let start = out.len();
        while out.len() - start < limit {
            if self.is_log
                && let Some(line) = self.waiting.pop_front()
            {
                out.extend(keep(line));
            } else if out.len() > start && self.source.peek(0).is_empty() {
                break;
            } else if !self.advance()? {
                self.end_preamble()?;
                if self.waiting.is_empty() {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Reads a line or a packet. Returns whether there was one.
    fn advance(&mut self) -> Result<bool, Error> {
        match &mut self.format {
            Format::Unknown => self.recognise()?,
            Format::Text if self.source.is_finished()? => return Ok(false),
            Format::Text => self.read_line()?,
            Format::Capture(capture) => {
                let Some(record) = capture.next(&mut self.source)? else { return Ok(false) };
                self.items += 1;
                let item = self.items;
                let frame = match record {
                    Record::Packet(packet) => socketcan::parse(
                        &packet,
                        capture.interface_name(packet.interface_number),
                        capture.order(),
                    )
                    .map(|frame| frame.map_err(|fault| format!("packet {item} {fault}"))),
                    Record::Unreadable(fault) => Some(Err(fault.into())),
                    Record::Other(_) => None,
                };
                self.is_log |= frame.is_some();
                self.left_out += u64::from(frame.is_none());
                self.waiting
                    .extend(frame.map(|frame| Line::Entry(Entry { item, frame, cut_line: None })));
            }
        }
        Ok(true)
    }

    fn recognise(&mut self) -> Result<(), Error> {
        if let Some(capture) = Capture::open(&mut self.source)? {
            self.format = Format::Capture(capture);
            self.doubt = Some("it is a capture without a CAN frame".into());
        } else {
            let bytes = std::mem::replace(&mut self.source, Source::new(Box::new(io::empty())));
            self.source = Source::new(Box::new(DecodeReaderBytes::new(bytes)));
            self.format = Format::Text;
        }
        Ok(())
    }

    fn read_line(&mut self) -> Result<(), Error> {
        if !self.is_log {
            if self.source.offset() > MAX_PREAMBLE_LEN {
                return self.end_preamble();
            }
            // A binary file may have no end of line within the limit on lines.
            let start = String::from_utf8_lossy(self.source.peek_line(0, 256));
            if let Some(format) = foreign::format_of(start.trim_start_matches(['\u{feff}', ' '])) {
                return Err(Error::WrongKind(format!("{format}, not a candump or ASC log")));
            }
        }
        let line = self.lines.next(&mut self.source)?;
        let line = without_colours(&line);
        let number = self.lines.number;
        match text::meaning(&line, &mut self.settings) {
            Meaning::Nothing => self.is_log |= self.settings.has_header,
            Meaning::Event => self.left_out += 1,
            Meaning::Comment => self.waiting.push_back(Line::Remark(text::printable(&line))),
            Meaning::Remark => {
                self.doubt
                    .get_or_insert_with(|| format!("line {number} is no frame, and no other is"));
                self.waiting.push_back(Line::Remark(text::printable(&line)));
            }
            Meaning::Frame(frame) => {
                let frame = frame.map_err(|fault| format!("line {number} {fault}"));
                self.is_log |= frame.is_ok();
                self.doubt = self.doubt.take().or_else(|| frame.as_ref().err().cloned());
                self.items += 1;
                let is_cut =
                    frame.as_ref().is_err_and(|fault| !fault.ends_with(asc::SYMBOLIC_NAME))
                        && !self.lines.was_ended;
                let cut_line = is_cut.then(|| text::printable(&line));
                self.waiting.push_back(Line::Entry(Entry { item: self.items, frame, cut_line }));
            }
        }
        Ok(())
    }

    /// Without a frame, only an input with nothing else in it is an empty log.
    fn end_preamble(&mut self) -> Result<(), Error> {
        if let Some(doubt) = self.doubt.as_ref().filter(|_| !self.is_log) {
            return Err(Error::WrongKind(format!("not a candump or ASC log: {doubt}")));
        }
        self.is_log = true;
        Ok(())
    }
}
