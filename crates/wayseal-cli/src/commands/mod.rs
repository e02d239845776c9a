//! One module for each subcommand, and the options that several share.

pub(crate) mod bench;
pub(crate) mod encryption;
pub(crate) mod inspect;
pub(crate) mod pki;
pub(crate) mod sign;
pub(crate) mod simulate;
pub(crate) mod verify;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use wayseal::Time;
use wayseal::ec::Backend;
use wayseal_pki::Profile;

#[derive(Clone, Copy, clap::ValueEnum)]
enum BackendChoice {
    Auto,
    Portable,
}

impl BackendChoice {
    fn backend(self) -> Backend {
        match self {
            Self::Auto => Backend::detect(),
            Self::Portable => Backend::PORTABLE,
        }
    }
}

/// `now`, or RFC 3339.
fn parse_time(text: &str) -> Result<Time> {
    let timestamp = match text.eq_ignore_ascii_case("now") {
        true => Timestamp::now(),
        false => text.parse().context("a time needs its zone, such as 2026-05-28T20:30:00Z")?,
    };
    Ok(Time::from_unix_micros(timestamp.as_microsecond()))
}

#[derive(clap::Args)]
struct ProfileChoice {
    /// Implicit certificates and WSMP, or explicit tickets and GeoNetworking.
    #[arg(long, value_enum, default_value_t = Region::Us, ignore_case = true)]
    profile: Region,
    /// The curve of all keys. Brainpool is for the `eu` profile.
    #[arg(long, value_enum, default_value_t = CurveChoice::P256, ignore_case = true)]
    curve: CurveChoice,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Region {
    Us,
    Eu,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum CurveChoice {
    P256,
    Brainpool,
}

impl ProfileChoice {
    fn profile(&self) -> Result<Profile> {
        ensure!(
            self.profile == Region::Eu || self.curve == CurveChoice::P256,
            "--curve brainpool needs --profile eu"
        );
        Ok(match (self.profile, self.curve) {
            (Region::Us, _) => Profile::Us,
            (Region::Eu, CurveChoice::P256) => Profile::Eu,
            (Region::Eu, CurveChoice::Brainpool) => Profile::EuBrainpool,
        })
    }
}
