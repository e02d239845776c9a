//! `wayseal plate`.

mod channel;
mod delivery;

use std::num::NonZeroU32;
use std::path::PathBuf;

use anyhow::Result;
use delivery::Delivery;
use serde_json::json;
use wayseal_pairing::file::FileKind;
use wayseal_pairing::plate::{Authority, MAX_EPOCHS, Plate, VehicleKey};
use wayseal_pairing::{Curve, EpochLength, on_curve};
use wayseal_schemes::State;
use wayseal_verify::text::utc;

use super::{Clock, PairingCurve, parse_seconds};
use crate::output::file::{self, Readers, save};
use crate::output::say;
use crate::{Status, input, system_rng};

const AUTHORITY_FILE: &str = "authority.key";

/// Send warnings and open channels between vehicles that know only each other's licence plates.
#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    clock: Clock,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Found the authority in a folder.
    Init {
        authority: PathBuf,
        #[command(flatten)]
        curve: PairingCurve,
        /// How long each key lasts.
        #[arg(long, value_name = "DURATION", default_value = "1w", value_parser = parse_seconds)]
        epoch: NonZeroU32,
        /// Replace an authority that is already there.
        #[arg(long)]
        force: bool,
    },
    /// Write a vehicle's key file, which carries the public parameters too.
    Issue {
        authority: PathBuf,
        /// A jurisdiction and a plate, such as "DE:B-AB 12".
        #[arg(long)]
        plate: Plate,
        /// The key file.
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
        /// How many epochs it covers, from the present one. It cannot be revoked before they end.
        #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_EPOCHS)))]
        epochs: u32,
        /// Replace a key that is already there.
        #[arg(long)]
        force: bool,
    },
    /// Sign a warning, and encrypt it if it is for one vehicle.
    Send {
        /// The sender's key file.
        #[arg(long, value_name = "FILE")]
        key: PathBuf,
        /// The recipient [default: everyone].
        #[arg(long, value_name = "PLATE")]
        to: Option<Plate>,
        /// The warning [default: standard output].
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
        /// Up to 1 MiB. `-` is standard input.
        payload: PathBuf,
    },
    Receive(Receive),
    #[command(flatten)]
    Channel(channel::Action),
}

/// Check a warning, and print the sender's plate and the payload.
#[derive(clap::Args)]
struct Receive {
    /// The recipient's key file.
    #[arg(long, value_name = "FILE")]
    key: PathBuf,
    /// Where accepted warnings are remembered [default: a file in the user's state folder].
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
    #[command(flatten)]
    delivery: Delivery,
    /// `-` is standard input.
    warning: PathBuf,
}

pub(crate) fn run(&Arguments { ref action, clock: Clock { now } }: &Arguments) -> Result<Status> {
    let rng = &mut system_rng()?;
    match action {
        Action::Init { authority, curve, epoch, force } => {
            let path = authority.join(AUTHORITY_FILE);
            on_curve!(curve.curve, C => save(&path, &Authority::<C>::generate(EpochLength(*epoch), rng), *force))?;
            say(format_args!("Wrote {}.", path.display()))?;
        }
        Action::Issue { authority, plate, out, epochs, force } => {
            let file = input::key_file(&authority.join(AUTHORITY_FILE), FileKind::PlateAuthority)?;
            let expires = on_curve!(file.curve, C => {
                let key = file.decode::<C, Authority<C>>()?.issue(plate, now, *epochs)?;
                save(out, &key, *force).map(|()| key.expires())?
            });
            say(format_args!("Issued {plate}, valid until {}.", utc(expires)))?;
        }
        Action::Send { key, to, out, payload } => {
            let file = input::key_file(key, FileKind::PlateKey)?;
            let payload = input::whole(payload)?;
            let warning = on_curve!(file.curve, C => {
                let key: VehicleKey<C> = file.decode()?;
                key.send(to.as_ref(), &payload, now, rng).map_err(|error| dated(error, &key))?
            });
            file::write(out.as_deref(), &warning, Readers::Anyone)?;
        }
        Action::Receive(receive) => return receive.run(now),
        Action::Channel(action) => return action.run(now, rng),
    }
    Ok(Status::Passed)
}

/// Says when a key ran out.
fn dated<C: Curve>(error: wayseal_pairing::Error, key: &VehicleKey<C>) -> anyhow::Error {
    match error {
        wayseal_pairing::Error::NoKey { epoch, last, .. } if epoch > last => anyhow::Error::new(
            error,
        )
        .context(format!("the key of {} ran out at {}", key.plate(), utc(key.expires()))),
        _ => error.into(),
    }
}

impl Receive {
    fn run(&self, now: u64) -> Result<Status> {
        let file = input::key_file(&self.key, FileKind::PlateKey)?;
        let bytes = input::whole(&self.warning)?;
        let result = on_curve!(file.curve, C => {
            let key: VehicleKey<C> = file.decode()?;
            let state = State::for_warnings(self.state.as_deref(), &key)?;
            state.receive_warning(&key, &bytes, now, |warning| {
                let details = json!({ "time": utc(warning.time), "broadcast": warning.is_broadcast });
                self.delivery.show(&warning.sender, details, &warning.payload)
            })
        });
        delivery::status_of(result, &self.warning, self.delivery.format)
    }
}
