//! The authorities. Each reads and writes only the tables that carry its name.

pub(crate) mod certifiers;
pub(crate) mod crl_signer;
pub(crate) mod linkage;
pub(crate) mod pseudonym;
pub(crate) mod registration;

use rusqlite::{Connection, params};
use wayseal::Credential;
use wayseal::ec::SecretKey;
use wayseal::wire::Certificate;
use zeroize::Zeroizing;

use crate::{Error, Profile, Result};
use wayseal_store::database;

/// An authority's certificate and key.
pub(crate) struct Identity {
    pub(crate) certificate: Vec<u8>,
    key: SecretKey,
}

impl Identity {
    fn save(&self, db: &Connection, role: &str) -> Result<()> {
        Ok(database::execute(
            db,
            "INSERT INTO identity VALUES (?, ?, ?)",
            params![role, self.certificate, self.key.expose_bytes()],
        )?)
    }

    fn load(db: &Connection, profile: Profile, role: &str) -> Result<Self> {
        let (certificate, key) =
            database::row(db, "SELECT certificate, key FROM identity WHERE role = ?", [role])?;
        Ok(Self { certificate, key: secret_key(profile, key)? })
    }

    fn credential(&self) -> Result<Credential<'_>> {
        Ok(Credential::new(Certificate::parse(&self.certificate)?, self.key.clone()))
    }
}

pub(crate) fn secret_key(profile: Profile, bytes: Vec<u8>) -> Result<SecretKey> {
    SecretKey::from_bytes(profile.curve(), &Zeroizing::new(bytes))
        .ok_or(Error::Invalid("the store has a damaged key"))
}

/// Anyone may read these.
pub(crate) fn certificate_of(db: &Connection, role: &str) -> Result<Vec<u8>> {
    Ok(database::row(db, "SELECT certificate FROM identity WHERE role = ?", [role])
        .map(|(certificate,)| certificate)?)
}
