//! The authorities. Each reads and writes only the tables that carry its name, except that the
//! enrolment and registration authorities share their list of vehicles.

pub(crate) mod crl_signer;
pub(crate) mod enrolment;
pub(crate) mod hierarchy;
pub(crate) mod linkage;
pub(crate) mod pseudonym;
pub(crate) mod registration;

use rusqlite::Connection;
use wayseal::ec::{Curve, SecretKey};
use wayseal::wire::{Certificate, KeyIndicator};
use wayseal_store::database;
use zeroize::Zeroizing;

use crate::{Calendar, Error, Held, Profile, Result, Role};

/// What all authorities of one PKI know.
#[derive(Clone, Copy)]
pub(crate) struct Home<'a> {
    pub(crate) db: &'a Connection,
    pub(crate) profile: Profile,
    pub(crate) calendar: Calendar,
}

impl Home<'_> {
    fn name_of(self, role: Role) -> Result<&'static str> {
        for &name in role.names() {
            let sql = "SELECT count(*) FROM identity WHERE role = ?";
            if database::row::<(bool,)>(self.db, sql, [name])?.0 {
                return Ok(name);
            }
        }
        Err(Error::NoProtocols)
    }

    /// Anyone may read these.
    pub(crate) fn certificate_of(self, role: Role) -> Result<Vec<u8>> {
        let sql = "SELECT certificate FROM identity WHERE role = ?";
        Ok(database::row::<(Vec<u8>,)>(self.db, sql, [self.name_of(role)?])?.0)
    }

    /// An authority's certificate and keys.
    pub(crate) fn identity(self, role: Role) -> Result<Held> {
        let sql = "SELECT certificate, key, decryption_key FROM identity WHERE role = ?";
        let (certificate, key, decryption_key): (Vec<u8>, _, Option<_>) =
            database::row(self.db, sql, [self.name_of(role)?])?;
        let KeyIndicator::Key(curve, _) = Certificate::parse(&certificate)?.key() else {
            return Err(Error::Invalid("the store has a damaged certificate"));
        };
        let decryption_key = decryption_key.map(|key| secret_key(curve, key)).transpose()?;
        Ok(Held { certificate, key: secret_key(curve, key)?, decryption_key })
    }

    /// What the certificates of the US say about who revokes them.
    pub(crate) fn craca(self) -> Result<[u8; 3]> {
        Ok(Certificate::parse(&self.certificate_of(Role::Root)?)?.id().id3())
    }
}

pub(crate) fn secret_key(curve: Curve, bytes: Vec<u8>) -> Result<SecretKey> {
    SecretKey::from_bytes(curve, &Zeroizing::new(bytes))
        .ok_or(Error::Invalid("the store has a damaged key"))
}

/// For the columns that hold times.
pub(crate) fn time32(time: wayseal::Time) -> u32 {
    time.to_time32().unwrap_or(u32::MAX)
}
