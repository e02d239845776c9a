//! The authorities together, and what passes between them.

mod provisioning;
mod revoking;
mod serving;

use std::path::Path;

use rusqlite::{Connection, params};
use wayseal_store::database::{self, Format};
use wayseal_store::files::write_public;

use crate::authority::Home;
use crate::authority::crl_signer::CrlSigner;
use crate::authority::enrolment::EnrolmentAuthority;
use crate::authority::hierarchy::Founder;
use crate::authority::linkage::LinkageAuthority;
use crate::authority::registration::RegistrationAuthority;
use crate::{Calendar, Error, Held, Profile, Result, Rng, Role, Settings, VehicleRecord, Wallet};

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
        INSERT INTO crl_week SELECT DISTINCT i, 0, 0, NULL FROM crl_vehicle;",
        // Until then, weeks counted from 2004, and every certificate lasted 169 hours.
        "
        ALTER TABLE settings ADD COLUMN origin INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE identity ADD COLUMN decryption_key BLOB;
        ALTER TABLE crl_vehicle ADD COLUMN per_week INTEGER NOT NULL DEFAULT 20;
        ALTER TABLE ra_response ADD COLUMN batch BLOB;
        ALTER TABLE ra_response ADD COLUMN key_index INTEGER;
        ALTER TABLE ra_response ADD COLUMN starts INTEGER;
        ALTER TABLE ra_response ADD COLUMN ends INTEGER;
        UPDATE ra_response SET key_index = j, starts = i * 604800, ends = i * 604800 + 608400,
            batch = iif((j >= 256) = (SELECT role FROM ra_vehicle WHERE name = vehicle), x'', NULL);
        ALTER TABLE ra_vehicle RENAME TO earlier;
        CREATE TABLE ra_vehicle (name TEXT PRIMARY KEY, enrolment BLOB UNIQUE, chain1 BLOB, chain2 BLOB, revoked_from INTEGER, role INTEGER NOT NULL);
        INSERT INTO ra_vehicle SELECT * FROM earlier;
        DROP TABLE earlier;
        CREATE TABLE ra_order (vehicle TEXT, id BLOB, first_week INTEGER NOT NULL, request BLOB NOT NULL, UNIQUE (vehicle, id));
        CREATE TABLE ra_seen (request BLOB PRIMARY KEY, until INTEGER NOT NULL) WITHOUT ROWID;
        CREATE INDEX ra_seen_until ON ra_seen (until);
        CREATE TABLE ea_device (vehicle TEXT PRIMARY KEY, id BLOB NOT NULL UNIQUE, key BLOB NOT NULL UNIQUE, region BLOB, per_week INTEGER);
        CREATE TABLE ea_permit (vehicle TEXT, psid INTEGER, ssp BLOB, is_bitmap INTEGER NOT NULL, PRIMARY KEY (vehicle, psid));
        CREATE TABLE ea_credential (id BLOB PRIMARY KEY, vehicle TEXT NOT NULL, request BLOB NOT NULL, certificate BLOB NOT NULL, contribution BLOB, ends INTEGER NOT NULL);
        CREATE INDEX ea_credential_vehicle ON ea_credential (vehicle);
        CREATE TABLE pca_key (key BLOB PRIMARY KEY, request BLOB NOT NULL) WITHOUT ROWID;
        CREATE TABLE trust_list (only INTEGER PRIMARY KEY, address TEXT, sequence INTEGER, issued INTEGER);"],
};

/// Certificates can be issued for this many weeks before a PKI's start.
const WEEKS_BEFORE_START: u16 = 52;

/// The authorities of every [`Role`], and two linkage authorities.
///
/// Every change is one transaction, so any number of processes may use one store, and any may be killed.
pub struct Pki {
    db: Connection,
    profile: Profile,
    calendar: Calendar,
    first_week: u16,
}

impl Pki {
    /// The name of the store in a PKI's folder.
    pub const FILE: &str = "pki.db";

