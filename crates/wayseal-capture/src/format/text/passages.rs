//! Gathers the lines of wrapped text and of logs into the bytes that they stand for.

use std::collections::VecDeque;
use std::net::IpAddr;

use wayseal::Time;

use super::dump::{self, Dump, Row};
use super::encoding::Encoding;
use super::json::{self, Object};
use super::log_line::{self, Decoded};
use crate::format::record::PipelineRecord;

/// Bytes that hold a message or several, or what is wrong with their text.
pub(super) struct Passage {
    /// Where it starts.
    pub(super) line: u64,
    pub(super) time: Option<Time>,
    pub(super) unit: Option<IpAddr>,
    /// A word of a log may have picked up other numbers, so its first bytes prove nothing.
    pub(super) is_word: bool,
    pub(super) content: Decoded,
}

impl Passage {
    pub(super) fn starting(line: u64, time: Option<Time>) -> Self {
        Self { line, time, unit: None, is_word: false, content: Ok(Vec::new()) }
    }
}

#[derive(Default)]
pub(super) struct Passages {
    pub(super) ready: VecDeque<Passage>,
    /// The one that the next line may continue.
    open: Option<Passage>,
    dump: Option<Dump>,
    object: Object,
    /// What the line before says about a dump that follows it.
    heading_time: Option<Time>,
    is_derived: bool,
}

impl Passages {
    /// The number of bytes gathered for the open passage.
    pub(super) fn open_len(&self) -> usize {
        let wrapped = self.open.as_ref().and_then(|open| open.content.as_ref().ok());
        self.dump.as_ref().map(|dump| &dump.bytes).or(wrapped).map_or(0, Vec::len)
    }

    pub(super) fn take_wrapped(
        &mut self,
        line: &str,
        number: u64,
        encoding: Encoding,
        width: usize,
    ) {
        let mut bytes = Vec::new();
        let decoded = encoding.decode(line, &mut bytes);
        if decoded.is_ok() && bytes.is_empty() {
            return self.close();
        }
        let passage = self.open.get_or_insert_with(|| Passage::starting(number, None));
        match (decoded, &mut passage.content) {
            (Ok(()), Ok(gathered)) => gathered.extend(bytes),
            (Err(fault), Ok(_)) => {
                passage.line = number;
                passage.content = Err(fault);
            }
            (_, Err(_)) => {}
        }
        if line.len() != width {
            self.close();
        }
    }

    pub(super) fn take_logged(&mut self, line: &str, number: u64, encoding: Encoding) {
        if self.object.gives_way_to(line) {
            self.end_object(encoding);
        } else if self.object.lines.is_empty() {
            return self.take_line(line, number, encoding);
        }
        if !self.object.push(number, line) {
            self.end_object(encoding);
        }
    }

    /// The lines of an object that is no record are those of a log.
    pub(super) fn end_object(&mut self, encoding: Encoding) {
        let object = std::mem::take(&mut self.object);
        match object.records().zip(object.lines.first()) {
            Some((records, (number, _))) => self.take_records(records, *number),
            None => object.lines.iter().for_each(|it| self.take_line(&it.1, it.0, encoding)),
        }
    }

    fn take_records(&mut self, records: Vec<PipelineRecord>, number: u64) {
        self.close();
        self.heading_time = None;
        self.ready.extend(records.into_iter().map(|PipelineRecord { time, unit, message }| {
            Passage {
                unit,
                content: message.map_err(Into::into),
                ..Passage::starting(number, time)
            }
        }));
    }

    fn take_line(&mut self, line: &str, number: u64, encoding: Encoding) {
        match (Row::parse(line), &mut self.dump) {
            (Some(row), Some(dump)) if !row.is_first() => dump.push(&row),
            (Some(row), _) if row.is_first() || row.is_full() => {
                self.close();
                let passage = Passage::starting(number, self.heading_time.take());
                self.open = Some(passage).filter(|_| !std::mem::take(&mut self.is_derived));
                self.dump.insert(Dump::default()).push(&row);
            }
            (None, Some(dump)) if line == "*" => dump.is_repeating = true,
            _ => {
                self.close();
                self.is_derived = dump::is_title_of_derived_data(line);
                if log_line::is_comment(line) {
                    return;
                }
                if let Some(records) = json::records(line) {
                    return self.take_records(records, number);
                }
                let time = log_line::time(line);
                let messages = log_line::messages(line, Some(encoding));
                self.heading_time = time.filter(|_| messages.is_empty());
                let passage = |(_, content)| Passage {
                    is_word: true,
                    content,
                    ..Passage::starting(number, time)
                };
                self.ready.extend(messages.into_iter().map(passage));
            }
        }
    }

    pub(super) fn close(&mut self) {
        let dump = self.dump.take();
        let Some(mut passage) = self.open.take() else { return };
        match dump {
            Some(Dump { has_gap: true, .. }) => {
                passage.content = Err("starts a dump whose offsets do not match its bytes".into());
            }
            Some(dump) => passage.content = Ok(dump.bytes),
            None => {}
        }
        self.ready.push_back(passage);
    }
}
