//! How a text holds its messages. Its first whole message tells, so a pipe is not waited on for more.

use super::dump::Row;
use super::encoding::{Encoding, words};
use super::log_line;
use crate::lines::without_colours;
use crate::link::content::{is_certificate, message_end};
use crate::link::unframed;
use crate::source::Source;
use crate::{Body, Error, Frame};

/// How far to look for the first message.
const MAX_SEARCH_LEN: usize = 4 << 20;
/// The same, once a line has looked like hex.
const MAX_HEX_SEARCH_LEN: usize = 64 << 10;
/// The shortest line that shows a file to be hex: fewer digits may be a word or a number.
pub(super) const MIN_PROOF_DIGITS: usize = 6;
/// A word of this many digits is a field of its own, and not one of a line's groups of bytes.
const FIELD_DIGITS: usize = 32;

#[derive(Clone, Copy)]
pub(super) enum Form {
    /// Every line is a message.
    Plain(Encoding),
    /// A message goes on while its lines have this many characters.
    Wrapped(Encoding, usize),
    /// Messages and dumps lie among other text.
    Log(Encoding),
}

impl Form {
    /// Consumes nothing.
    pub(super) fn of(source: &mut Source) -> Result<Self, Error> {
        let mut survey = Survey::default();
        let mut start = 0;
        loop {
            let limit = if survey.has_hex { MAX_HEX_SEARCH_LEN } else { MAX_SEARCH_LEN };
            let line = source.peek_line(start, limit);
            if line.is_empty() {
                return survey.conclude();
            }
            start += line.len();
            let text = String::from_utf8_lossy(line.trim_ascii());
            let text = without_colours(text.trim_start_matches('\u{feff}'));
            if !text.is_empty()
                && let Some(form) = survey.take(&text)
            {
                return Ok(form);
            }
        }
    }
}

fn is_whole(frame: &Option<Frame>, bytes: &[u8]) -> bool {
    frame.as_ref().is_some_and(|frame| message_end(frame, bytes).is_some())
}

/// Lines of one width, which may be a wrapped message.
#[derive(Default)]
struct Run {
    width: usize,
    first_line_len: usize,
    bytes: Vec<u8>,
}

impl Run {
    /// Returns the width, once the run has ended and holds a message.
    fn take(&mut self, width: usize, bytes: &[u8]) -> Option<usize> {
        if self.bytes.is_empty() || bytes.is_empty() || width > self.width {
            let ended = self.end();
            *self = Self { width, first_line_len: bytes.len(), bytes: bytes.to_vec() };
            return ended;
        }
        self.bytes.extend(bytes);
        if width < self.width { self.end() } else { None }
    }

    fn end(&mut self) -> Option<usize> {
        let bytes = std::mem::take(&mut self.bytes);
        let end = message_end(&unframed::evident(&bytes)?, &bytes)?;
        (end > self.first_line_len).then_some(self.width)
    }
}

const ENCODINGS: [Encoding; 2] = [Encoding::Hex, Encoding::Base64];

/// What the lines before the first whole message have shown.
#[derive(Default)]
struct Survey {
    first_fault: Option<String>,
    has_hex: bool,
    has_times: bool,
    damaged_message: Option<Encoding>,
    /// For each of the [`ENCODINGS`].
    runs: [Run; 2],
}

impl Survey {
    fn take(&mut self, line: &str) -> Option<Form> {
        let has_words = words(line).next().is_some();
        if self.first_fault.is_none() && has_words {
            let fault = Encoding::Hex.decode(line, &mut Vec::new()).err();
            self.first_fault = Some(if line.starts_with("-----BEGIN") {
                "a PEM file, as used for X.509; IEEE 1609.2 data is OER, in binary or hex".into()
            } else {
                let fault = fault.unwrap_or("is too short".into());
                format!("text, but not hex, and no line holds a message: its first line {fault}")
            });
        }
        if Row::parse(line).is_some_and(|row| row.is_first()) {
            return Some(Form::Log(Encoding::Hex));
        }
        let has_fields =
            words(line).nth(1).is_some() && words(line).any(|word| word.len() >= FIELD_DIGITS);
        let mut bytes = Vec::new();
        for (encoding, run) in ENCODINGS.into_iter().zip(&mut self.runs) {
            if encoding.decode(line, &mut bytes).is_err() {
                bytes.clear();
            }
            let frame = match encoding {
                Encoding::Hex if has_fields => unframed::by_known_layers(&bytes),
                Encoding::Hex if run.bytes.is_empty() && is_ring(&bytes) => {
                    unframed::pasted(&bytes)
                }
                _ => unframed::evident(&bytes),
            };
            if is_whole(&frame, &bytes) {
                let is_log = self.has_times && !is_certificate(&bytes);
                return Some(if is_log { Form::Log(encoding) } else { Form::Plain(encoding) });
            }
            if let Some(width) = run.take(line.len(), &bytes) {
                return Some(Form::Wrapped(encoding, width));
            }
        }
        if log_line::is_comment(line) {
            return None;
        }
        self.has_times |= log_line::time(line.split('#').next()?).is_some();
        for (encoding, decoded) in log_line::messages(line.split(" # ").next()?, None) {
            let bytes = decoded.unwrap_or_default();
            // In a file of certificates, every line must be one.
            if is_certificate(&bytes) {
                continue;
            }
            if is_whole(&unframed::evident(&bytes), &bytes) {
                return Some(Form::Log(encoding));
            }
            self.damaged_message = Some(encoding);
        }
        let digits = || words(line).flat_map(str::chars).filter(|c| !matches!(c, 'x' | 'X' | '\\'));
        self.has_hex |=
            digits().all(|c| c.is_ascii_hexdigit()) && digits().count() >= MIN_PROOF_DIGITS;
        None
    }

    fn conclude(mut self) -> Result<Form, Error> {
        for (encoding, run) in ENCODINGS.into_iter().zip(&mut self.runs) {
            if let Some(width) = run.end() {
                return Ok(Form::Wrapped(encoding, width));
            }
        }
        match (self.damaged_message, self.first_fault) {
            _ if self.has_hex => Ok(Form::Plain(Encoding::Hex)),
            (Some(encoding), _) => Ok(Form::Log(encoding)),
            (None, Some(what)) => Err(Error::WrongKind(what)),
            (None, None) => Ok(Form::Plain(Encoding::Hex)),
        }
    }
}

fn is_ring(bytes: &[u8]) -> bool {
    unframed::pasted(bytes).is_some_and(|frame| matches!(frame.body, Body::Ring(_)))
}
