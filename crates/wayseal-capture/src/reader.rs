//! Recognises an input by its content, and reads its frames.

use std::io::Read;

use encoding_rs_io::DecodeReaderBytes;
use wayseal::Verdict;

use crate::format::binary::{self, Binary};
use crate::format::capture::Capture;
use crate::format::obu_log::ObuLog;
use crate::format::text::{self, Text};
use crate::packet::Record;
use crate::source::Source;
use crate::{Error, Frame, link};

/// A kind of input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum InputFormat {
    /// A pcap capture.
    Pcap,
    /// A pcapng capture.
    Pcapng,
    /// Text that holds hex or base64: plain lines, dumps or a log.
    Hex,
    /// SPDUs or certificates, back to back.
    Binary,
    /// A US DOT on-board-unit log.
    ObuLog,
}

enum Parser {
    Capture(Capture),
    Text(Box<Text>),
    Binary(Binary),
    ObuLog(ObuLog),
}

/// Streams the frames of any supported input, gzipped or not.
pub struct Reader<'r> {
    source: Source<'r>,
    parser: Parser,
    items: u64,
    name: String,
}

impl<'r> Reader<'r> {
    /// Reads enough of `input` to tell what it is. It needs no buffering of its own.
    pub fn new(input: impl Read + Send + 'r) -> Result<Self, Error> {
        let mut source = Source::unpacked(Box::new(input));
        let parser = if source.is_finished()? {
            Parser::Binary(Binary)
        } else if let Some(capture) = Capture::open(&mut source)? {
            Parser::Capture(capture)
        } else if text::is_text(&mut source) {
            source = Source::new(Box::new(DecodeReaderBytes::new(source)));
            Parser::Text(Box::new(Text::open(&mut source)?))
        } else {
            Self::recognise_binary(source.sniff())
                .map_err(|error| source.check_failure().err().unwrap_or(error))?
        };
        Ok(Self { source, parser, items: 0, name: String::new() })
    }

    /// Gives the input a name, such as its path, for the records that are made from it.
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// The name from [`Self::named`]. It is empty at first.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// A log has no magic number and may begin as an SPDU does, so the stronger evidence goes first.
    fn recognise_binary(start: &[u8]) -> Result<Parser, Error> {
        if binary::begins_with_proof(start) {
            Ok(Parser::Binary(Binary))
        } else if let Some(log) = ObuLog::recognise(start) {
            Ok(Parser::ObuLog(log))
        } else if binary::may_begin(start) {
            Ok(Parser::Binary(Binary))
        } else if infer::get(start).is_none()
            && let Some(log) = ObuLog::recognise_after_damage(start)
        {
            Ok(Parser::ObuLog(log))
        } else {
            let what = infer::get(start)
                .map_or("an unknown kind of".into(), |kind| format!("a .{}", kind.extension()));
            Err(Error::WrongKind(format!(
                "{what} file, not a capture, an on-board-unit log, hex text or an SPDU"
            )))
        }
    }

    /// What the input turned out to be.
    pub fn kind(&self) -> InputFormat {
        match self.parser {
            Parser::Capture(Capture::Pcap(_)) => InputFormat::Pcap,
            Parser::Capture(Capture::Pcapng(_)) => InputFormat::Pcapng,
            Parser::Text(_) => InputFormat::Hex,
            Parser::Binary(_) => InputFormat::Binary,
            Parser::ObuLog(_) => InputFormat::ObuLog,
        }
    }

    /// The next frame, or `None` at the end. A bad frame is no error; after an error, stop.
    pub fn next_frame(&mut self) -> Result<Option<Frame<'_>>, Error> {
        let source = &mut self.source;
        let frame = match &mut self.parser {
            Parser::Capture(capture) => capture.next(source)?.map(|record| match record {
                Record::Packet(packet) => link::frame(&packet),
                Record::Unreadable(fault) => Frame::skipped(Verdict::Malformed, fault),
                Record::Other(_) => {
                    Frame::skipped(Verdict::NotV2x, "a pcapng record that is not a packet")
                }
            }),
            Parser::Text(text) => text.next(source)?,
            _ if source.is_finished()? => None,
            Parser::Binary(binary) => Some(binary.next(source)?),
            Parser::ObuLog(log) => Some(log.next(source)?),
        };
        self.items += 1;
        Ok(frame.map(|frame| Frame { item: self.items, ..frame }))
    }

    /// For reading a capture's records as they are, in place of its frames.
    pub(crate) fn capture(&mut self) -> Option<(&mut Capture, &mut Source<'r>)> {
        let Parser::Capture(capture) = &mut self.parser else { return None };
        Some((capture, &mut self.source))
    }
}
