//! Finds the pipeline's records in JSON text: on one line, in an array, or indented over many lines.

use serde::de::IgnoredAny;

use crate::format::record::{PIPELINE_MARK, PipelineRecord};

/// No record of the pipeline is longer.
const MAX_OBJECT_LEN: usize = 256 << 10;
const SEPARATORS: [char; 5] = ['[', ']', ',', ' ', '\t'];

/// `None` unless `text` is meant to be nothing but records. It ends with any that is damaged.
pub(super) fn records(mut text: &str) -> Option<Vec<PipelineRecord>> {
    if !text.contains(PIPELINE_MARK) {
        return None;
    }
    let mut all = Vec::new();
    loop {
        text = text.trim_start_matches(SEPARATORS);
        if !text.starts_with('{') {
            return text.is_empty().then_some(all);
        }
        let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
        if values.next()?.is_err() {
            let message = Err("has a record of the pipeline that is not JSON");
            all.push(PipelineRecord { time: None, unit: None, message });
            return Some(all);
        }
        let (record, rest) = text.split_at(values.byte_offset());
        all.push(PipelineRecord::parse(record.as_bytes()).ok()?);
        text = rest;
    }
}

/// The numbered lines of an indented object, so far.
#[derive(Default)]
pub(super) struct Object {
    pub(super) lines: Vec<(u64, String)>,
    depth: usize,
    len: usize,
    is_record: bool,
}

impl Object {
    /// Until it shows itself to be a record, it may be only a wrapper around the next.
    pub(super) fn gives_way_to(&self, line: &str) -> bool {
        line == "{" && !self.is_record
    }

    /// Returns whether more lines belong to it.
    pub(super) fn push(&mut self, number: u64, line: &str) -> bool {
        self.depth += usize::from(line.ends_with('{'));
        self.depth = self.depth.saturating_sub(line.starts_with('}').into());
        self.len += line.len() + 1;
        self.is_record |= line.contains(PIPELINE_MARK);
        self.lines.push((number, line.into()));
        self.depth > 0 && self.len <= MAX_OBJECT_LEN
    }

    pub(super) fn records(&self) -> Option<Vec<PipelineRecord>> {
        records(&String::from_iter(self.lines.iter().map(|(_, line)| &line[..])))
    }
}
