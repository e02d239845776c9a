//! `wayseal ring verify`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Value, json};
use wayseal::Warning;
use wayseal_capture::{Body, Clock, Error, Frame, Reader};
use wayseal_pairing::file::Kind;
use wayseal_pairing::ring::{Incoming, Receiver, Report, RevocationList, Settings};
use wayseal_pairing::{Curve, on_curve};
use wayseal_pki::ring::list_beside;

use crate::commands::parse_clock;
use crate::key_file::KeyFile;
use crate::output::records::{Format, Records};
use crate::output::{complain, utc};
use crate::{Status, input, system_rng};

const BATCH: usize = 64;

/// Say for every frame whether some member of its ring signed it and, if not, why.
#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The public parameters.
    #[arg(long, value_name = "FILE")]
    params: PathBuf,
    /// The revocation list [default: prl.bin beside the parameters].
    #[arg(long, value_name = "FILE")]
    prl: Option<PathBuf>,
    /// Go without a revocation list, so that revoked senders pass.
    #[arg(long, conflicts_with = "prl")]
    no_prl: bool,
    /// Accept profile H too, whose messages a broken security module can make untraceable.
    #[arg(long)]
    accept_h: bool,
    /// The time to judge freshness by. `message` leaves freshness unchecked.
    #[arg(long, value_name = "capture|message|now|RFC3339", default_value = "capture", value_parser = parse_clock)]
    at: Clock,
    /// One screen in all, or a row for each frame.
    #[arg(long, value_enum, default_value_t = Format::Summary, ignore_case = true)]
    format: Format,
    /// Add each message's payload, in hex, to its row.
    #[arg(long)]
    payload: bool,
    /// Captures or hex text, gzipped or not. `-` is standard input.
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,
}

/// A frame that waits for its batch.
struct Held {
    item: u64,
    now: Option<u64>,
    channel: u64,
    /// The message, or else a verdict and its reason.
    body: Result<Vec<u8>, (&'static str, String)>,
}

pub(super) fn run(arguments: &Arguments) -> Result<Status> {
    let file = KeyFile::read(&arguments.params, Kind::RingParameters)?;
    let mut columns = vec![
        ("item", 7),
        ("verdict", 16),
        ("signature", 9),
        ("ring_size", 9),
        ("time", 27),
        ("reason", 0),
        ("warnings", 0),
    ];
    columns.extend(arguments.payload.then_some(("payload", 0)));
    let (mut records, mut status) = (Records::new(arguments.format, &columns), Status::Passed);
    on_curve!(file.curve, C => {
        let (parameters, mut settings) = (file.decode()?, Settings::default());
        let revoked = match arguments.prl.clone().or_else(|| list_beside(&arguments.params)) {
            _ if arguments.no_prl => Some(RevocationList::unchecked()),
            path => path.map(|path| super::revocations(&path, &parameters)).transpose()?,
        };
        if revoked.is_none() {
            complain("no message is valid without a revocation list; name one with --prl");
        }
        settings.accepts_profile_h = arguments.accept_h;
        for path in &arguments.inputs {
            // Inputs share no replay history.
            let mut receiver = Receiver::<C>::new(parameters.clone(), settings);
            revoked.iter().try_for_each(|list| receiver.set_revocations(list.clone()))?;
            status = status.max(input::status_of(path, arguments.verify(&mut receiver, path, &mut records))?);
        }
    });
    Ok(records.conclude(status)?)
}

impl Arguments {
    fn hold(&self, frame: Frame) -> Held {
        let now = self.at.now(frame.time).map(|time| time.to_unix_micros().max(0) as u64);
        let body = match frame.body {
            Body::Ring(bytes) => Ok(bytes.to_vec()),
            Body::Skipped(skipped) => Err((skipped.verdict().name(), skipped.to_string())),
            _ => Err(("unsigned", "no ring message; `wayseal verify` checks IEEE 1609.2".into())),
        };
        Held { item: frame.item, now, channel: frame.interface, body }
    }

    fn verify<C: Curve>(
        &self,
        receiver: &mut Receiver<C>,
        path: &Path,
        records: &mut Records,
    ) -> Result<(), Error> {
        let (mut reader, rng) = (Reader::new(input::open(path)?)?, &mut system_rng()?);
        loop {
            let mut held = Vec::new();
            let has_more = loop {
                match reader.next_frame() {
                    Ok(Some(frame)) => held.push(self.hold(frame)),
                    ending => break ending.map(|_| false),
                }
                if held.len() == BATCH {
                    break Ok(true);
                }
            };
            let incoming = held.iter().filter_map(|it| {
                Some(Incoming { bytes: it.body.as_ref().ok()?, now: it.now, channel: it.channel })
            });
            let mut reports = receiver.verify(&incoming.collect::<Vec<_>>(), rng).into_iter();
            for held in &held {
                let report = held.body.as_ref().ok().and_then(|_| reports.next());
                records
                    .add(&self.row(&path.to_string_lossy(), held, report))
                    .map_err(Error::Output)?;
            }
            records.flush().map_err(Error::Output)?;
            if !has_more? {
                return Ok(());
            }
        }
    }

    fn row(&self, file: &str, held: &Held, report: Option<Report>) -> Value {
        let refusal = report.and_then(|it| it.result.err()).map(|error| {
            let hint =
                if error.verdict() == "not_permitted" { "; --accept-h takes it" } else { "" };
            (error.verdict(), format!("{error}{hint}"))
        });
        let (verdict, reason) = held.body.as_ref().err().cloned().or(refusal).unzip();
        let claims = report.and_then(|it| it.claims);
        let lacks = [(held.now.is_none(), Warning::NoClock), (self.no_prl, Warning::CrlMissing)];
        let lacking = lacks.into_iter().filter(|&(applies, _)| applies && claims.is_some());
        let warnings: Vec<_> = lacking.map(|(_, warning)| warning.name()).collect();
        let mut row = json!({
            "item": held.item,
            "verdict": verdict.unwrap_or("valid"),
            "signature": claims.map_or("unchecked", |_| if verdict == Some("bad_signature") { "invalid" } else { "valid" }),
            "file": file,
            "profile": claims.map(|it| it.profile.to_string()),
            "ring_size": claims.map(|it| it.ring.len()),
            "ring": claims.map(|it| it.ring.iter().map(hex::encode).collect::<Value>()),
            "time": claims.map(|it| utc(it.time)),
            "reason": reason,
            "warnings": warnings,
        });
        if self.payload {
            row["payload"] = claims.map(|it| hex::encode(it.payload)).into();
        }
        row
    }
}
