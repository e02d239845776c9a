//! `wayseal ring vehicle`.

use std::path::PathBuf;

use anyhow::Result;
use wayseal_pairing::file::FileKind;
use wayseal_pairing::ring::{Profile, Vehicle, VehicleKeys};
use wayseal_pairing::{Curve, Name, Rng, on_curve};

use super::wrote;
use crate::commands::Clock;
use crate::input;
use crate::input::load;
use crate::output::file::save;

/// A vehicle: get a ring, and sign. Its ring is kept in KEY.state.
#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    clock: Clock,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Ask a roadside unit for its list, under a new pseudonym.
    Request {
        #[command(flatten)]
        own: Own,
        /// The unit's name.
        #[arg(long, value_name = "NAME")]
        rsu: Name,
        /// The request.
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
    },
    /// Draw a ring from the answer, once another vehicle has joined the list after this one.
    Accept {
        #[command(flatten)]
        own: Own,
        /// The most members that it gets.
        #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u8).range(2..=16))]
        ring_size: u8,
        answer: PathBuf,
    },
    /// Print a signed message, as a line of hex.
    Sign {
        #[command(flatten)]
        own: Own,
        /// A, or H, which relies on the security module for tracing.
        #[arg(long, default_value_t)]
        profile: Profile,
        /// Up to 64 KiB. `-` is standard input.
        payload: PathBuf,
    },
}

#[derive(clap::Args)]
struct Own {
    /// From `trc issue`.
    #[arg(long, value_name = "FILE")]
    key: PathBuf,
    /// The key has never drawn a ring, so it may start without KEY.state.
    #[arg(long)]
    first_use: bool,
}

pub(super) fn run(Arguments { action, clock }: &Arguments, rng: Rng) -> Result<String> {
    let (Action::Request { own, .. } | Action::Accept { own, .. } | Action::Sign { own, .. }) =
        action;
    let file = input::key_file(&own.key, FileKind::RingVehicle)?;
    on_curve!(file.curve, C => {
        let mut vehicle = Vehicle::<C, VehicleKeys<C>>::new(file.decode()?);
        file.state(own.first_use)?.with_vehicle(|memory| {
            vehicle.memory = std::mem::take(memory);
            let line = act(action, &mut vehicle, clock.now, rng);
            *memory = vehicle.memory;
            line
        })
    })
}

fn act<C: Curve>(
    action: &Action,
    vehicle: &mut Vehicle<C, VehicleKeys<C>>,
    now: u64,
    rng: Rng,
) -> Result<String> {
    Ok(match action {
        Action::Request { rsu, out, .. } => {
            save(out, &vehicle.request(rsu, now, rng)?, true).map(|()| wrote(out))?
        }
        Action::Accept { ring_size, answer, .. } => {
            vehicle.accept(&load(answer)?, 2..=usize::from(*ring_size), now, rng)?;
            format!("Drew a ring of {}.", vehicle.ring().len())
        }
        Action::Sign { profile, payload, .. } => {
            hex::encode(vehicle.sign(*profile, &input::whole(payload)?, now, rng)?)
        }
    })
}
