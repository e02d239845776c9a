//! `wayseal pki`.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::json;
use wayseal::Time;
use wayseal::wire::Certificate;
use wayseal_pki::{Error, Kind, Order, Pki, Settings, VehicleRecord, Wallet, week_of};
use wayseal_store::files::write_public;

use super::{ProfileChoice, parse_time};
use crate::{Status, input, output, system_rng};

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
        /// Replace a PKI that is already there.
        #[arg(long)]
        force: bool,
    },
    /// Enrol vehicles, and issue certificates into FOLDER/wallets/NAME.wallet.
    Provision(Provision),
    /// Sign crl.oer again, for the present week and with a new due date.
    Renew { folder: PathBuf },
    /// Revoke the sender of a message, from now or from the week of its certificate, if that is earlier.
    Revoke {
        folder: PathBuf,
        /// The message, in any kind of file that `verify` reads.
        message: PathBuf,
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

#[derive(clap::Args)]
struct Provision {
    folder: PathBuf,
    /// A name of letters, digits, `-`, `_` and `.`. Repeat it to shuffle several vehicles' requests together.
    #[arg(long, value_name = "NAME", required = true, value_parser = parse_name)]
    vehicle: Vec<String>,
    /// How many weeks.
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=1200))]
    weeks: u16,
    /// A time in the first week.
    #[arg(long, value_name = "TIME", default_value = "now", value_parser = parse_time)]
    from: Time,
    /// Issue a roadside unit's application certificates, and write the first to NAME.oer beside the wallet.
    #[arg(long)]
    application: bool,
    /// Set aside a file that is not this vehicle's wallet. If its wallet is lost, revoke that and enrol the name again.
    #[arg(long)]
    force: bool,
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
    let out = &mut io::stdout().lock();
    match &arguments.action {
        Action::Init { folder, profile, start, force } => {
            let mut settings = Settings::new(profile.profile()?, *start);
            settings.now = parse_time("now")?;
            Pki::create(Some(&folder.join(Pki::FILE)), *force, &settings, rng)?.export(folder)?;
            writeln!(
                out,
                "Founded a PKI in {}. Receivers need its root.oer, certs and crl.oer.",
                wayseal_verify::text::printable(&folder.to_string_lossy())
            )?;
        }
        Action::Provision(provision) => provision.run(out)?,
        Action::Renew { folder } => {
            let pki = open(folder)?;
            pki.renew(parse_time("now")?, rng)?;
            pki.export(folder)?;
            output::say(format_args!("Wrote {}.", folder.join("crl.oer").display()))?;
        }
        Action::Revoke { folder, message, item } => {
            let pki = open(folder)?;
            let vehicle = pki.revoke(&input::one_spdu(message, *item)?, parse_time("now")?, rng)?;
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

impl Provision {
    fn run(&self, out: &mut impl Write) -> Result<()> {
        let pki = open(&self.folder)?;
        let names: BTreeSet<&str> = self.vehicle.iter().map(String::as_str).collect();
        let kind = if self.application { Kind::Application } else { Kind::Pseudonym };
        let order = Order { kind, first_week: week_of(self.from)?, weeks: self.weeks };
        let replace_at = self.force.then_some(parse_time("now")?);
        pki.provision_files(&self.folder, &names, order, replace_at, &mut system_rng()?)?;
        pki.export(&self.folder)?;
        if self.application {
            names.iter().try_for_each(|name| self.write_certificate(name))?;
        }
        for vehicle in pki.vehicles()?.iter().filter(|it| names.contains(it.name.as_str())) {
            write_record(out, vehicle)?;
        }
        Ok(())
    }

    fn write_certificate(&self, name: &str) -> Result<()> {
        let wallet = Pki::wallet_path(&self.folder, name);
        let is_current = |bytes: &[u8]| {
            Certificate::parse(bytes).is_ok_and(|it| it.validity().contains(self.from))
        };
        let all = Wallet::open(&wallet)?.held()?;
        let current =
            all.iter().rfind(|it| it.decryption_key.is_some() && is_current(&it.certificate));
        if let Some(held) = current {
            write_public(&wallet.with_extension("oer"), &held.certificate)?;
        }
        Ok(())
    }
}
