//! Hex text with one item a line, as people paste it.

use wayseal::Verdict;

use crate::source::{Lines, Source};
use crate::{Error, Frame, link};

const BYTE_ORDER_MARKS: [&[u8]; 3] = [&[0xef, 0xbb, 0xbf], &[0xff, 0xfe], &[0xfe, 0xff]];
/// Between bytes, and around a line that was copied from source code or saved by a spreadsheet.
const SEPARATORS: [char; 12] =
    [':', ',', ';', '-', '"', '\'', '[', ']', '{', '}', '\u{feff}', '\u{1a}'];
/// The shortest line that shows a file to be hex: fewer digits may be a word or a number.
const MIN_PROOF_LEN: usize = 3;

pub(crate) fn is_text(start: &[u8]) -> bool {
    BYTE_ORDER_MARKS.iter().any(|mark| start.starts_with(mark))
        || start
            .iter()
            .take(256)
            .all(|&byte| !byte.is_ascii_control() || byte.is_ascii_whitespace() || byte == 0x1a)
}

/// Whether the first line is nothing but digits. A live pipe need then not be waited on for more.
pub(crate) fn begins_plainly(source: &mut Source) -> bool {
    const MAX_DIGITS: usize = 8192;
    let mut next = |index: usize| source.peek(index + 1).get(index).copied();
    let digits = (0..MAX_DIGITS)
        .take_while(|&index| next(index).is_some_and(|it| it.is_ascii_hexdigit()))
        .count();
    digits >= 2 * MIN_PROOF_LEN && matches!(next(digits), Some(b'\n' | b'\r'))
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    let content = line.split('#').next().and_then(|line| line.split("//").next()).unwrap_or(line);
    content
        .split(|c: char| c.is_whitespace() || SEPARATORS.contains(&c))
        .filter(|word| !word.is_empty())
}

/// Fails with what is wrong with the line.
fn decode(line: &str, bytes: &mut Vec<u8>) -> Result<(), String> {
    bytes.clear();
    // Nearly every line is plain digits.
    bytes.resize(line.len() / 2, 0);
    if hex::decode_to_slice(line, bytes).is_ok() {
        return Ok(());
    }
    bytes.clear();
    for word in words(line).flat_map(|word| word.split("\\x")) {
        let prefixed = word.strip_prefix("0x").or(word.strip_prefix("0X"));
        let digits = prefixed.unwrap_or(word);
        if let Some(other) = digits.chars().find(|c| !c.is_ascii_hexdigit()) {
            return Err(format!("has {other:?}, which is not a hex digit"));
        }
        match prefixed.filter(|digit| digit.len() == 1) {
            Some(digit) => bytes.extend(u8::from_str_radix(digit, 16)),
            None => bytes.extend(hex::decode(digits).or(Err("has an odd number of hex digits"))?),
        }
    }
    Ok(())
}

/// The first line of a dump by Wireshark, `xxd`, `hexdump` or `tcpdump` starts with offset zero.
fn is_dump(line: &str) -> bool {
    let mut words = words(line).map(|word| word.trim_start_matches("0x"));
    words
        .next()
        .is_some_and(|offset| offset.len() >= 4 && offset.bytes().all(|digit| digit == b'0'))
        && words.next().is_some()
}

#[derive(Default)]
pub(crate) struct HexText {
    lines: Lines,
    bytes: Vec<u8>,
}

impl HexText {
    pub(crate) fn open(start: &[u8]) -> Result<Self, Error> {
        let start = String::from_utf8_lossy(start);
        let mut lines =
            start.split(['\n', '\r']).filter(|line| words(line).next().is_some()).peekable();
        let Some(&first) = lines.peek() else { return Ok(Self::default()) };
        let is_hex = |line: &str| {
            let digits =
                || words(line).flat_map(str::chars).filter(|c| !matches!(c, 'x' | 'X' | '\\'));
            digits().all(|c| c.is_ascii_hexdigit()) && digits().count() >= 2 * MIN_PROOF_LEN
        };
        Err(Error::WrongKind(if is_dump(first) {
            "a hex dump with offsets; put each message on one line, as Wireshark's \"Copy as Hex Stream\" does".into()
        } else if first.starts_with("-----BEGIN") {
            "a PEM file, as used for X.509; IEEE 1609.2 data is OER, in binary or hex".into()
        } else if lines.any(is_hex) {
            return Ok(Self::default());
        } else {
            let fault = decode(first, &mut Vec::new()).err().unwrap_or("is too short".into());
            format!("text, but not hex: its first line {fault}")
        }))
    }

    pub(crate) fn next<'s>(&'s mut self, source: &mut Source) -> Result<Option<Frame<'s>>, Error> {
        while !source.is_finished()? {
            let line = self.lines.next(source)?;
            let body = match decode(&line, &mut self.bytes) {
                Ok(()) if self.bytes.is_empty() => continue,
                Ok(()) => link::pasted(&self.bytes)
                    .ok_or("starts with no SPDU, WSMP or GeoNetworking header".into()),
                Err(fault) => Err(fault),
            };
            let malformed = |fault: String| {
                Frame::skipped(Verdict::Malformed, format!("line {} {fault}", self.lines.number))
            };
            return Ok(Some(body.unwrap_or_else(malformed)));
        }
        Ok(None)
    }
}
