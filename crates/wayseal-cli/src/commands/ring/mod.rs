//! `wayseal ring`.

mod lea;
mod list_watch;
mod roadside;
mod trc;
mod vehicle;
mod verify;

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use wayseal_capture::{Body, Reader};
use wayseal_pairing::file::FileKind;
use wayseal_pairing::ring::{Parameters, RevocationList, SignedList};
use wayseal_pairing::{Curve, Encode, EpochLength, Name, on_curve};
use wayseal_schemes::ring::{LeaStore, Trace, TrcStore, curve_of, found_both, traces};

use super::{Clock, PairingCurve, parse_micros, parse_seconds};
use crate::input::load;
use crate::output::rows::{Format, RowPrinter};
use crate::output::say;
use crate::{Status, input, system_rng};

/// Anonymous messages that only two authorities together can trace.
#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Found both authorities on one machine, in FOLDER/trc and FOLDER/lea, and write FOLDER/ring.pub and FOLDER/prl.bin.
    Init(Founding),
    Trc(trc::Arguments),
    Lea(lea::Arguments),
    Rsu(roadside::Arguments),
    Vehicle(vehicle::Arguments),
    Verify(verify::Arguments),
    /// Print the vehicle that sent a message. Both authorities record the trace, at the system's time.
    Trace {
        /// Law enforcement's folder.
        #[arg(long, value_name = "DIR")]
        lea: PathBuf,
        /// The regulation centre's folder.
        #[arg(long, value_name = "DIR")]
        trc: PathBuf,
        #[command(flatten)]
        message: Message,
        #[command(flatten)]
        _clock: Clock,
    },
    /// Check a trace of profile A without any secret, and print the signer's pid.
    Combine {
        /// The public parameters.
        #[arg(long, value_name = "FILE")]
        params: PathBuf,
        /// From `lea share`.
        #[arg(long, value_name = "FILE")]
        lea_share: PathBuf,
        /// From `trc share`.
        #[arg(long, value_name = "FILE")]
        trc_share: PathBuf,
        #[command(flatten)]
        message: Message,
    },
    /// Show the traces that an authority has taken part in.
    Log {
        folder: PathBuf,
        /// Only `jsonl` and `csv` have the messages.
        #[arg(long, value_enum, default_value_t = Format::Table, ignore_case = true)]
        format: Format,
    },
}

#[derive(clap::Args)]
struct Founding {
    folder: PathBuf,
    #[command(flatten)]
    curve: PairingCurve,
    /// The system's public name.
    #[arg(long, default_value = "ring")]
    name: Name,
    /// How long each pseudonym lasts.
    #[arg(long, value_name = "DURATION", default_value = "1d", value_parser = parse_seconds)]
    epoch: NonZeroU32,
    /// Replace an authority that is already there.
    #[arg(long)]
    force: bool,
}

#[derive(clap::Args)]
struct Message {
    /// Which frame, if the file has more than one.
    #[arg(long, value_name = "N")]
    item: Option<u64>,
    /// A capture, or hex text.
    capture: PathBuf,
}

/// What `lea share` and `trc share` take.
#[derive(clap::Args)]
struct Release {
    folder: PathBuf,
    #[command(flatten)]
    message: Message,
    /// The share.
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Replace a share that is already there.
    #[arg(long)]
    force: bool,
}

impl Message {
    fn read(&self) -> Result<Vec<u8>> {
        let read = || {
            let mut reader = Reader::new(input::open(&self.capture)?)?;
            let mut found = None;
            while let Some(frame) = reader.next_frame()? {
                ensure!(
                    self.item.is_some() || frame.item == 1,
                    "there is more than one frame; choose with --item"
                );
                if self.item.is_none_or(|item| item == frame.item) {
                    let Body::Ring(bytes) = frame.body else {
                        bail!("frame {} is no ring message", frame.item)
                    };
                    found = Some(bytes.to_vec());
                    if self.item.is_some() {
                        break;
                    }
                }
            }
            found.context("there is no such frame")
        };
        read().with_context(|| self.capture.display().to_string())
    }
}

fn revocations<C: Curve>(path: &Path, parameters: &Parameters<C>) -> Result<RevocationList> {
    // Going on without it would pass revoked senders, so a bad list is unusable input.
    let verified = load::<C, SignedList<C>>(path)?.verify(parameters);
    verified.map_err(|error| anyhow::anyhow!("{}: {error}", path.display()))
}

fn wrote(path: &Path) -> String {
    format!("Wrote {}.", path.display())
}

pub(crate) fn run(arguments: &Arguments) -> Result<Status> {
    let rng = &mut system_rng()?;
    let line = match &arguments.action {
        Action::Verify(arguments) => return verify::run(arguments),
        Action::Trc(arguments) => trc::run(arguments, rng)?,
        Action::Lea(arguments) => lea::run(arguments, rng)?,
        Action::Rsu(arguments) => roadside::run(arguments, rng)?,
        Action::Vehicle(arguments) => vehicle::run(arguments, rng)?,
        Action::Init(Founding { folder, curve, name, epoch, force }) => {
            on_curve!(curve.curve, C => found_both::<C>(folder, name, EpochLength(*epoch), parse_micros("now")?, *force, rng).map(drop))?;
            wrote(&folder.join("ring.pub"))
        }
        Action::Trace { lea, trc, message, .. } => on_curve!(curve_of(trc)?, C => {
            let lea = LeaStore::<C>::open(lea)?;
            let trc = TrcStore::open(trc)?;
            ensure!(lea.parameters().to_bytes() == trc.parameters().to_bytes(), "the two authorities belong to different systems");
            let message = message.read()?;
            trc.trace(&message, &lea.share(&message, rng)?, rng)?
        }),
        Action::Combine { params, lea_share, trc_share, message } => {
            let file = input::key_file(params, FileKind::RingParameters)?;
            on_curve!(file.curve, C => {
                let parameters: Parameters<C> = file.decode()?;
                hex::encode(parameters.combine(&message.read()?, &load(lea_share)?, &load(trc_share)?)?.pid)
            })
        }
        Action::Log { folder, format } => {
            RowPrinter::new(format.style().map(Trace::format)).print(0, "", &traces(folder)?)?;
            return Ok(Status::Passed);
        }
    };
    say(line)?;
    Ok(Status::Passed)
}
