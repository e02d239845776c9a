//! `wayseal can verify`.

use std::path::PathBuf;

use anyhow::Result;
use wayseal_capture::can::Entry;
use wayseal_pairing::file::FileKind;
use wayseal_pairing::{Curve, on_curve};
use wayseal_schemes::State;
use wayseal_schemes::can::{CanRecord, Config, Verifier};

use crate::output::rows::{Format, Results};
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
    /// candump logs, ASC logs or captures, in the order of their times. `-` is standard input.
    #[arg(value_name = "LOG", required = true)]
    logs: Vec<PathBuf>,
}

pub(super) fn run(arguments: &Arguments) -> Result<Status> {
    let config = Config::read(
        arguments.config.as_deref(),
        arguments.public.as_deref(),
        FileKind::BlsPublicKey,
    )?;
    on_curve!(config.curve, C => verify::<C>(arguments, &config))
}

fn verify<C: Curve>(arguments: &Arguments, config: &Config) -> Result<Status> {
    let mut verifier = Verifier::<C>::new(config)?;
    let state = &State::open(arguments.state.as_deref())?;
    let rng = &mut system_rng()?;
    let format = |style| CanRecord::format::<C>(style, arguments.payload);
    let mut results = Results::new(arguments.format.style().map(format));
    let mut run = || -> Result<Status> {
        let mut reading = Status::Passed;
        for (position, path) in arguments.logs.iter().enumerate() {
            let file = path.to_string_lossy();
            // Counters move only once the rows are out, so a failed write makes no frame a replay.
            let verify_chunk = |entries: &[Entry]| {
                state.atomically(|| {
                    let records = verifier.verify(&file, entries, state, rng)?;
                    Ok(results.add(position, &file, &records)?)
                })
            };
            reading = reading.max(super::for_each_chunk(
                path,
                |log, entries, limit| log.read(entries, limit),
                verify_chunk,
            )?);
        }
        results.print_tally()?;
        Ok(Status::of_quiet_run(reading, results.tally.grade(), 0))
    };
    if arguments.format == Format::Summary { state.atomically(run) } else { run() }
}
