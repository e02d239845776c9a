//! `wayseal wallet`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use wayseal::ec::butterfly::ExpansionKey;
use wayseal::ec::{Curve, SecretKey};
use wayseal::wire::{Certificate, Spdu};
use wayseal_pki::{Error, Held, Seeds, Wallet, archive, key_files};
use wayseal_store::files::{write_public, write_secret};
use wayseal_verify::text::counted;
use zeroize::{Zeroize, Zeroizing};

use super::keys::{self, TokenChoice};
use crate::{Status, input, output, system_rng};

/// Move certificates and keys out of a wallet, or into one.
#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Write each certificate to DIR/certs in COER, and its keys to DIR/keys in PKCS#8.
    Export(Export),
    /// Add an SCMS's download, or certificates with their keys. A missing wallet is made.
    Import(Import),
}

#[derive(clap::Args)]
struct Export {
    wallet: PathBuf,
    /// The folder. Each file is named by its certificate's HashedId8.
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Write the keys in DER, and not in PEM.
    #[arg(long, conflicts_with = "pkcs11")]
    der: bool,
    // With a token, the signing keys go there, and no key is written.
    #[command(flatten)]
    token: TokenChoice,
}

#[derive(clap::Args)]
struct Import {
    wallet: PathBuf,
    /// With --seeds, the zip files of a download. With --key, certificates or folders of them.
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// JSON with seed_private, expansion_key, encryption_seed_private and encryption_expansion_key, in hex.
    #[arg(long, value_name = "FILE", required_unless_present = "key", conflicts_with = "key")]
    seeds: Option<PathBuf>,
    /// Private keys in PKCS#8: a file or a folder.
    #[arg(long, value_name = "PATH")]
    key: Vec<PathBuf>,
    /// The certificates' issuer: a file, a folder or a chain file.
    #[arg(long, value_name = "PATH")]
    certs: Vec<PathBuf>,
}

pub(crate) fn run(arguments: &Arguments) -> Result<Status> {
    match &arguments.action {
        Action::Export(export) => export.run(),
        Action::Import(import) => import.run(),
    }
    .map(|()| Status::Passed)
}

impl Export {
    fn run(&self) -> Result<()> {
        let wallet = Wallet::open(&self.wallet)?;
        let all = wallet.held()?;
        ensure!(!all.is_empty(), "the wallet has no certificate yet");
        let token = self.token.open()?;
        for held in &all {
            let id = Certificate::parse(&held.certificate)?.id();
            if let Some(token) = &token {
                token.import(&held.key)?;
            } else {
                self.write_key(&id.to_string(), &held.key)?;
                held.decryption_key
                    .iter()
                    .try_for_each(|key| self.write_key(&format!("{id}.encryption"), key))?;
            }
            write_public(&self.out.join(format!("certs/{id}.oer")), &held.certificate)?;
        }
        if !wallet.authority().is_empty() {
            write_public(&self.out.join("issuer.oer"), wallet.authority())?;
        }
        let place = if token.is_some() {
            "the token".into()
        } else {
            self.out.join("keys").display().to_string()
        };
        let certificates = counted(all.len() as u64, "certificate");
        Ok(output::say(format_args!(
            "Wrote {certificates} to {}, and the keys to {place}.",
            self.out.join("certs").display()
        ))?)
    }

    /// A file of that name can only be this key, from an earlier export.
    fn write_key(&self, name: &str, key: &SecretKey) -> Result<()> {
        let path = |extension| self.out.join(format!("keys/{name}.{extension}"));
        if self.der {
            Ok(write_secret(&path("der"), &key_files::secret_key_der(key)?, true)?)
        } else {
            Ok(write_secret(&path("pem"), key_files::secret_key_pem(key)?.as_bytes(), true)?)
        }
    }
}

/// The seeds, and any `issuer_certificate` beside them.
fn read_seeds(path: &Path) -> Result<(Seeds, Option<Vec<u8>>)> {
    let mut fields: Value = serde_json::from_str(&Zeroizing::new(input::text(path)?))?;
    let mut bytes = |name: &str| {
        let Some(Value::String(text)) = fields.get_mut(name) else {
            anyhow::bail!("it has no {name}")
        };
        let bytes = hex::decode(text.trim().trim_start_matches("0x")).map(Zeroizing::new);
        text.zeroize();
        bytes.ok().with_context(|| format!("{name} is not in hex"))
    };
    let mut seed = |key: &str, expansion: &str| {
        let secret = SecretKey::from_bytes(Curve::NistP256, &bytes(key)?)
            .with_context(|| format!("{key} is no key of P-256"))?;
        let raw = bytes(expansion)?[..]
            .try_into()
            .ok()
            .with_context(|| format!("{expansion} must have 16 bytes"))?;
        anyhow::Ok((secret, ExpansionKey::from_bytes(raw)))
    };
    let seeds = Seeds {
        signing: seed("seed_private", "expansion_key")?,
        encryption: seed("encryption_seed_private", "encryption_expansion_key")?,
    };
    Ok((seeds, bytes("issuer_certificate").ok().map(|it| it.to_vec())))
}

fn open_download(path: &Path, seeds: &Seeds, authorities: &[Certificate]) -> Result<Vec<Held>> {
    let mut by_issuer = BTreeMap::<_, Vec<_>>::new();
    for response in archive::read(&input::whole(path)?)? {
        let signer = Spdu::parse(&response.spdu).ok().and_then(|it| it.signed()?.signer.id());
        let signer = signer
            .with_context(|| format!("{} is no signed response", archive::name_of(&response)))?;
        by_issuer.entry(signer).or_default().push(response);
    }
    ensure!(!by_issuer.is_empty(), "it has no entry with a name such as 1A9_0");
    let mut all = Vec::new();
    for (id, responses) in by_issuer {
        let issuer = authorities.iter().find(|it| it.id() == id).ok_or(Error::NeedsIssuer(id))?;
        all.extend(seeds.open(issuer, &responses, &mut system_rng()?)?);
    }
    Ok(all)
}

impl Import {
    fn run(&self) -> Result<()> {
        let mut authorities = input::certificates(&self.certs)?;
        let seeds = self
            .seeds
            .as_deref()
            .map(|path| read_seeds(path).with_context(|| path.display().to_string()))
            .transpose()?;
        authorities.extend(seeds.as_ref().and_then(|(_, issuer)| issuer.clone()));
        let authorities = keys::parse_all(&authorities)?;
        let mut all = Vec::new();
        if let Some((seeds, _)) = &seeds {
            for path in &self.files {
                all.extend(
                    open_download(path, seeds, &authorities)
                        .with_context(|| path.display().to_string())?,
                );
            }
        } else {
            all = keys::pair(
                &keys::parse_all(&input::certificates(&self.files)?)?,
                &authorities,
                &self.key,
            )?;
        }
        let wallet = Wallet::import(&self.wallet, &all, &authorities, &mut system_rng()?)?;
        let certificates = counted(all.len() as u64, "certificate");
        Ok(output::say(format_args!(
            "Imported {certificates}. {} has {}.",
            self.wallet.display(),
            wallet.count()?
        ))?)
    }
}
