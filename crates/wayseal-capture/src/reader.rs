//! Recognises an input by its content, and reads its frames.

use std::fmt;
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
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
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

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Pcap => "pcap",
            Self::Pcapng => "pcapng",
            Self::Hex => "hex",
            Self::Binary => "binary",
            Self::ObuLog => "obu_log",
        })
    }
}

enum Format {
    Pcap(Pcap),
    Pcapng(Pcapng),
    Hex(HexText),
    Binary(Binary),
    ObuLog(ObuLog),
}

/// Streams the frames of any supported input, gzipped or not.
pub struct Reader<'r> {
    source: Source<'r>,
    format: Format,
    items: u64,
}

impl<'r> Reader<'r> {
    /// Reads enough of `input` to tell what it is. It needs no buffering of its own.
    pub fn new(input: impl Read + Send + 'r) -> Result<Self, Error> {
        let mut source = Source::unpacked(Box::new(input));
        let format = if source.is_finished()? {
            Format::Binary(Binary)
        } else if source.peek(4).starts_with(&pcapng::MAGIC) && Pcapng::is_section(source.peek(12))
        {
            Format::Pcapng(Pcapng::default())
        } else if let Some(pcap) = Pcap::open(&mut source)? {
            Format::Pcap(pcap)
        } else if hex_text::begins_plainly(&mut source) {
            Format::Hex(HexText::default())
        } else if hex_text::is_text(source.sniff()) {
            source = Source::new(Box::new(DecodeReaderBytes::new(source)));
            Format::Hex(HexText::open(source.sniff())?)
        } else {
            Self::recognise_binary(source.sniff())
                .map_err(|error| source.check_failure().err().unwrap_or(error))?
        };
        Ok(Self { source, format, items: 0 })
    }

    /// A log has no magic number and may begin as an SPDU does, so the stronger evidence goes first.
    fn recognise_binary(start: &[u8]) -> Result<Format, Error> {
        if binary::begins_with_proof(start) {
            Ok(Format::Binary(Binary))
        } else if let Some(log) = ObuLog::recognise(start) {
            Ok(Format::ObuLog(log))
        } else if binary::may_begin(start) {
            Ok(Format::Binary(Binary))
        } else {
            let what = infer::get(start)
                .map_or("an unknown kind of".into(), |kind| format!("a .{}", kind.extension()));
            Err(Error::WrongKind(format!(
                "{what} file, not a capture, an on-board-unit log, hex text or an SPDU"
            )))
        }
    }

    /// What the input turned out to be.
    pub fn kind(&self) -> Kind {
        match self.format {
            Format::Pcap(_) => Kind::Pcap,
            Format::Pcapng(_) => Kind::Pcapng,
            Format::Hex(_) => Kind::Hex,
            Format::Binary(_) => Kind::Binary,
            Format::ObuLog(_) => Kind::ObuLog,
        }
    }

    /// The next frame, or `None` at the end. A bad frame is no error; after an error, stop.
    pub fn next_frame(&mut self) -> Result<Option<Frame<'_>>, Error> {
        let source = &mut self.source;
        if source.is_finished()? {
            return Ok(None);
        }
        let frame = match &mut self.format {
            Format::Pcap(pcap) => Some(pcap.next(source)?),
            Format::Pcapng(pcapng) => pcapng.next(source)?,
            Format::Hex(text) => text.next(source)?,
            Format::Binary(binary) => Some(binary.next(source)?),
            Format::ObuLog(log) => Some(log.next(source)?),
        };
        self.items += 1;
        Ok(frame.map(|frame| Frame { item: self.items, ..frame }))
    }
}
