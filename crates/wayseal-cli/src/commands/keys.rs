//! Keys that are kept outside a wallet: in files, or in a PKCS#11 token.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use wayseal::ec::SecretKey;
use wayseal::wire::Certificate;
use wayseal_pki::token::Token;
use wayseal_pki::{Held, key_files, public_key_among};
use zeroize::Zeroizing;

use crate::input;

const PIN_VARIABLE: &str = "WAYSEAL_PIN";

#[derive(clap::Args)]
pub(super) struct TokenChoice {
    /// The library of a PKCS#11 token.
    #[arg(long, value_name = "MODULE", requires = "token")]
    pkcs11: Option<PathBuf>,
    /// That token's label.
    #[arg(long, value_name = "LABEL", requires = "pkcs11")]
    token: Option<String>,
    /// A file with its PIN [default: the variable WAYSEAL_PIN].
    #[arg(long, value_name = "FILE", requires = "pkcs11")]
    pin_file: Option<PathBuf>,
}

impl TokenChoice {
    pub(super) fn open(&self) -> Result<Option<Token>> {
        let (Some(module), Some(label)) = (&self.pkcs11, &self.token) else { return Ok(None) };
        let pin = Zeroizing::new(match &self.pin_file {
            Some(path) => input::text(path)?,
            None => std::env::var(PIN_VARIABLE)
                .ok()
                .with_context(|| format!("give the PIN in {PIN_VARIABLE}, or with --pin-file"))?,
        });
        Ok(Some(Token::open(module, label, pin.lines().next().unwrap_or_default())?))
    }
}

pub(super) fn parse_all(certificates: &[Vec<u8>]) -> Result<Vec<Certificate<'_>>> {
    Ok(certificates.iter().map(|it| Certificate::parse(it)).collect::<Result<_, _>>()?)
}

/// Each certificate with its keys, from files and folders of keys.
pub(super) fn pair(
    certificates: &[Certificate],
    authorities: &[Certificate],
    keys: &[PathBuf],
) -> Result<Vec<Held>> {
    let mut known = std::collections::HashMap::<Vec<u8>, SecretKey>::new();
    for place in keys {
        let files =
            if place.is_dir() { wayseal_verify::files_in(place)? } else { vec![place.clone()] };
        for path in files {
            let key = key_files::secret_key(&input::key(&path)?)
                .with_context(|| path.display().to_string())?;
            known.insert(key.public_key().to_sec1().as_ref().into(), key);
        }
    }
    ensure!(!certificates.is_empty(), "no certificate was given");
    let held = |certificate: &Certificate| {
        let key = known.get(public_key_among(certificate, authorities)?.to_sec1().as_ref());
        let key = key.with_context(|| {
            format!("none of the keys is that of certificate {}", certificate.id())
        })?;
        let point = certificate.encryption_key().and_then(|it| it.point.whole());
        let decryption_key =
            point.and_then(|it| known.get(&[&[2 + u8::from(it.y_is_odd())], it.x()].concat()));
        Ok(Held::new(certificate.as_bytes().into(), key.clone(), decryption_key.cloned()))
    };
    certificates.iter().map(held).collect()
}
