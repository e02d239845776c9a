//! `wayseal ring lea`.

use std::path::PathBuf;

use anyhow::Result;
use wayseal_pairing::file::FileKind;
use wayseal_pairing::{Rng, on_curve};
use wayseal_schemes::ring::{LeaStore, curve_of};

use super::{Release, wrote};
use crate::commands::Clock;
use crate::input;
use crate::output::file::{check_free, save};

/// Law enforcement: consent to traces.
#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    _clock: Clock,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Found it from the regulation centre's offer, and write FOLDER/ring.pub.
    Init {
        folder: PathBuf,
        offer: PathBuf,
        /// Replace an authority that is already there.
        #[arg(long)]
        force: bool,
    },
    /// Release its share for one message.
    Share(Release),
}

pub(super) fn run(Arguments { action, .. }: &Arguments, rng: Rng) -> Result<String> {
    match action {
        Action::Init { folder, offer, force } => {
            let file = input::key_file(offer, FileKind::RingOffer)?;
            let path = folder.join("ring.pub");
            on_curve!(file.curve, C => save(&path, LeaStore::<C>::create(folder, &file.decode()?, *force, rng)?.parameters(), true))?;
            Ok(wrote(&path))
        }
        Action::Share(Release { folder, message, out, force }) => {
            check_free(out, *force)?;
            on_curve!(curve_of(folder)?, C => save(out, &LeaStore::<C>::open(folder)?.share(&message.read()?, rng)?, *force))?;
            Ok(wrote(out))
        }
    }
}