    /// Founds a PKI in the file `path`, or without one in memory. Only `force` replaces a file.
    pub fn create(path: Option<&Path>, force: bool, settings: &Settings, rng: Rng) -> Result<Self> {
        let profile = settings.profile;
        let calendar = Calendar::SCMS;
        let first_week = calendar.week_of(settings.start)?.saturating_sub(WEEKS_BEFORE_START);
        let db = FORMAT.create(path, force, |db| {
            let values = params![profile.name(), first_week, calendar.origin];
            database::execute(db, "INSERT INTO settings VALUES (?, ?, ?)", values)?;
            Founder { db, settings, start: calendar.week_start(first_week), rng }.found_all()?;
            LinkageAuthority::IDS
                .into_iter()
                .try_for_each(|id| LinkageAuthority::found(db, id, rng))?;
            CrlSigner(Home { db, profile, calendar }).publish(settings.now, rng)
        })?;
        Ok(Self { db, profile, calendar, first_week })
    }

    /// Opens the file that [`Self::create`] made.
    pub fn open(path: &Path) -> Result<Self> {
        let db = FORMAT.open(path)?;
        let (profile, first_week, origin): (String, _, _) =
            database::row(&db, "SELECT * FROM settings", [])?;
        Ok(Self {
            db,
            profile: Profile::named(&profile)?,
            calendar: Calendar { origin },
            first_week,
        })
    }

    /// Its formats.
    pub fn profile(&self) -> Profile {
        self.profile
    }

    /// Its weeks.
    pub fn calendar(&self) -> Calendar {
        self.calendar
    }

    /// An authority's certificate and keys.
    pub fn authority(&self, role: Role) -> Result<Held> {
        self.home().identity(role)
    }

    /// The signed revocation lists, back to back.
    pub fn revocation_lists(&self) -> Result<Vec<u8>> {
        self.crl_signer().current()
    }

    /// Keeps all that `work` changes, or nothing if it fails. Inside another such call, its changes
    /// last only if that one's do.
    pub fn atomically<T, E: From<wayseal_store::Error>>(
        &self,
        work: impl FnOnce() -> std::result::Result<T, E>,
    ) -> std::result::Result<T, E> {
        database::transaction(&self.db, work)
    }

    fn home(&self) -> Home<'_> {
        Home { db: &self.db, profile: self.profile, calendar: self.calendar }
    }

    fn enrolment(&self) -> EnrolmentAuthority<'_> {
        EnrolmentAuthority(self.home())
    }

    fn registration(&self) -> RegistrationAuthority<'_> {
        RegistrationAuthority(self.home())
    }

    fn crl_signer(&self) -> CrlSigner<'_> {
        CrlSigner(self.home())
    }

    /// Whether the wallet was made for this PKI.
    pub fn is_home_of(&self, wallet: &Wallet) -> Result<bool> {
        Ok(wallet.authority() == self.home().certificate_of(Role::Issuer)?)
    }

    /// Writes `root.oer`, `certs/` and `crl.oer` into `folder`, and the [manager](Role::Manager)'s
    /// certificate beside the root's.
    pub fn export(&self, folder: &Path) -> Result<()> {
        // Under the lock, so that an older list can never overwrite a newer one.
        self.atomically(|| {
            let sql = "SELECT role, certificate FROM identity";
            for (role, certificate) in database::rows::<(String, Vec<u8>)>(&self.db, sql, [])? {
                let is_anchor = role == "root" || Role::Manager.names().contains(&role.as_str());
                let place = if is_anchor { folder.into() } else { folder.join("certs") };
                write_public(&place.join(role).with_extension("oer"), &certificate)?;
            }
            Ok(write_public(&folder.join("crl.oer"), &self.revocation_lists()?)?)
        })
    }

    /// Every enrolled or registered vehicle, by name.
    pub fn vehicles(&self) -> Result<Vec<VehicleRecord>> {
        self.registration().records(None)
    }

    /// The vehicle of this name.
    pub fn vehicle(&self, name: &str) -> Result<VehicleRecord> {
        let record = self.registration().records(Some(name))?.pop();
        record.ok_or_else(|| Error::UnknownVehicle { vehicle: name.into() })
    }
}
