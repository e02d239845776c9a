//! What a line of a candump or ASC log is.

use super::frame::{Frame, Parsed, is_unprintable, parse_seconds};
use super::{asc, candump};

pub(super) enum Meaning {
    /// A blank line, or a part of ASC's header.
    Nothing,
    Comment,
    /// Text that is not meant as a frame.
    Remark,
    /// An event of an ASC log that is no frame.
    Event,
    Frame(Parsed<Frame>),
}

pub(super) fn meaning(line: &str, settings: &mut asc::Settings) -> Meaning {
    let is_blank = |c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{1a}');
    let words: Vec<_> = line.split(is_blank).filter(|word| !word.is_empty()).collect();
    let Some((&first, rest)) = words.split_first() else { return Meaning::Nothing };
    if settings.take_header(&words) || (settings.has_header && first.starts_with("//")) {
        return Meaning::Nothing;
    }
    if first.starts_with('#') || first.starts_with("//") {
        return Meaning::Comment;
    }
    let frame = match parse_seconds(first).map(|time| settings.event(time, rest)) {
        Some(Some(frame)) => frame,
        Some(None) if settings.has_header && !asc::is_extra_long(rest) => return Meaning::Event,
        Some(None) => return Meaning::Remark,
        None if settings.has_header && asc::is_directed(rest) => {
            Err("has a time that is no number")
        }
        None => match candump::parse(&words) {
            Err(_) if candump::is_cropped(&words) || !candump::is_meant_as_frame(&words) => {
                return Meaning::Remark;
            }
            frame => frame,
        },
    };
    Meaning::Frame(frame.and_then(Frame::checked))
}

/// A line that can go to a terminal.
pub(super) fn printable(line: &str) -> String {
    let line = line.trim_start_matches('\u{feff}').replace('\t', " ");
    line.replace(is_unprintable, "\u{fffd}")
}
