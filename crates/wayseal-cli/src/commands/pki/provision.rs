//! `wayseal pki provision`.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use wayseal::wire::Certificate;
use wayseal_pki::{Kind, Order, Pki, key_files};
use wayseal_store::files::write_public;

use super::{open, parse_name, write_record};
use crate::commands::parse_time;
use crate::commands::terms::Choices;
use crate::{input, output, system_rng};

#[derive(clap::Args)]
pub(super) struct Arguments {
    folder: PathBuf,
    /// A name of letters, digits, `-`, `_` and `.`. Repeat it to shuffle several vehicles' requests together.
    #[arg(long, value_name = "NAME", required = true, value_parser = parse_name)]
    vehicle: Vec<String>,
    #[command(flatten)]
    choices: Choices,
    /// Certify this key, in PEM or DER, and write FOLDER/wallets/NAME.oer in place of a wallet.
    #[arg(long, value_name = "FILE", conflicts_with_all = ["count", "force"])]
    public_key: Option<PathBuf>,
    /// Set aside a file that is not this vehicle's wallet. If its wallet is lost, revoke that and enrol the name again.
    #[arg(long)]
    force: bool,
}

impl Arguments {
    pub(super) fn run(&self, out: &mut impl Write) -> Result<()> {
        let pki = open(&self.folder)?;
        let names: BTreeSet<&str> = self.vehicle.iter().map(String::as_str).collect();
        let order = self.choices.order(pki.profile())?;
        if let Some(path) = &self.public_key {
            let [name] = &self.vehicle[..] else { bail!("--public-key is for one vehicle") };
            self.certify(&pki, name, path, &order)?;
        } else {
            let replace_at = self.force.then_some(parse_time("now")?);
            pki.provision_files(&self.folder, &names, &order, replace_at, &mut system_rng()?)?;
            pki.export(&self.folder)?;
            if order.kind == Kind::Application {
                names.iter().try_for_each(|name| self.write_certificate(&pki, name, &order))?;
            }
        }
        for vehicle in pki.vehicles()?.iter().filter(|it| names.contains(it.name.as_str())) {
            write_record(out, vehicle)?;
        }
        Ok(())
    }

    fn certificate_path(&self, name: &str) -> PathBuf {
        Pki::wallet_path(&self.folder, name).with_extension("oer")
    }

    /// The certificates of several weeks lie back to back.
    fn certify(&self, pki: &Pki, name: &str, path: &Path, order: &Order) -> Result<()> {
        let key = key_files::public_key(&input::key(path)?)
            .with_context(|| path.display().to_string())?;
        let certificates = pki.certify(name, &key, order, &mut system_rng()?)?;
        write_public(&self.certificate_path(name), &certificates.concat())?;
        Ok(output::say(format_args!("Wrote {}.", self.certificate_path(name).display()))?)
    }

    /// The first of this order, for whoever encrypts to the unit.
    fn write_certificate(&self, pki: &Pki, name: &str, order: &Order) -> Result<()> {
        let wallet = wayseal_pki::Wallet::open(&Pki::wallet_path(&self.folder, name))?;
        let is_current = |bytes: &[u8]| {
            Certificate::parse(bytes).is_ok_and(|it| it.validity().contains(order.from))
        };
        let all = wallet.held_of(&order.batch(pki.profile()))?;
        if let Some(held) =
            all.iter().rfind(|it| it.decryption_key.is_some() && is_current(&it.certificate))
        {
            write_public(&self.certificate_path(name), &held.certificate)?;
        }
        Ok(())
    }
}
