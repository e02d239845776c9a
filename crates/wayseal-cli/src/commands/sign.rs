//! `wayseal sign`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use wayseal::wire::{Location, Position};
use wayseal::{Outgoing, PseudonymChange, SendError, Sender, Time};
use wayseal_capture::{Network, PcapWriter};
use wayseal_pki::{Held, Profile, Wallet};

use super::parse_time;
use crate::output::file::{self, Readers};
use crate::{Status, input, output, system_rng};

/// Sign payloads under the certificates of a wallet.
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A wallet from `wayseal pki provision`.
    #[arg(long, value_name = "FILE")]
    wallet: PathBuf,
    /// The application, such as 32 or 0x20, which also selects the profile [default: the certificates' first].
    #[arg(long, value_name = "N", value_parser = wayseal_verify::text::parse_psid)]
    psid: Option<u32>,
    /// The first message's generation time.
    #[arg(long, value_name = "TIME", default_value = "now", value_parser = parse_time)]
    at: Time,
    /// Milliseconds from each message to the next.
    #[arg(long, value_name = "MS", default_value_t = 100)]
    interval: u32,
    /// Seconds under each pseudonym.
    #[arg(long, value_name = "S", default_value_t = 300)]
    change_every: u32,
    /// The generation location in degrees, which a DENM needs.
    #[arg(long, value_name = "LAT,LON", allow_hyphen_values = true, value_parser = parse_location)]
    location: Option<Location>,
    /// SPDUs back to back, a line of hex for each, or a capture.
    #[arg(long, default_value = "spdu", value_parser = ["spdu", "hex", "pcap"])]
    format: String,
    /// Where to write [default: standard output].
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Files with one payload each. `-` is standard input.
    #[arg(value_name = "PAYLOAD", required = true)]
    payloads: Vec<PathBuf>,
}

fn parse_location(text: &str) -> Result<Location> {
    let degrees = text
        .split_once(',')
        .and_then(|(north, east)| north.trim().parse().ok().zip(east.trim().parse().ok()));
    let position =
        degrees.and_then(|(latitude, longitude)| Position::from_degrees(latitude, longitude));
    Ok(Location {
        position: position.context("give latitude and longitude, such as 48.14,11.58")?,
        elevation: 0,
    })
}

pub(crate) fn run(arguments: &Arguments) -> Result<Status> {
    let wallet = Wallet::open(&arguments.wallet)?;
    let rng = &mut system_rng()?;
    let held = wallet.held()?;
    let credentials = held.iter().map(Held::credential).collect::<Result<Vec<_>, _>>()?;
    let usual = credentials.first().and_then(|it| it.certificate().app_permissions().iter().next());
    let psid =
        arguments.psid.or(usual.map(|it| it.psid)).context("the wallet has no certificate yet")?;
    let mut sender = Sender::new(&credentials, &[]);
    sender.set_pseudonym_change(PseudonymChange::After(Duration::from_secs(
        arguments.change_every.into(),
    )));

    let payloads = arguments.payloads.iter().map(|path| input::whole(path));
    let payloads = payloads.collect::<Result<Vec<_>, _>>()?;
    let out = arguments.out.as_deref();
    out.filter(|path| *path != "-").map_or(Ok(()), file::check)?;

    let signed = wallet.with_rotation(&mut sender, |sender| {
        let sign = |(number, payload): (u64, &Vec<u8>)| {
            let now = arguments.at + Duration::from_millis(number * u64::from(arguments.interval));
            let mut message = Outgoing::new(psid, payload, now);
            message.location = arguments.location;
            let room = &mut vec![0; payload.len() + 1024];
            sender.sign(&message, rng, room).map(|sent| (now, sent.signer, sent.spdu.to_vec()))
        };
        (0..).zip(&payloads).map(sign).collect::<Result<Vec<_>, _>>()
    });
    let signed = match signed.with_context(|| arguments.wallet.display().to_string())? {
        Err(error @ (SendError::RanOut { .. } | SendError::NotYet { .. })) => {
            output::complain(format_args!(
                "{}: {error}; `wayseal pki provision` issues more",
                arguments.wallet.display()
            ));
            return Ok(Status::Failed);
        }
        other => other?,
    };
    let mut bytes = Vec::new();
    match arguments.format.as_str() {
        "pcap" => {
            let network = if wallet.profile() == Profile::Us {
                Network::Wsmp(psid)
            } else {
                Network::GeoNetworking
            };
            let mut writer = PcapWriter::new(&mut bytes)?;
            signed.iter().try_for_each(|(time, signer, spdu)| {
                writer.write(*time, signer.mac_address(), network, spdu)
            })?;
        }
        "hex" => bytes
            .extend(signed.iter().flat_map(|(.., spdu)| (hex::encode(spdu) + "\n").into_bytes())),
        _ => bytes.extend(signed.iter().flat_map(|(.., spdu)| spdu)),
    }
    file::write(out, &bytes, Readers::Anyone)?;
    Ok(Status::Passed)
}
