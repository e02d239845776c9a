//! `wayseal pki register` and `wayseal pki serve`.

use std::net::{SocketAddr, TcpListener};
use std::num::NonZeroU32;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use wayseal_enrol::Server;
use wayseal_enrol::http::{self, Options, Tls};
use wayseal_pki::{Device, Profile};

use super::{open, parse_name};
use crate::commands::enrol::parse_url;
use crate::commands::terms::Scope;
use crate::{input, output, system_rng, udp};

#[derive(clap::Args)]
pub(super) struct Register {
    folder: PathBuf,
    /// A name of letters, digits, `-`, `_` and `.`.
    #[arg(long, value_name = "NAME", value_parser = parse_name)]
    vehicle: String,
    /// The file from `wayseal enrol init`, or the device's canonical public key in PEM or DER.
    #[arg(value_name = "FILE")]
    file: PathBuf,
    /// The canonical id, if the file is a bare key [default: the name].
    #[arg(long, value_name = "TEXT")]
    id: Option<String>,
    /// The same in hex, for an id that is no text.
    #[arg(long, value_name = "HEX", conflicts_with = "id")]
    id_hex: Option<String>,
    #[command(flatten)]
    scope: Scope,
}

impl Register {
    pub(super) fn run(&self) -> Result<()> {
        let pki = open(&self.folder)?;
        let given = self.id_hex.as_ref().map(hex::decode).transpose().context("--id-hex")?;
        let given = given.or(self.id.clone().map(String::into_bytes));
        let device = Device::from_file(
            &input::key(&self.file)?,
            given.as_deref().unwrap_or(self.vehicle.as_bytes()),
        );
        let device = device.with_context(|| self.file.display().to_string())?;
        ensure!(
            given.is_none_or(|id| id == device.id()),
            "{} has another canonical id",
            self.file.display()
        );
        let limits = self.scope.terms(pki.profile())?;
        pki.register(&self.vehicle, &device, self.scope.kind(), &limits, &mut system_rng()?)?;
        Ok(output::say(format_args!("Registered {}.", self.vehicle))?)
    }
}

#[derive(clap::Args)]
pub(super) struct Serve {
    folder: PathBuf,
    /// Where to listen. The port 0 takes a free one.
    #[arg(long, value_name = "HOST:PORT", default_value = "127.0.0.1:8080", value_parser = parse_address)]
    listen: SocketAddr,
    /// Where devices reach the server, which Europe's trust lists tell them [default: where it listens].
    #[arg(long, value_name = "URL", value_parser = parse_url)]
    url: Option<String>,
    /// Speak HTTPS, with the certificates in this PEM file.
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// Their private key, in PEM.
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// The most requests a second from one address.
    #[arg(long, value_name = "N", default_value = "1000")]
    rate: NonZeroU32,
}

fn parse_address(text: &str) -> Result<SocketAddr> {
    udp::parse_address(text).ok().context("an address is HOST:PORT, such as 127.0.0.1:8080")
}

impl Serve {
    pub(super) fn run(&self) -> Result<()> {
        let pki = open(&self.folder)?;
        let protocol =
            if pki.profile() == Profile::Us { "IEEE 1609.2.1" } else { "ETSI TS 102 941" };
        ensure!(
            pki.profile() == Profile::Us
                || self.url.is_some()
                || !self.listen.ip().is_unspecified(),
            "the trust list must tell devices an address; give one with --url"
        );
        let tls = match (&self.tls_cert, &self.tls_key) {
            (Some(certificates), Some(key)) => {
                Some(Tls::new(&input::key(certificates)?, &input::key(key)?)?)
            }
            _ => None,
        };
        let listener = TcpListener::bind(self.listen)
            .with_context(|| format!("cannot listen on {}", self.listen))?;
        let own = format!(
            "{}://{}",
            if tls.is_some() { "https" } else { "http" },
            listener.local_addr()?
        );
        let server = Server::new(pki, self.url.as_ref().unwrap_or(&own))?;
        let options = Options {
            tls,
            requests_per_second: self.rate,
            clock: wayseal_capture::live::now,
            complain: |peer, path, why| {
                output::complain(format_args!("{peer}: {path:.200}: {why}"))
            },
        };
        output::say(format_args!("Serving {protocol} at {own}"))?;
        match http::serve(listener, &server, &options, &mut system_rng()?)? {}
    }
}
