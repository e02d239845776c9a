//! Taking in certificates and keys that another PKI issued.

use std::path::Path;

use wayseal::signature;
use wayseal::wire::Certificate;

use super::{Owner, Wallet};
use crate::{BatchId, Calendar, Error, Held, Profile, Result, Rng};

impl Wallet {
    /// Adds `all` to the wallet at `path`, which is made if there is none. Each key must be its
    /// certificate's. An implicit certificate's issuer must be among `authorities` to tell that.
    pub fn import(
        path: &Path,
        all: &[Held],
        authorities: &[Certificate],
        rng: Rng,
    ) -> Result<Self> {
        let first = all.first().ok_or(Error::Invalid("there is no certificate to import"))?;
        let issuer_of = |it: &Certificate| {
            authorities.iter().find(|issuer| Some(issuer.id()) == it.issuer().id())
        };
        let mut weeks = Vec::new();
        for held in all {
            let certificate = Certificate::parse(&held.certificate)?;
            if public_key_among(&certificate, authorities)? != held.key.public_key() {
                return Err(Error::Invalid("a key is not that of its certificate"));
            }
            weeks.push(Calendar::SCMS.week_of(certificate.validity().start).unwrap_or(0));
        }
        let certificate = Certificate::parse(&first.certificate)?;
        let existing = path.try_exists()?.then(|| Self::open(path)).transpose()?;
        let profile =
            existing.as_ref().map_or(Profile::of(&certificate, first.key.curve()), Self::profile);
        if all.iter().any(|it| it.key.curve() != profile.curve()) {
            return Err(Error::Invalid(
                "a wallet's keys are all on P-256, or all on brainpoolP256r1",
            ));
        }
        let wallet = match existing {
            Some(wallet) if wallet.device().is_ok() => {
                return Err(Error::Invalid(
                    "a wallet that fetches its own certificates takes no others",
                ));
            }
            Some(wallet) => wallet,
            None => {
                let authority = issuer_of(&certificate).map(|it| it.as_bytes().to_vec());
                Owner::generate("imported", profile, authority.unwrap_or_default(), rng)
                    .save(Some(path), false)?
            }
        };
        wayseal_store::database::transaction(&wallet.db, || {
            all.iter().zip(weeks).try_for_each(|(held, i)| {
                wallet.keep(&BatchId::of(&[&held.certificate]), [(i, 0, held)])
            })
        })?;
        Ok(wallet)
    }
}

/// The key of a certificate. That of an implicit one needs its issuer among `authorities`.
pub fn public_key_among(
    certificate: &Certificate,
    authorities: &[Certificate],
) -> Result<wayseal::ec::PublicKey> {
    let issuer = authorities.iter().find(|it| Some(it.id()) == certificate.issuer().id());
    let issuer = issuer.and_then(|it| Some((it, signature::public_key(it, None)?)));
    if let (true, None, Some(id)) = (certificate.is_implicit(), issuer, certificate.issuer().id()) {
        return Err(Error::NeedsIssuer(id));
    }
    signature::public_key(certificate, issuer.as_ref().map(|(it, key)| (*it, key)))
        .ok_or(Error::Invalid("a certificate has no valid key"))
}
