//! `wayseal pki`.

mod provision;
mod serve;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::json;
use wayseal::Time;
use wayseal::wire::Certificate;
use wayseal_pki::{Error, Pki, Profile, Settings, VehicleRecord};
use wayseal_verify::text::parse_psid;

use super::{ProfileChoice, parse_time};
use crate::input::{self, Item};
use crate::{Status, output, system_rng};

/// Run the authorities of a test PKI.
#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Found the authorities in a folder, and write its root.oer, certs/ and crl.oer.
    Init {
        folder: PathBuf,
        #[command(flatten)]
        profile: ProfileChoice,
        /// The authorities are valid from a year before this.
        #[arg(long, value_name = "TIME", default_value = "now", value_parser = parse_time)]
        start: Time,
        /// Let a European PKI grant this PSID, besides ETSI's applications.
        #[arg(long, value_name = "PSID", value_parser = parse_psid)]
        permit: Vec<u32>,
        /// Replace a PKI that is already there.
        #[arg(long)]
        force: bool,
    },
    /// Enrol vehicles, and issue certificates into FOLDER/wallets/NAME.wallet.
    Provision(provision::Arguments),
    /// Let a device enrol over the network. The options limit what it can get.
    Register(serve::Register),
    /// Answer devices over HTTP: by ETSI TS 102 941 for `eu`, and by IEEE 1609.2.1 for `us`.
    Serve(serve::Serve),
    /// Sign crl.oer again, for the present week and with a new due date.
    Renew { folder: PathBuf },
    /// Revoke a vehicle, from now or from the week of the message or certificate, if that is earlier.
    Revoke {
        folder: PathBuf,
        /// One of its messages or certificates, in any kind of file that `verify` reads.
        #[arg(required_unless_present = "vehicle")]
        file: Option<PathBuf>,
        /// Its name, in place of a file.
        #[arg(long, value_name = "NAME", conflicts_with_all = ["file", "item"])]
        vehicle: Option<String>,
        /// Which frame, if the file has more than one.
        #[arg(long, value_name = "N")]
        item: Option<u64>,
    },
    /// Show the enrolled vehicles.
    List {
        folder: PathBuf,
        /// A table, or one JSON object for each vehicle.
        #[arg(long, default_value = "table", value_parser = ["table", "jsonl"])]
        format: String,
    },
}

fn parse_name(name: &str) -> Result<String> {
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c))
        && name.starts_with(char::is_alphanumeric);
    ensure!(
        is_plain && name.len() <= 64,
        "a name starts with a letter or digit, and has up to 64 of those, `-`, `_` and `.`"
    );
    Ok(name.into())
}

/// Also writes the public files again, in case the last command was killed before it could.
fn open(folder: &Path) -> Result<Pki> {
    let pki = Pki::open(&folder.join(Pki::FILE))?;
    pki.export(folder)?;
    Ok(pki)
}

/// Reading needs no right to write, so public files that cannot be brought up to date are only reported.
fn vehicles(folder: &Path) -> Result<Vec<VehicleRecord>> {
    let pki = Pki::open(&folder.join(Pki::FILE))?;
    match pki.export(folder) {
        Ok(()) | Err(Error::Store(wayseal_store::Error::ReadOnly)) => {}
        Err(error) => output::complain(error),
    }
    Ok(pki.vehicles()?)
}

pub(crate) fn run(arguments: &Arguments) -> Result<Status> {
    let rng = &mut system_rng()?;
    let out = &mut io::stdout();
    match &arguments.action {
        Action::Init { folder, profile, start, permit, force } => {
            let mut settings = Settings::new(profile.profile()?, *start);
            ensure!(
                permit.is_empty() || settings.profile != Profile::Us,
                "a PKI of the US grants any PSID; leave out --permit"
            );
            settings.more_psids.clone_from(permit);
            settings.now = parse_time("now")?;
            Pki::create(Some(&folder.join(Pki::FILE)), *force, &settings, rng)?.export(folder)?;
            writeln!(
                out,
                "Founded a PKI in {}. Receivers need its root.oer, certs and crl.oer.",
                wayseal_verify::text::printable(&folder.to_string_lossy())
            )?;
        }
        Action::Provision(provision) => provision.run(out)?,
        Action::Register(register) => register.run()?,
        Action::Serve(serve) => serve.run()?,
        Action::Renew { folder } => {
            let pki = open(folder)?;
            pki.renew(parse_time("now")?, rng)?;
            pki.export(folder)?;
            output::say(format_args!("Wrote {}.", folder.join("crl.oer").display()))?;
        }
        Action::Revoke { folder, file, vehicle, item } => {
            let pki = open(folder)?;
            let now = parse_time("now")?;
            let vehicle =
                match file.as_deref().map(|path| input::one_item(path, *item)).transpose()? {
                    Some(Item::Spdu(spdu)) => pki.revoke(&spdu, now, rng)?,
                    Some(Item::Certificate(bytes)) => {
                        pki.revoke_holder(&Certificate::parse(&bytes)?, now, rng)?
                    }
                    None => pki.revoke_vehicle(vehicle.as_deref().unwrap_or_default(), now, rng)?,
                };
            pki.export(folder)?;
            write_record(out, &vehicle)?;
        }
        Action::List { folder, format } if format == "jsonl" => {
            for VehicleRecord { name, certificates, covered, revoked_from, .. } in vehicles(folder)?
            {
                let [from, until, revoked_from] =
                    [covered.map(|it| it.0), covered.map(|it| it.1), revoked_from]
                        .map(|it| it.map(|it| it.to_string()));
                let row = json!({ "vehicle": name, "certificates": certificates, "from": from, "until": until, "revoked_from": revoked_from });
                writeln!(out, "{}", wayseal_verify::text::ascii_json(&row))?;
            }
        }
        Action::List { folder, .. } => {
            vehicles(folder)?.iter().try_for_each(|vehicle| write_record(out, vehicle))?
        }
    }
    Ok(Status::Passed)
}

fn write_record(out: &mut impl Write, vehicle: &VehicleRecord) -> io::Result<()> {
    let covered =
        vehicle.covered.map_or_else(String::new, |(from, until)| format!("  {from} to {until}"));
    let revoked =
        vehicle.revoked_from.map_or_else(String::new, |from| format!("  revoked from {from}"));
    writeln!(
        out,
        "{:20} {:6} certificates{covered}{revoked}",
        wayseal_verify::text::printable(&vehicle.name).to_string(),
        vehicle.certificates
    )
}
