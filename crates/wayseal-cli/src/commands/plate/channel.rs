//! The steps of a two-way channel between two plates.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::Value;
use wayseal_pairing::file::FileKind;
use wayseal_pairing::plate::{Plate, VehicleKey};
use wayseal_pairing::{Rng, on_curve};
use wayseal_schemes::ChannelFile;

use super::dated;
use super::delivery::{Delivery, status_of};
use crate::commands::TextOrJson;
use crate::output::file::{self, Readers};
use crate::output::say;
use crate::{Status, input};

#[derive(clap::Subcommand)]
pub(super) enum Action {
    /// Channel, step 1: write a call to another vehicle.
    Call {
        #[command(flatten)]
        greeting: Greeting,
        /// Whom to call.
        #[arg(long, value_name = "PLATE")]
        to: Plate,
    },
    /// Channel, step 2: check a call, and write the answer.
    Answer {
        #[command(flatten)]
        greeting: Greeting,
        /// `-` is standard input.
        call: PathBuf,
    },
    /// Channel, step 3: the caller checks the answer.
    Finish {
        /// The caller's key file.
        #[arg(long, value_name = "FILE")]
        key: PathBuf,
        #[command(flatten)]
        end: End,
        /// `-` is standard input.
        answer: PathBuf,
    },
    /// Encrypt the next record of a channel.
    Seal {
        #[command(flatten)]
        end: End,
        /// The record [default: standard output].
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
        /// Up to 1 MiB. `-` is standard input.
        payload: PathBuf,
    },
    /// Decrypt a record of a channel, and print the sender's plate and the payload.
    Open {
        #[command(flatten)]
        end: End,
        #[command(flatten)]
        delivery: Delivery,
        /// `-` is standard input.
        record: PathBuf,
    },
}

#[derive(clap::Args)]
pub(super) struct End {
    /// This end's secret keys and counters. Never use a copy of it.
    #[arg(long, value_name = "FILE")]
    channel: PathBuf,
}

#[derive(clap::Args)]
pub(super) struct Greeting {
    /// This vehicle's key file.
    #[arg(long, value_name = "FILE")]
    key: PathBuf,
    #[command(flatten)]
    end: End,
    /// The file to send to the other vehicle.
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Replace a channel that is already there.
    #[arg(long)]
    force: bool,
}

impl Greeting {
    /// Fails before the channel is made, if either file could not be written.
    fn check_places(&self) -> Result<()> {
        let is_one = file::is_same_place(&self.out, &self.end.channel);
        ensure!(!is_one, "--out and --channel name the same file");
        file::protect_inputs(&self.end.channel)?;
        if self.out == Path::new("-") { Ok(()) } else { file::check(&self.out) }
    }

    /// Standard output gets the message alone.
    fn send(&self, message: &[u8], what: &str, peer: &Plate) -> Result<()> {
        file::write(Some(&self.out), message, Readers::Anyone)?;
        if self.out != Path::new("-") {
            say(format_args!("Wrote {}, the {what} to {peer}.", self.out.display()))?;
        }
        Ok(())
    }
}

impl Action {
    pub(super) fn run(&self, now: u64, rng: Rng) -> Result<Status> {
        match self {
            Self::Call { greeting, to } => {
                let file = input::key_file(&greeting.key, FileKind::PlateKey)?;
                greeting.check_places()?;
                on_curve!(file.curve, C => {
                    let key: VehicleKey<C> = file.decode()?;
                    let call = key.call(to, now, rng).map_err(|error| dated(error, &key))?;
                    ChannelFile::of_call(&greeting.end.channel, &call, greeting.force)?;
                    greeting.send(call.message(), "call", to).map(|()| Status::Passed)
                })
            }
            Self::Answer { greeting, call } => {
                let file = input::key_file(&greeting.key, FileKind::PlateKey)?;
                let bytes = input::whole(call)?;
                greeting.check_places()?;
                let answered = on_curve!(file.curve, C => file.decode::<C, VehicleKey<C>>()?.answer(&bytes, now, rng));
                let result = answered.map_err(Into::into).and_then(|(channel, answer)| {
                    ChannelFile::of_channel(&greeting.end.channel, &channel, greeting.force)?;
                    greeting.send(&answer, "answer", channel.peer())
                });
                status_of(result, call, TextOrJson::Text)
            }
            Self::Finish { key, end, answer } => {
                let file = input::key_file(key, FileKind::PlateKey)?;
                let bytes = input::whole(answer)?;
                let channel = ChannelFile::load(&end.channel)?;
                let peer =
                    on_curve!(file.curve, C => channel.finish::<C>(&file.decode()?, &bytes, now));
                let result = peer
                    .map_err(Into::into)
                    .and_then(|peer| Ok(say(format_args!("The channel to {peer} is open."))?));
                status_of(result, answer, TextOrJson::Text)
            }
            Self::Seal { end, out, payload } => {
                let record = ChannelFile::load(&end.channel)?.seal(&input::whole(payload)?)?;
                file::write(out.as_deref(), &record, Readers::Anyone).map(|()| Status::Passed)
            }
            Self::Open { end, delivery, record } => {
                let show = |peer: &_, payload: &_| delivery.show(peer, Value::Null, payload);
                let result = ChannelFile::load(&end.channel)?.open(&input::whole(record)?, show);
                status_of(result, record, delivery.format)
            }
        }
    }
}
