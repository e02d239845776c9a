//! `wayseal can verify`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};
use wayseal_capture::can::{Entry, format_id};
use wayseal_pairing::can::{self, Accepted, FRAME_LEN, Received, Stream, payload_capacity};
use wayseal_pairing::file::Kind;
use wayseal_pairing::{Curve, Encode, Error, Rng, bls, on_curve};
use wayseal_pki::{Side, State};

use crate::can_config::Config;
use crate::output::records::{Format, Records};
use crate::{Status, system_rng};

/// Say for every frame whether it is authentic and new.
#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The public key for every ID that --config does not name.
    #[arg(long, value_name = "FILE", required_unless_present = "config")]
    public: Option<PathBuf>,
    /// A TOML file that gives CAN IDs their keys and payload lengths. Their frames must be signed.
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Keeps the counters between runs.
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
    /// One screen in all, or a row for each frame.
    #[arg(long, value_enum, default_value_t = Format::Summary, ignore_case = true)]
    format: Format,
    /// Show payloads in the table too.
    #[arg(long)]
    payload: bool,
    /// candump or ASC logs, in the order of their times. `-` is standard input.
    #[arg(value_name = "LOG", required = true)]
    logs: Vec<PathBuf>,
}

/// A verdict and its reason.
type Refusal = (&'static str, String);

pub(super) fn run(arguments: &Arguments) -> Result<Status> {
    let config =
        Config::read(arguments.config.as_deref(), arguments.public.as_deref(), Kind::BlsPublicKey)?;
    on_curve!(config.curve, C => verify::<C>(arguments, &config))
}

fn verify<C: Curve>(arguments: &Arguments, config: &Config) -> Result<Status> {
    let keys = config
        .keys
        .iter()
        .map(|(_, file)| file.decode().map(|key: bls::PublicKey<C>| (key, key.to_bytes())));
    let keys = &keys.collect::<Result<Vec<_>>>()?;
    let (state, rng) = (&State::open(arguments.state.as_deref())?, &mut system_rng()?);
    let mut columns =
        vec![("item", 7), ("verdict", 13), ("bus", 6), ("id", 8), ("counter", 10), ("reason", 0)];
    if arguments.payload {
        columns.insert(5, ("payload", 2 * payload_capacity::<C>()));
    }
    let mut records = Records::new(arguments.format, &columns);
    let mut signed = BTreeSet::new();
    let run = move || -> Result<Status> {
        let mut status = Status::Passed;
        for path in &arguments.logs {
            let file = path.to_string_lossy();
            // Counters move only once the rows are out, so a failed write makes no frame a replay.
            let verify_chunk = |entries: &[Entry]| {
                state.atomically(|| {
                    let results = judge(entries, config, keys, state, &mut signed, rng)?;
                    for (entry, result) in entries.iter().zip(results) {
                        records.add(&row(&file, entry, result))?;
                    }
                    Ok(records.flush()?)
                })
            };
            status = status.max(super::for_each_chunk(path, verify_chunk)?);
        }
        Ok(records.conclude(status)?)
    };
    if arguments.format == Format::Summary { state.atomically(run) } else { run() }
}

/// `signed` has each bus and ID on which a genuine signature was seen in this run.
fn judge<'a, C: Curve>(
    entries: &'a [Entry],
    config: &Config,
    keys: &'a [(bls::PublicKey<C>, Vec<u8>)],
    state: &State,
    signed: &mut BTreeSet<(String, u32)>,
    rng: Rng,
) -> Result<Vec<Result<Accepted<'a>, Refusal>>> {
    let sorted: Vec<_> = entries.iter().map(|entry| received(entry, config, keys)).collect();
    let frames: Vec<_> = sorted.iter().flatten().map(|(frame, _)| *frame).collect();
    let streams = sorted.iter().flatten().map(|(frame, key)| (frame.stream, *key));
    let name = |stream: &Stream| (stream.bus.to_owned(), stream.id);
    let results = state.with_counters(Side::Receiver, streams, |last| {
        signed.extend(
            last.iter().filter(|(_, counter)| **counter > 0).map(|(stream, _)| name(stream)),
        );
        can::verify_batch(&frames, last, rng)
    })?;
    let mut results = results.into_iter();
    let conclude = |sorted: Result<(Received<'a, C>, _), Refusal>| {
        let (frame, _) = sorted?;
        let result = results.next().unwrap_or(Err(Error::BadSignature));
        let stream = name(&frame.stream);
        let is_listed = config.rule(stream.1).is_some_and(|rule| rule.is_listed);
        if result.is_ok() {
            signed.insert(stream);
        } else if frame.data.len() != FRAME_LEN && !is_listed && !signed.contains(&stream) {
            return Err(("unsigned", "a signed frame has 64 bytes".into()));
        }
        result.map_err(|error| (error.verdict(), error.to_string()))
    };
    Ok(sorted.into_iter().map(conclude).collect())
}

/// A frame to verify, with its encoded key.
fn received<'a, C: Curve>(
    entry: &'a Entry,
    config: &Config,
    keys: &'a [(bls::PublicKey<C>, Vec<u8>)],
) -> Result<(Received<'a, C>, &'a [u8]), Refusal> {
    let frame = entry.frame.as_ref().map_err(|fault| ("malformed", fault.clone()))?;
    let rule = config.rule(frame.id).ok_or(("unsigned", "its ID has no key".into()))?;
    if !frame.has_payload() {
        return Err(("unsigned", "a signed frame has 64 bytes".into()));
    }
    let ((key, encoded), payload_len) =
        (&keys[rule.key], rule.length.unwrap_or(payload_capacity::<C>()));
    Ok((
        Received {
            stream: Stream { bus: &frame.bus, id: frame.id },
            key,
            payload_len,
            data: &frame.data,
        },
        encoded,
    ))
}

fn row(file: &str, entry: &Entry, result: Result<Accepted, Refusal>) -> Value {
    let (frame, accepted) = (entry.frame.as_ref().ok(), result.as_ref().ok());
    let verdict = result.as_ref().map_or_else(|(verdict, _)| *verdict, |_| "valid");
    json!({
        "item": entry.item,
        "verdict": verdict,
        "signature": match verdict {
            "valid" | "replay" => "valid",
            "bad_signature" => "invalid",
            _ => "unchecked",
        },
        "file": file,
        "time": frame.map(|it| it.time.as_micros() as f64 / 1e6),
        "bus": frame.map(|it| &it.bus),
        "id": frame.map(|it| format_id(it.id)),
        "counter": accepted.map(|it| it.counter),
        "reason": result.as_ref().err().map(|(_, reason)| reason),
        "payload": accepted.map(|it| hex::encode(it.payload)),
    })
}
