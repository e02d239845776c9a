//! `wayseal sign`.

mod payloads;
mod signing;
mod sink;

use std::net::SocketAddr;
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use wayseal::wire::{Location, Position};
use wayseal::{Credential, PseudonymChange, SendError, Sender, SigningKey, Time};
use wayseal_pki::{Profile, Wallet, public_key_among};
use wayseal_verify::text::counted;

use super::keys::{self, TokenChoice};
use super::terms::parse_numbers;
use super::{parse_seconds, parse_time};
use crate::{Status, input, output, udp};
use payloads::{Capture, Payload};
use signing::Signing;
use sink::Format;

/// Sign payloads under the certificates of a wallet, or with a key from a file or a token.
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A wallet from `wayseal pki provision`, `enrol fetch` or `wallet import`.
    #[arg(long, value_name = "FILE", required_unless_present = "cert", conflicts_with_all = ["cert", "key", "certs"])]
    wallet: Option<PathBuf>,
    /// Certificates to sign under, with --key or a token: a file or a folder.
    #[arg(long, value_name = "PATH")]
    cert: Vec<PathBuf>,
    /// Their private keys in PKCS#8: a file or a folder.
    #[arg(long, value_name = "PATH", conflicts_with = "pkcs11")]
    key: Vec<PathBuf>,
    /// Their issuer, if they are implicit.
    #[arg(long, value_name = "PATH")]
    certs: Vec<PathBuf>,
    #[command(flatten)]
    token: TokenChoice,
    /// The application, such as 32 or 0x20, which also selects the profile [default: the certificates' first]. With --capture, only its messages are signed.
    #[arg(long, value_name = "N", value_parser = wayseal_verify::text::parse_psid)]
    psid: Option<u32>,
    /// The first message's generation time [default: now].
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    at: Option<Time>,
    /// Milliseconds from each message to the next [default: 100, or as in the capture].
    #[arg(long, value_name = "MS")]
    interval: Option<u32>,
    /// Seconds under each pseudonym.
    #[arg(long, value_name = "S", default_value_t = 300)]
    change_every: u32,
    /// The generation location in degrees, which a DENM needs, and metres above the ellipsoid [default: 0].
    #[arg(long, value_name = "LAT,LON[,METRES]", allow_hyphen_values = true, value_parser = parse_location)]
    location: Option<Location>,
    /// Have each message expire this long after it was generated, such as 2h.
    #[arg(long, value_name = "DURATION", value_parser = parse_seconds)]
    expires: Option<NonZeroU32>,
    /// SPDUs back to back, a line of hex for each, or a capture.
    #[arg(long, value_enum, default_value_t = Format::Spdu, ignore_case = true)]
    format: Format,
    /// Where to write [default: standard output, unless --send is given].
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Send each message as a datagram, when its time has come.
    #[arg(long, value_name = "udp://HOST:PORT", value_parser = udp::parse_address)]
    send: Option<SocketAddr>,
    /// Sign the payloads of this capture again, in order, each under its own PSID.
    #[arg(long, value_name = "FILE", conflicts_with = "payloads")]
    capture: Option<PathBuf>,
    /// Files with one payload each. `-` is standard input.
    #[arg(value_name = "PAYLOAD", required_unless_present = "capture")]
    payloads: Vec<PathBuf>,
}

fn parse_location(text: &str) -> Result<Location> {
    let (position, metres) = match parse_numbers(text).as_deref() {
        Some(&[latitude, longitude]) => (Position::from_degrees(latitude, longitude), 0.0),
        Some(&[latitude, longitude, metres]) => {
            (Position::from_degrees(latitude, longitude), metres)
        }
        _ => (None, 0.0),
    };
    let position = position.context("give latitude and longitude, such as 48.14,11.58")?;
    Location::new(position, metres).context("an elevation is from -409.5 to 6143.9 metres")
}

