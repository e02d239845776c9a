//! One module for each subcommand, and the options that several share.

pub(crate) mod bench;
pub(crate) mod can;
pub(crate) mod encryption;
pub(crate) mod enrol;
pub(crate) mod extract;
mod filters;
pub(crate) mod group;
pub(crate) mod inspect;
mod keys;
pub(crate) mod manuals;
pub(crate) mod pki;
pub(crate) mod plate;
pub(crate) mod ring;
pub(crate) mod route;
pub(crate) mod sign;
pub(crate) mod simulate;
mod terms;
pub(crate) mod update;
pub(crate) mod verify;
pub(crate) mod wallet;

use std::io::{self, Write};
use std::num::NonZeroU32;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use jiff::{Span, SpanRelativeTo, Timestamp};
use serde_json::json;
use wayseal::Time;
use wayseal::ec::Backend;
use wayseal_pairing::CurveId;
use wayseal_pki::Profile;

use crate::Status;
use crate::output::complain;
use wayseal_verify::text::ascii_json;

#[derive(Clone, Copy, clap::ValueEnum)]
enum BackendChoice {
    Auto,
    Portable,
    Avx2,
    Ifma,
}

impl BackendChoice {
    fn backend(self) -> Result<Backend> {
        let lacking = |what| format!("this processor has no {what}; leave out --backend");
        match self {
            Self::Auto => Ok(Backend::detect()),
            Self::Portable => Ok(Backend::PORTABLE),
            Self::Avx2 => Backend::avx2().with_context(|| lacking("AVX2")),
            Self::Ifma => Backend::ifma().with_context(|| lacking("AVX-512 IFMA")),
        }
    }
}

fn parse_clock(text: &str) -> Result<wayseal_verify::Clock> {
    Ok(match text.to_ascii_lowercase().as_str() {
        "capture" => wayseal_verify::Clock::Capture,
        "message" => wayseal_verify::Clock::Message,
        "now" => wayseal_verify::Clock::System,
        _ => wayseal_verify::Clock::Fixed(parse_time(text)?),
    })
}

/// `now`, or RFC 3339.
fn parse_time(text: &str) -> Result<Time> {
    let timestamp = match text.eq_ignore_ascii_case("now") {
        true => Timestamp::now(),
        false => text.parse().context("a time needs its zone, such as 2026-05-28T20:30:00Z")?,
    };
    Ok(Time::from_unix_micros(timestamp.as_microsecond()))
}

/// The same as microseconds since 1970, as the pairing schemes count.
fn parse_micros(text: &str) -> Result<u64> {
    parse_time(text)?.to_unix_micros().try_into().context("the time is before 1970")
}

/// Whole seconds, from a duration such as `90s`, `12h`, `7d` or `2w`.
fn parse_seconds(text: &str) -> Result<NonZeroU32> {
    let span: Span =
        text.to_lowercase().parse().context("a duration needs its unit, such as 12h or 7d")?;
    let seconds = span.to_duration(SpanRelativeTo::days_are_24_hours())?.as_secs();
    u32::try_from(seconds)
        .ok()
        .and_then(NonZeroU32::new)
        .context("a duration is from 1 s to 136 years")
}

#[derive(clap::Args)]
struct Clock {
    /// The present time, in RFC 3339.
    #[arg(long = "at", value_name = "TIME", default_value = "now", value_parser = parse_micros, global = true)]
    now: u64,
}

#[derive(clap::Args)]
struct PairingCurve {
    /// bls12-381, or bn254, which has shorter signatures and only about 100-bit security.
    #[arg(long, value_name = "CURVE", default_value_t)]
    curve: CurveId,
}

/// How one result is shown.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum TextOrJson {
    Text,
    #[value(alias = "jsonl")]
    Json,
}

/// The error of a pairing scheme, if that is what went wrong.
fn refusal_in(error: &anyhow::Error) -> Option<wayseal_pairing::Error> {
    let wrapped = error.downcast_ref().and_then(wayseal_schemes::Error::pairing);
    wrapped.or(error.downcast_ref().copied())
}

/// Reports the verdict on a file that failed a check.
fn refuse(path: &Path, error: wayseal_pairing::Error, format: TextOrJson) -> Result<Status> {
    if format == TextOrJson::Json {
        writeln!(
            io::stdout(),
            "{}",
            ascii_json(&json!({ "verdict": error.verdict().name(), "reason": error.to_string() }))
        )?;
    } else {
        complain(format_args!("{}: {}: {error}", path.display(), error.verdict()));
    }
    Ok(Status::Failed)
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
