//! `wayseal ring verify`.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use wayseal_capture::live::Control;
use wayseal_pairing::file::FileKind;
use wayseal_pairing::ring::{Parameters, RevocationList};
use wayseal_pairing::{Curve, Rng, Verdict, on_curve};
use wayseal_schemes::ring::{LIST_FILE, RingRecord, Verifier, list_beside};
use wayseal_verify::{Clock, Error};

use super::list_watch::ListWatch;
use crate::commands::parse_clock;
use crate::output::complain;
use crate::output::rows::{Format, Results};
use crate::{Status, input, kafka, live, signals, system_rng};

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
    /// Captures or hex text, gzipped or not. `-` is standard input. udp://HOST:PORT is read until
    /// Ctrl-C.
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,
}

pub(super) fn run(arguments: &Arguments) -> Result<Status> {
    let file = input::key_file(&arguments.params, FileKind::RingParameters)?;
    let format = |style| RingRecord::format(style, arguments.payload);
    let mut results = Results::new(arguments.format.style().map(format));
    let control = Control::default();
    let reading = on_curve!(file.curve, C => verify_inputs::<C>(arguments, &file.decode()?, &control, &mut results))?;
    results.print_tally()?;
    if control.dropped() > 0 {
        complain(format_args!("{} datagrams were dropped unverified", control.dropped()));
    }
    Ok(Status::of_quiet_run(reading, results.tally.grade(), control.dropped()))
}

/// Returns whether the inputs were read to their ends. Live ones have none, so they come last.
fn verify_inputs<C: Curve>(
    arguments: &Arguments,
    parameters: &Parameters<C>,
    control: &Control,
    results: &mut Results<Verdict>,
) -> Result<Status> {
    let has_topic = arguments.inputs.iter().any(|it| kafka::is_address(&it.to_string_lossy()));
    ensure!(!has_topic, "ring messages are read from files, pipes and UDP, but not from Kafka");
    let (live, files): (Vec<_>, Vec<_>) =
        arguments.inputs.iter().enumerate().partition(|(_, path)| live::is_live(path));
    let list = arguments.prl.clone().unwrap_or(arguments.params.with_file_name(LIST_FILE));
    let is_watched = !live.is_empty() && !arguments.no_prl;
    let watch = is_watched.then(|| ListWatch::new(list)).transpose()?;
    let verifier = arguments.verifier(parameters.clone())?;
    let rng = &mut system_rng()?;
    let mut reading = Status::Passed;
    for (position, path) in files {
        let ending = verify_file(&verifier, position, path, results, rng);
        reading = reading.max(Status::after_reading(path, ending)?);
    }
    if live.is_empty() {
        return Ok(reading);
    }
    signals::stop_on_request(control)?;
    let sources = live.iter().map(|(_, path)| live::open(path, None, control));
    let mut report_drops = live::drop_reporter(control);
    let current = verifier.revocations().map_or(0, RevocationList::number);
    let newer_list = watch.map(|it| it.start(parameters.clone(), current)).transpose()?;
    let newer_list = || newer_list.as_ref().and_then(|take| take());
    let endings = verifier.verify_live(
        sources.collect::<Result<_>>()?,
        rng,
        newer_list,
        |source, records| {
            report_drops();
            let (position, path) = live[source];
            add(results, position, path, records)
        },
    )?;
    for ((_, path), ending) in live.iter().zip(endings) {
        reading = reading.max(Status::after_reading(path, ending)?);
    }
    Ok(reading)
}

impl Arguments {
    fn verifier<C: Curve>(&self, parameters: Parameters<C>) -> Result<Verifier<C>> {
        let mut verifier = if self.no_prl {
            Verifier::without_revocation(parameters)
        } else {
            let path = self.prl.clone().or_else(|| list_beside(&self.params));
            let revoked = path.map(|path| super::revocations(&path, &parameters)).transpose()?;
            if revoked.is_none() {
                complain("no message is valid without a revocation list; name one with --prl");
            }
            Verifier::new(parameters, revoked)
        };
        verifier.settings.accepts_profile_h = self.accept_h;
        verifier.clock = self.at;
        Ok(verifier)
    }
}

fn verify_file<C: Curve>(
    verifier: &Verifier<C>,
    position: usize,
    path: &Path,
    results: &mut Results<Verdict>,
    rng: Rng,
) -> Result<(), Error> {
    let mut reader = input::reader(path, input::open(path).map_err(wayseal_capture::Error::Io)?)?;
    verifier.verify(&mut reader, rng, |records| add(results, position, path, records))
}

fn add(
    results: &mut Results<Verdict>,
    position: usize,
    path: &Path,
    records: &mut [RingRecord],
) -> io::Result<()> {
    let refused = records.iter_mut().filter(|it| it.verdict == Verdict::NotPermitted);
    refused.flat_map(|it| &mut it.reason).for_each(|it| it.push_str("; --accept-h takes it"));
    results.add(position, &path.to_string_lossy(), records)
}