pub(crate) fn run(arguments: &Arguments) -> Result<Status> {
    let wallet = arguments.wallet.as_deref().map(Wallet::open).transpose()?;
    let [own, authorities] =
        [input::certificates(&arguments.cert)?, input::certificates(&arguments.certs)?];
    let [mut certificates, authorities] = [keys::parse_all(&own)?, keys::parse_all(&authorities)?];
    let token = arguments.token.open()?;
    let held = match (&wallet, &token) {
        (Some(wallet), _) => wallet.held()?,
        (None, Some(_)) => Vec::new(),
        (None, None) if arguments.key.is_empty() => anyhow::bail!("--cert needs --key, or a token"),
        (None, None) => keys::pair(&certificates, &authorities, &arguments.key)?,
    };
    if wallet.is_some() {
        certificates =
            held.iter().map(|it| Ok(*it.credential()?.certificate())).collect::<Result<_>>()?;
    }
    let first = certificates.first().context("there is no certificate to sign under yet")?;
    let mut in_token = Vec::new();
    if let Some(token) = &token {
        for (index, certificate) in certificates.iter().enumerate() {
            let public = held.get(index).map_or_else(
                || public_key_among(certificate, &authorities),
                |it| Ok(it.key.public_key()),
            )?;
            in_token.push(
                token.find(public).with_context(|| format!("certificate {}", certificate.id()))?,
            );
        }
    }
    let key_of = |index: usize| match in_token.get(index) {
        Some(key) => key as &dyn SigningKey,
        None => &held[index].key,
    };
    let credentials = Vec::from_iter(
        certificates.iter().enumerate().map(|(index, it)| Credential::new(*it, key_of(index))),
    );
    let mut sender = Sender::new(&credentials, &[]);
    sender.set_pseudonym_change(PseudonymChange::After(Duration::from_secs(
        arguments.change_every.into(),
    )));
    // The curve makes no difference to the framing.
    let profile =
        wallet.as_ref().map_or(Profile::of(first, wayseal::ec::Curve::NistP256), Wallet::profile);
    let usual = first.app_permissions().iter().next().map(|it| it.psid);

    match arguments.sign_all(sender, wallet.as_ref(), profile, usual) {
        Err(error)
            if matches!(
                error.downcast_ref(),
                Some(SendError::RanOut { .. } | SendError::NotYet { .. })
            ) =>
        {
            let source = arguments
                .wallet
                .iter()
                .chain(&arguments.cert)
                .next()
                .map(|it| it.display().to_string());
            let remedy = "`wayseal pki provision` or `wayseal enrol fetch` gets more";
            output::complain(format_args!("{}: {error}; {remedy}", source.unwrap_or_default()));
            Ok(Status::Failed)
        }
        Err(error)
            if arguments.capture.is_some()
                && matches!(error.downcast_ref(), Some(SendError::NotPermitted { .. })) =>
        {
            anyhow::bail!("{error}; --psid signs only one application's messages")
        }
        other => other.map(|()| Status::Passed),
    }
}

impl Arguments {
    fn sign_all(
        &self,
        sender: Sender<&dyn SigningKey>,
        wallet: Option<&Wallet>,
        profile: Profile,
        usual: Option<u32>,
    ) -> Result<()> {
        let Some(path) = &self.capture else {
            let psid = self.psid.or(usual).context("the certificate permits no application")?;
            let payload = |path: &PathBuf| {
                Ok(Payload { psid, data: input::whole(path)?, location: None, delay: None })
            };
            let mut payloads =
                self.payloads.iter().map(payload).collect::<Result<Vec<_>>>()?.into_iter();
            return Signing::new(self, sender, wallet, profile)?.run(|| Ok(payloads.next()));
        };
        let mut capture = Capture::open(path, self.psid)?;
        let mut is_first = true;
        Signing::new(self, sender, wallet, profile)?.run(|| {
            let payload = capture.next_payload()?;
            ensure!(payload.is_some() || !is_first, "{} has no payload to sign", path.display());
            is_first = false;
            Ok(payload)
        })?;
        if capture.left_out > 0 {
            let frames = counted(capture.left_out, "frame");
            output::complain(format_args!(
                "left out {frames} with no payload to sign, or of another application"
            ));
        }
        Ok(())
    }
}
