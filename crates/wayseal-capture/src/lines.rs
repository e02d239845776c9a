//! The lines of a text.

use std::borrow::Cow;

use crate::source::Source;
use crate::{Error, MAX_RECORD_LEN};

/// Reads lines that end in LF, CRLF or CR, and counts them.
#[derive(Default)]
pub(crate) struct Lines {
    pub(crate) number: u64,
    /// Whether the latest line had an ending. The last line of a file that was cut has none.
    pub(crate) was_ended: bool,
    after_carriage_return: bool,
}

impl Lines {
    /// Trimmed. The LF of a CRLF gives an empty line, which is not counted.
    pub(crate) fn next<'s>(&mut self, source: &'s mut Source) -> Result<Cow<'s, str>, Error> {
        let line = read_line(source)?;
        self.number += u64::from(!(self.after_carriage_return && line == b"\n"));
        self.after_carriage_return = line.ends_with(b"\r");
        self.was_ended = self.after_carriage_return || line.ends_with(b"\n");
        Ok(String::from_utf8_lossy(line.trim_ascii()))
    }
}

/// Up to and including the next CR or LF.
fn read_line<'s>(source: &'s mut Source) -> Result<&'s [u8], Error> {
    let mut searched = 0;
    loop {
        let available = source.peek(searched + 1);
        if let Some(end) = memchr::memchr2(b'\n', b'\r', &available[searched..]) {
            return source.record(searched + end + 1);
        }
        if available.len() == searched || available.len() > MAX_RECORD_LEN {
            let len = available.len();
            source.check_failure()?;
            return source.record(len);
        }
        searched = available.len();
    }
}

/// Without the sequences that colour a terminal's text. Other control characters stay.
pub(crate) fn without_colours(line: &str) -> Cow<'_, str> {
    let Some((start, rest)) = line.split_once("\x1b[") else { return line.into() };
    let pieces = rest.split("\x1b[").flat_map(|piece| {
        match piece.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';').strip_prefix('m') {
            Some(text) => ["", text],
            None => ["\x1b[", piece],
        }
    });
    [start].into_iter().chain(pieces).collect::<String>().into()
}
