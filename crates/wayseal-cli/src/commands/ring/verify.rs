//! `wayseal ring verify`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use wayseal_pairing::file::FileKind;
use wayseal_pairing::ring::Parameters;
use wayseal_pairing::{Curve, Rng, Verdict, on_curve};
use wayseal_schemes::ring::{RingRecord, Verifier, list_beside};
use wayseal_verify::{Clock, Error};

use crate::commands::parse_clock;
use crate::output::complain;
use crate::output::rows::{Format, Results};
use crate::{Status, input, system_rng};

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

pub(super) fn run(arguments: &Arguments) -> Result<Status> {
    let file = input::key_file(&arguments.params, FileKind::RingParameters)?;
    let format = |style| RingRecord::format(style, arguments.payload);
    let mut results = Results::new(arguments.format.style().map(format));
    let mut reading = Status::Passed;
    let rng = &mut system_rng()?;
    on_curve!(file.curve, C => {
        let verifier = arguments.verifier::<C>(file.decode()?)?;
        for (position, path) in arguments.inputs.iter().enumerate() {
            let ending = verify_file(&verifier, position, path, &mut results, rng);
            reading = reading.max(Status::after_reading(path, ending)?);
        }
    });
    results.print_tally()?;
    Ok(Status::of_quiet_run(reading, results.tally.grade(), 0))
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
    verifier.verify(&mut reader, rng, |records| {
        let refused = records.iter_mut().filter(|it| it.verdict == Verdict::NotPermitted);
        refused.flat_map(|it| &mut it.reason).for_each(|it| it.push_str("; --accept-h takes it"));
        results.add(position, &path.to_string_lossy(), records)
    })
}
