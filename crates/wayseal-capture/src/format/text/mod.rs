//! Text: hex or base64, on lines of its own, wrapped, dumped, or among the words of a log.

mod dump;
mod encoding;
mod form;
mod json;
mod log_line;
mod passages;

use wayseal::Verdict;

use crate::lines::{Lines, without_colours};
use crate::link::content::{is_certificate, is_spdu, message_end};
use crate::link::search;
use crate::link::unframed::{self, NO_MESSAGE};
use crate::source::Source;
use crate::{Body, Error, Frame, MAX_RECORD_LEN};
use encoding::Encoding;
use form::{Form, MIN_PROOF_DIGITS};
use passages::{Passage, Passages};

const BYTE_ORDER_MARKS: [&[u8]; 3] = [&[0xef, 0xbb, 0xbf], &[0xff, 0xfe], &[0xfe, 0xff]];
/// More bytes than this after a message are another item, and no padding or checksum.
const MAX_PADDING_LEN: usize = 32;

pub(crate) fn is_text(source: &mut Source) -> bool {
    const SAMPLE_LEN: usize = 256;
    // After a line of nothing but digits, a live pipe need not be waited on for more.
    let mut next = |index: usize| source.peek(index + 1).get(index).copied();
    let digits = (0..SAMPLE_LEN)
        .take_while(|&index| next(index).is_some_and(|it| it.is_ascii_hexdigit()))
        .count();
    if digits >= MIN_PROOF_DIGITS && matches!(next(digits), Some(b'\n' | b'\r')) {
        return true;
    }
    let start = source.peek(SAMPLE_LEN);
    let is_printed = |&byte: &u8| {
        !byte.is_ascii_control() || byte.is_ascii_whitespace() || matches!(byte, 0x1a | 0x1b)
    };
    BYTE_ORDER_MARKS.iter().any(|mark| start.starts_with(mark))
        || start.iter().take(SAMPLE_LEN).all(is_printed)
}

pub(crate) struct Text {
    form: Form,
    lines: Lines,
    passages: Passages,
    current: Passage,
    /// Where the next item of the current passage starts, if it has one.
    next_item: Option<usize>,
}

fn malformed(line: u64, fault: &str) -> Frame<'static> {
    Frame::skipped(Verdict::Malformed, format!("line {line} {fault}"))
}

fn is_another_item(rest: &[u8]) -> bool {
    rest.len() > MAX_PADDING_LEN
        || is_certificate(rest)
        || (rest.len() > 4 && (is_spdu(rest) || search::holds_signed(rest)))
}

impl Text {
    pub(crate) fn open(source: &mut Source) -> Result<Self, Error> {
        Ok(Self {
            form: Form::of(source)?,
            lines: Lines::default(),
            passages: Passages::default(),
            current: Passage::starting(0, None),
            next_item: None,
        })
    }

    pub(crate) fn next<'s>(&'s mut self, source: &mut Source) -> Result<Option<Frame<'s>>, Error> {
        if self.next_item.is_none() {
            let passage = match self.form {
                Form::Plain(encoding) => self.next_line(source, encoding)?,
                _ => self.next_passage(source)?,
            };
            let Some(passage) = passage else { return Ok(None) };
            self.current = passage;
        }
        let Passage { time, unit, .. } = self.current;
        Ok(Some(Frame { time, ..self.next_in_passage().heard_by(unit) }))
    }

    fn next_line(
        &mut self,
        source: &mut Source,
        encoding: Encoding,
    ) -> Result<Option<Passage>, Error> {
        // The buffer of the line before saves an allocation for each message.
        let mut bytes = self.current.content.as_mut().map(std::mem::take).unwrap_or_default();
        while !source.is_finished()? {
            let decoded = encoding.decode(&self.lines.next(source)?, &mut bytes);
            if decoded.is_err() || !bytes.is_empty() {
                let content = decoded.map(|()| bytes);
                return Ok(Some(Passage { content, ..Passage::starting(self.lines.number, None) }));
            }
        }
        Ok(None)
    }

    fn next_passage(&mut self, source: &mut Source) -> Result<Option<Passage>, Error> {
        let offset = source.offset();
        while self.passages.ready.is_empty() {
            // What was gathered goes out before a failure is reported.
            if source.peek(1).is_empty() {
                if let Form::Log(encoding) = self.form {
                    self.passages.end_object(encoding);
                }
                self.passages.close();
                if self.passages.ready.is_empty() {
                    source.check_failure()?;
                }
                break;
            }
            let previous = self.lines.number;
            let line = self.lines.next(source)?;
            let line = without_colours(line.trim_start_matches('\u{feff}'));
            match self.form {
                // The second half of a CRLF is no blank line.
                _ if self.lines.number == previous => {}
                Form::Wrapped(encoding, width) => {
                    self.passages.take_wrapped(&line, self.lines.number, encoding, width)
                }
                Form::Log(encoding) | Form::Plain(encoding) => {
                    self.passages.take_logged(&line, self.lines.number, encoding)
                }
            }
            if self.passages.open_len() > MAX_RECORD_LEN {
                return Err(Error::TooLong { offset });
            }
        }
        Ok(self.passages.ready.pop_front())
    }

    /// A line may list several messages, and nothing marks the end of one that fills its last line.
    fn next_in_passage(&mut self) -> Frame<'_> {
        let Passage { line, is_word, ref content, .. } = self.current;
        let is_plain = matches!(self.form, Form::Plain(_));
        let start = self.next_item.take().unwrap_or(0);
        let bytes = match content {
            Ok(bytes) => &bytes[start..],
            Err(fault) => return malformed(line, fault),
        };
        let frame = match start {
            0 if is_word => unframed::evident(bytes).or_else(|| unframed::pasted(bytes)),
            0 => unframed::pasted(bytes),
            _ => unframed::following(bytes),
        };
        let Some(mut frame) = frame else { return malformed(line, NO_MESSAGE) };
        if let Some(end) = message_end(&frame, bytes)
            && let (message, rest) = bytes.split_at(end)
            && is_another_item(rest)
            // What follows an unsigned message on a plain line counts only if it shows one.
            && !(is_plain && !frame.unsigned.is_empty() && unframed::following(rest).is_none())
        {
            self.next_item = Some(start + end);
            if let Body::Certificate(certificate) = &mut frame.body {
                *certificate = message;
            }
        }
        frame
    }
}
