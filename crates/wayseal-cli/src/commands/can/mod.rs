//! `wayseal can`.

mod fit;
mod sign;
mod verify;

use std::path::{Path, PathBuf};

use anyhow::Result;
use wayseal_capture::Error;
use wayseal_capture::can::LogReader;
use wayseal_pairing::{bls, on_curve};

use super::PairingCurve;
use crate::output::file::{check_free, save};
use crate::{Status, input, output, system_rng};
use wayseal_schemes::State;

/// Frames that share one write of the counters.
const CHUNK: usize = 512;

/// Sign and verify CAN FD frames in candump logs, Vector ASC logs and captures.
#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    Keygen(Keygen),
    Sign(sign::Arguments),
    Verify(verify::Arguments),
    Fit(fit::Arguments),
}

/// Make a BLS key pair.
#[derive(clap::Args)]
pub(super) struct Keygen {
    /// Writes NAME.key and NAME.pub.
    #[arg(long, value_name = "NAME")]
    out: PathBuf,
    #[command(flatten)]
    curve: PairingCurve,
    /// Replace a key that is already there.
    #[arg(long)]
    force: bool,
}

impl Keygen {
    pub(super) fn run(&self, has_counters: bool) -> Result<Status> {
        let [secret, public] = ["key", "pub"].map(|ending| self.out.with_added_extension(ending));
        check_free(&secret, self.force)?;
        output::file::check(&public)?;
        on_curve!(self.curve.curve, C => {
            let key = bls::SecretKey::<C>::generate(&mut system_rng()?);
            save(&secret, &key, self.force)?;
            if has_counters {
                State::start(&secret, &key)?;
            }
            save(&public, &key.public_key(), true)?;
        });
        output::say(format_args!("Wrote {} and {}.", secret.display(), public.display()))?;
        Ok(Status::Passed)
    }
}

pub(crate) fn run(arguments: &Arguments) -> Result<Status> {
    match &arguments.action {
        Action::Keygen(keygen) => keygen.run(true),
        Action::Sign(arguments) => sign::run(arguments),
        Action::Verify(arguments) => verify::run(arguments),
        Action::Fit(arguments) => fit::run(arguments),
    }
}

/// Hands `work` what `read` takes from a log, some at a time, and reports what stopped the reading.
fn for_each_chunk<T>(
    path: &Path,
    mut read: impl FnMut(&mut LogReader, &mut Vec<T>, usize) -> Result<(), Error>,
    mut work: impl FnMut(&[T]) -> Result<()>,
) -> Result<Status> {
    let mut reader = match input::open(path) {
        Ok(file) => LogReader::new(file),
        Err(error) => return Ok(Status::after_reading(path, Err(Error::Io(error)))?),
    };
    loop {
        let mut entries = Vec::new();
        let ending = read(&mut reader, &mut entries, CHUNK);
        if !entries.is_empty() {
            work(&entries)?;
        }
        if ending.is_err() || entries.is_empty() {
            return Ok(Status::after_reading(path, ending)?);
        }
    }
}
