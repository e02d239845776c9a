//! Recognises an input by its content, and reads its frames.

use std::io::Read;

use encoding_rs_io::DecodeReaderBytes;

use crate::format::binary::{self, Binary};
use crate::format::hex_text::{self, HexText};
use crate::format::obu_log::ObuLog;
use crate::format::pcap::Pcap;
use crate::format::pcapng::{self, Pcapng};
use crate::source::Source;
use crate::{Error, Frame};

/// A kind of input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum InputFormat {
    /// A pcap capture.
    Pcap,
    /// A pcapng capture.
    Pcapng,
    /// Hex text, one item a line.
    Hex,
    /// SPDUs or certificates, back to back.
    Binary,
    /// A US DOT on-board-unit log.
    ObuLog,
}

enum Parser {
    Pcap(Pcap),
    Pcapng(Pcapng),
    Hex(HexText),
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
        } else if source.peek(4).starts_with(&pcapng::MAGIC) && Pcapng::is_section(source.peek(12))
        {
            Parser::Pcapng(Pcapng::default())
        } else if let Some(pcap) = Pcap::open(&mut source)? {
            Parser::Pcap(pcap)
        } else if hex_text::begins_plainly(&mut source) {
            Parser::Hex(HexText::default())
        } else if hex_text::is_text(source.sniff()) {
            source = Source::new(Box::new(DecodeReaderBytes::new(source)));
            Parser::Hex(HexText::open(source.sniff())?)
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
            Parser::Pcap(_) => InputFormat::Pcap,
            Parser::Pcapng(_) => InputFormat::Pcapng,
            Parser::Hex(_) => InputFormat::Hex,
            Parser::Binary(_) => InputFormat::Binary,
            Parser::ObuLog(_) => InputFormat::ObuLog,
        }
    }

    /// The next frame, or `None` at the end. A bad frame is no error; after an error, stop.
    pub fn next_frame(&mut self) -> Result<Option<Frame<'_>>, Error> {
        let source = &mut self.source;
        if source.is_finished()? {
            return Ok(None);
        }
        let frame = match &mut self.parser {
            Parser::Pcap(pcap) => Some(pcap.next(source)?),
            Parser::Pcapng(pcapng) => pcapng.next(source)?,
            Parser::Hex(text) => text.next(source)?,
            Parser::Binary(binary) => Some(binary.next(source)?),
            Parser::ObuLog(log) => Some(log.next(source)?),
        };
        self.items += 1;
        Ok(frame.map(|frame| Frame { item: self.items, ..frame }))
    }
}
