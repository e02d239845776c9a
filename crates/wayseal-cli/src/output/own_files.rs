//! Keys, stores and logs as JSON values, for `inspect`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use serde_json::{Map, Value, json};
use wayseal_capture::MAX_RECORD_LEN;
use wayseal_capture::can::{LogReader, format_id};
use wayseal_pairing::file::{self, Fact};

use wayseal_verify::text::utc;

/// `None` for any other file. `start` is its first 16 MiB, and logs are counted up to there.
pub(crate) fn describe(path: &Path, start: &[u8]) -> Result<Option<Map<String, Value>>> {
    let formats = wayseal_pki::FORMATS.iter().chain(wayseal_schemes::FORMATS);
    if let Some(store) = wayseal_store::summarise(path, formats)? {
        let heading = [("kind", store.kind.into()), ("format_version", store.version.into())];
        let counts = store.counts.into_iter().map(|(table, count)| (table, count.into()));
        return Ok(Some(
            heading.into_iter().chain(counts).map(|(it, value)| (it.into(), value)).collect(),
        ));
    }
    if let Some(facts) = file::describe(start)? {
        let value = |fact| match fact {
            Fact::Text(text) => Value::from(text),
            Fact::Number(number) => number.into(),
            Fact::Time(time) => utc(time).into(),
            Fact::Bytes(bytes) => hex::encode(bytes).into(),
        };
        return Ok(Some(
            facts.into_iter().map(|(name, fact)| (name.into(), value(fact))).collect(),
        ));
    }
    let mut fields = truth(start).or_else(|| can_log(start)).and_then(|it| it.as_object().cloned());
    if let Some(fields) = fields.as_mut().filter(|_| start.len() > MAX_RECORD_LEN) {
        fields.insert("counted".into(), "the first 16 MiB".into());
    }
    Ok(fields)
}

fn truth(bytes: &[u8]) -> Option<Value> {
    let mut verdicts = BTreeMap::<String, u64>::new();
    let rows =
        serde_json::Deserializer::from_slice(bytes).into_iter::<Map<_, _>>().map_while(Result::ok);
    for verdict in rows.map_while(|row| Some(row.get("verdict")?.as_str()?.to_owned())) {
        *verdicts.entry(verdict).or_default() += 1;
    }
    (!verdicts.is_empty()).then(|| json!({ "kind": "verdict_rows", "verdicts": verdicts }))
}

fn can_log(bytes: &[u8]) -> Option<Value> {
    let mut reader = LogReader::new(bytes);
    let mut entries = Vec::new();
    let mut frames = 0;
    let mut streams = BTreeSet::new();
    while reader.read(&mut entries, 1024).is_ok() && !entries.is_empty() {
        for frame in entries.drain(..).filter_map(|entry| entry.frame.ok()) {
            frames += 1;
            streams.insert(format!("{} {}", frame.bus, format_id(frame.id)));
        }
    }
    // A capture with other traffic may hold V2X messages too, so its frames are shown one by one.
    let is_mixed = reader.is_capture() && reader.left_out() > 0;
    (frames > 0 && !is_mixed)
        .then(|| json!({ "kind": "can_log", "frames": frames, "ids": streams }))
}
