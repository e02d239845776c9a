//! Checks and measurements against a real Kafka broker. They need Java, Maven and kcat.

pub(crate) mod broker;
mod crashes;
mod speed;

use std::fs;

use anyhow::{Result, ensure};
use broker::{Broker, PASSWORD};

use crate::service::{Service, wait_until, wayseal};

const TRUST: &str = "--trust samples/root.oer --certs samples/ca.oer";

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Measure records a second of processor time, and kill nothing.
    #[arg(long)]
    speed: bool,
    /// Use the optimised build. --speed always does.
    #[arg(long)]
    release: bool,
    /// Each sends ten messages a second [default: 30, or 200 with --speed].
    #[arg(long)]
    vehicles: Option<usize>,
}

pub(crate) fn run(&Arguments { speed, release, vehicles }: &Arguments) -> Result<()> {
    let wayseal = wayseal(speed || release)?;
    let mut broker = Broker::start()?;
    if speed {
        return speed::measure(wayseal, &broker, vehicles.unwrap_or(200));
    }
    let records = crashes::check(wayseal, &mut broker, vehicles.unwrap_or(30))?;
    check_tls(wayseal, &broker, records)
}

/// The topic `keyed` has that many `records`.
fn check_tls(wayseal: &str, broker: &Broker, records: usize) -> Result<()> {
    let authority = format!("ssl.ca.location={}", broker.folder.join("broker.pem").display());
    for (name, password, authority, refusal) in [
        ("right", PASSWORD, &*authority, None),
        ("password", "not-the-password", &authority, Some("Authentication failed")),
        ("authority", PASSWORD, "", Some("certificate verify failed")),
    ] {
        let properties = broker.folder.join(format!("{name}.properties"));
        let login = "security.protocol=SASL_SSL\nsasl.mechanism=PLAIN\nsasl.username=wayseal";
        fs::write(&properties, format!("{login}\nsasl.password={password}\n{authority}"))?;
        let (address, file) = (broker.secure_address, properties.display());
        let arguments = format!("verify {TRUST} --kafka-config {file} kafka://{address}/keyed");
        let mut verifier = Service::start(wayseal, &arguments, &properties.with_extension("log"))?;
        match refusal {
            None => verifier.wait_for("wayseal_frames_total", records)?,
            Some(refusal) => {
                wait_until(refusal, || Ok(verifier.process.said()?.contains(refusal)))?
            }
        }
        ensure!(!verifier.process.said()?.contains(password), "the password was printed");
    }
    println!("TLS and SASL work, and a wrong password or certificate is named.");
    Ok(())
}
