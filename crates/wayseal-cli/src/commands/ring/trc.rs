//! `wayseal ring trc`.

use std::ops::Range;
use std::path::PathBuf;

use anyhow::Result;
use wayseal_pairing::{Curve, EpochLength, Name, Rng, on_curve};
use wayseal_schemes::ring::{TrcStore, curve_of};

use super::{Founding, Message, Release, wrote};
use crate::commands::Clock;
use crate::input::load;
use crate::output::file::{check_free, save};
use wayseal_schemes::State;

/// The regulation centre: issue keys, revoke, and name vehicles.
#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    clock: Clock,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Found the centre, and write FOLDER/offer for `lea init`.
    Init(Founding),
    /// Take the parameters from `lea init`, and write the first FOLDER/prl.bin.
    Accept { folder: PathBuf, params: PathBuf },
    /// Write a vehicle's keys, and FILE.state, which must move with them.
    Issue {
        #[command(flatten)]
        keys: Keys,
        /// Its name, which a trace prints.
        #[arg(long, value_name = "NAME")]
        vehicle: Name,
        /// How many for each epoch. Each serves for one ring.
        #[arg(long, value_name = "N", default_value_t = 48, value_parser = clap::value_parser!(u32).range(1..=500))]
        pseudonyms: u32,
    },
    /// Write a roadside unit's keys.
    IssueRsu {
        #[command(flatten)]
        keys: Keys,
        /// The name that vehicles ask it by.
        #[arg(long)]
        name: Name,
    },
    /// Revoke a vehicle, and write the list to FOLDER/prl.bin and to any --out.
    Revoke {
        #[command(flatten)]
        list: Publication,
        /// Whom.
        #[arg(long, value_name = "NAME")]
        vehicle: Name,
    },
    /// Write the revocation list, which expires after a day.
    Prl(Publication),
    /// Release the centre's share for one message of profile A.
    Share(Release),
    /// Print the vehicle that sent a message, given law enforcement's share.
    Trace {
        folder: PathBuf,
        /// From `lea share`.
        #[arg(long, value_name = "FILE")]
        share: PathBuf,
        #[command(flatten)]
        message: Message,
    },
}

#[derive(clap::Args)]
struct Keys {
    folder: PathBuf,
    /// The key file.
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// How many epochs it covers, from the present one.
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = clap::value_parser!(u32).range(1..=366))]
    epochs: u32,
    /// Replace a key file that is already there.
    #[arg(long)]
    force: bool,
}

#[derive(clap::Args)]
struct Publication {
    folder: PathBuf,
    /// The list [default: FOLDER/prl.bin].
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Keys {
    fn open<C: Curve>(&self, now: u64) -> Result<(TrcStore<C>, Range<u32>)> {
        check_free(&self.out, self.force)?;
        let store = TrcStore::open(&self.folder)?;
        let first = store.parameters().epoch_length().epoch_at(now);
        Ok((store, first..first.saturating_add(self.epochs)))
    }
}

pub(super) fn run(Arguments { action, clock }: &Arguments, rng: Rng) -> Result<String> {
    let curve = match action {
        Action::Init(founding) => founding.curve.curve,
        Action::Accept { folder, .. } | Action::Trace { folder, .. } => curve_of(folder)?,
        Action::Issue { keys, .. } | Action::IssueRsu { keys, .. } => curve_of(&keys.folder)?,
        Action::Revoke { list, .. } | Action::Prl(list) => curve_of(&list.folder)?,
        Action::Share(release) => curve_of(&release.folder)?,
    };
    on_curve!(curve, C => act::<C>(action, clock.now, rng))
}

fn act<C: Curve>(action: &Action, now: u64, rng: Rng) -> Result<String> {
    let written = || "Wrote the revocation list.".to_owned();
    Ok(match action {
        Action::Init(Founding { folder, name, epoch, force, .. }) => {
            let path = folder.join("offer");
            let offer = TrcStore::<C>::create(folder, name, EpochLength(*epoch), *force, rng)?;
            save(&path, &offer, true).map(|()| wrote(&path))?
        }
        Action::Accept { folder, params } => {
            TrcStore::<C>::accept(folder, &load(params)?)?.publish(now)?;
            written()
        }
        Action::Issue { keys, vehicle, pseudonyms } => {
            let (store, epochs) = keys.open::<C>(now)?;
            let issued = store.issue(vehicle.as_str(), epochs, *pseudonyms, rng)?;
            save(&keys.out, &issued, keys.force)?;
            State::start(&keys.out, &issued)?;
            wrote(&keys.out)
        }
        Action::IssueRsu { keys, name } => {
            let (store, epochs) = keys.open::<C>(now)?;
            save(&keys.out, &store.issue_roadside(name, epochs)?, keys.force)
                .map(|()| wrote(&keys.out))?
        }
        Action::Revoke { list, vehicle } => {
            let store = TrcStore::<C>::open(&list.folder)?;
            store.revoke(vehicle.as_str())?;
            let published = store.publish(now)?;
            list.out.iter().try_for_each(|out| save(out, &published, true))?;
            written()
        }
        Action::Prl(Publication { folder, out }) => {
            let store = TrcStore::<C>::open(folder)?;
            match out {
                Some(out) => save(out, &store.list(now)?, true)?,
                None => drop(store.publish(now)?),
            }
            written()
        }
        Action::Share(Release { folder, message, out, force }) => {
            check_free(out, *force)?;
            save(out, &TrcStore::<C>::open(folder)?.share(&message.read()?, rng)?, *force)
                .map(|()| wrote(out))?
        }
        Action::Trace { folder, share, message } => {
            TrcStore::<C>::open(folder)?.trace(&message.read()?, &load(share)?, rng)?
        }
    })
}
