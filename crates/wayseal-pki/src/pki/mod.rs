//! The authorities together, and what passes between them.

mod provisioning;
mod revoking;

use std::path::Path;

use rusqlite::{Connection, params};
use wayseal_store::files::write_public;

use crate::authority::certificate_of;
use crate::authority::certifiers::Root;
use crate::authority::crl_signer::CrlSigner;
use crate::authority::linkage::LinkageAuthority;
use crate::authority::registration::RegistrationAuthority;
use crate::profile::week_start;
use crate::{Profile, Result, Rng, Settings, VehicleRecord, Wallet, week_of};
use wayseal_store::database::{self, Format};

pub(crate) const FORMAT: Format = Format {
    summary: ("pki_store", &[]),
    name: "the store of a Wayseal PKI",
    application_id: *b"WSPK",
    schema: "
        CREATE TABLE settings (profile TEXT NOT NULL, first_week INTEGER NOT NULL);
        CREATE TABLE identity (role TEXT PRIMARY KEY, certificate BLOB NOT NULL, key BLOB NOT NULL);
        CREATE TABLE ra_vehicle (name TEXT PRIMARY KEY, enrolment BLOB NOT NULL UNIQUE, chain1 BLOB, chain2 BLOB, revoked_from INTEGER);
        CREATE TABLE ra_response (vehicle TEXT, i INTEGER, j INTEGER, request BLOB NOT NULL UNIQUE, response BLOB, PRIMARY KEY (vehicle, i, j));
        CREATE TABLE pca_certificate (id BLOB PRIMARY KEY, request BLOB NOT NULL UNIQUE, certificate BLOB) WITHOUT ROWID;
        CREATE TABLE la_pca_channel (la INTEGER PRIMARY KEY, key BLOB NOT NULL);
        CREATE TABLE la_chain (la INTEGER, chain BLOB, seed BLOB NOT NULL, PRIMARY KEY (la, chain)) WITHOUT ROWID;
        CREATE TABLE crl_vehicle (i INTEGER, last_i INTEGER, seed1 BLOB PRIMARY KEY, seed2 BLOB) WITHOUT ROWID;
        CREATE TABLE crl_certificate (id BLOB PRIMARY KEY, expiry INTEGER) WITHOUT ROWID;
        CREATE TABLE crl_current (only INTEGER PRIMARY KEY, issued INTEGER, serial INTEGER, file BLOB);",
    // Whoever has had a pseudonym is a vehicle. Every linkage list of version 1 has the index 0.
    migrations: &["
        ALTER TABLE ra_vehicle ADD COLUMN role INTEGER NOT NULL DEFAULT 0;
        UPDATE ra_vehicle SET role = 1 WHERE (SELECT min(j) FROM ra_response WHERE vehicle = name) >= 256;
        CREATE TABLE crl_week (i INTEGER PRIMARY KEY, index_within_i INTEGER NOT NULL, issued INTEGER NOT NULL, past_vehicles INTEGER);
        INSERT INTO crl_week SELECT DISTINCT i, 0, 0, NULL FROM crl_vehicle;"],
};

/// Certificates can be issued for this many weeks before a PKI's start.
const WEEKS_BEFORE_START: u16 = 52;

/// Root, intermediate, pseudonym CA, registration authority, two linkage authorities and CRL signer.
///
/// Every change is one transaction, so any number of processes may use one store, and any may be killed.
pub struct Pki {
    db: Connection,
    profile: Profile,
    first_week: u16,
}

impl Pki {
    /// The name of the store in a PKI's folder.
    pub const FILE: &str = "pki.db";

    /// Founds a PKI in the file `path`, or without one in memory. Only `force` replaces a file.
    pub fn create(path: Option<&Path>, force: bool, settings: &Settings, rng: Rng) -> Result<Self> {
        let profile = settings.profile;
        let first_week = week_of(settings.start)?.saturating_sub(WEEKS_BEFORE_START);
        let db = FORMAT.create(path, force, |db| {
            database::execute(
                db,
                "INSERT INTO settings VALUES (?, ?)",
                params![profile.name(), first_week],
            )?;
            Root::found_hierarchy(db, settings, week_start(first_week), rng)?;
            LinkageAuthority::IDS
                .into_iter()
                .try_for_each(|id| LinkageAuthority::found(db, id, rng))?;
            CrlSigner { db, profile }.publish(settings.now, rng)
        })?;
        Ok(Self { db, profile, first_week })
    }

    /// Opens the file that [`Self::create`] made.
    pub fn open(path: &Path) -> Result<Self> {
        let db = FORMAT.open(path)?;
        let (profile, first_week): (String, _) = database::row(&db, "SELECT * FROM settings", [])?;
        Ok(Self { db, profile: Profile::named(&profile)?, first_week })
    }

    /// Its formats.
    pub fn profile(&self) -> Profile {
        self.profile
    }

    fn registration(&self) -> RegistrationAuthority<'_> {
        RegistrationAuthority { db: &self.db, profile: self.profile }
    }

    fn crl_signer(&self) -> CrlSigner<'_> {
        CrlSigner { db: &self.db, profile: self.profile }
    }

    pub(crate) fn pseudonym_ca_certificate(&self) -> Result<Vec<u8>> {
        certificate_of(&self.db, "pca")
    }

    /// Whether the wallet was made for this PKI.
    pub fn is_home_of(&self, wallet: &Wallet) -> Result<bool> {
        Ok(wallet.authority() == self.pseudonym_ca_certificate()?)
    }

    /// Writes `root.oer`, `certs/` and `crl.oer` into `folder`.
    pub fn export(&self, folder: &Path) -> Result<()> {
        // Under the lock, so that an older list can never overwrite a newer one.
        database::transaction(&self.db, || {
            for (role, certificate) in database::rows::<(String, Vec<u8>)>(
                &self.db,
                "SELECT role, certificate FROM identity",
                [],
            )? {
                let name =
                    if role == "root" { "root.oer".into() } else { format!("certs/{role}.oer") };
                write_public(&folder.join(name), &certificate)?;
            }
            Ok(write_public(&folder.join("crl.oer"), &self.crl_signer().current()?)?)
        })
    }

    /// Every enrolled vehicle, by name.
    pub fn vehicles(&self) -> Result<Vec<VehicleRecord>> {
        self.registration().vehicles()
    }
}
