//! The authorities together, and what passes between them.

use std::path::Path;

use rusqlite::{Connection, params};
use wayseal::Time;
use wayseal::wire::{Certificate, Spdu};

use crate::authority::certificate_of;
use crate::authority::certifiers::{Intermediate, Root};
use crate::authority::crl_signer::CrlSigner;
use crate::authority::linkage::LinkageAuthority;
use crate::authority::pseudonym::PseudonymCa;
use crate::authority::registration::RegistrationAuthority;
use crate::files::write_public;
use crate::profile::{LIFETIME, week_start};
use crate::store::{self, Format};
use crate::{Error, Kind, Order, Profile, Result, Rng, Wallet, week_of};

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
};

/// Certificates can be issued for this many weeks before a PKI's start.
const WEEKS_BEFORE_START: u16 = 52;

/// How to found a PKI.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// Its formats.
    pub profile: Profile,
    /// Its authorities are valid from a year before this.
    pub start: Time,
    /// Whether its generator is predictable. Its certificates then say that they are for tests only.
    pub is_seeded: bool,
}

impl Settings {
    /// For keys from an unpredictable generator.
    pub fn new(profile: Profile, start: Time) -> Self {
        Self { profile, start, is_seeded: false }
    }
}

/// What the registration authority knows of a vehicle.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct VehicleRecord {
    /// The name that it enrolled under.
    pub name: String,
    /// How many certificates it was issued.
    pub certificates: u32,
    /// The start of the first, and the end of the last.
    pub covered: Option<(Time, Time)>,
    /// The start of its first revoked week.
    pub revoked_from: Option<Time>,
}

impl VehicleRecord {
    pub(crate) fn new(
        (name, certificates, first, last, revoked): (
            String,
            u32,
            Option<u16>,
            Option<u16>,
            Option<u16>,
        ),
    ) -> Self {
        let covered =
            first.zip(last).map(|(first, last)| (week_start(first), week_start(last) + LIFETIME));
        Self { name, certificates, covered, revoked_from: revoked.map(week_start) }
    }
}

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
        let (profile, first_week) =
            (settings.profile, week_of(settings.start)?.saturating_sub(WEEKS_BEFORE_START));
        let db = FORMAT.create(path, force, |db| {
            store::execute(
                db,
                "INSERT INTO settings VALUES (?, ?)",
                params![profile.name(), first_week],
            )?;
            Root::found_hierarchy(db, settings, week_start(first_week), rng)?;
            LinkageAuthority::IDS
                .into_iter()
                .try_for_each(|id| LinkageAuthority::found(db, id, rng))?;
            CrlSigner { db, profile }.publish(settings.start, rng)
        })?;
        Ok(Self { db, profile, first_week })
    }

    /// Opens the file that [`Self::create`] made.
    pub fn open(path: &Path) -> Result<Self> {
        let db = FORMAT.open(path)?;
        let (profile, first_week): (String, _) = store::row(&db, "SELECT * FROM settings", [])?;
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
        store::transaction(&self.db, || {
            for (role, certificate) in store::rows::<(String, Vec<u8>)>(
                &self.db,
                "SELECT role, certificate FROM identity",
                [],
            )? {
                let name =
                    if role == "root" { "root.oer".into() } else { format!("certs/{role}.oer") };
                write_public(&folder.join(name), &certificate)?;
            }
            write_public(&folder.join("crl.oer"), &self.crl_signer().current()?)
        })
    }

    /// Enrols each wallet's vehicle if it is new, has its certificates issued, and stores them in
    /// the wallet. The vehicles' requests are shuffled together.
    ///
    /// Weeks that were issued before are downloaded again, so repeating an interrupted call completes it.
    pub fn provision(&self, wallets: &[Wallet], order: Order, rng: Rng) -> Result<()> {
        let (registration, weeks) =
            (self.registration(), order.first_week..order.first_week.saturating_add(order.weeks));
        for wallet in wallets {
            self.is_home_of(wallet)?
                .then_some(())
                .ok_or(Error::Invalid("a wallet belongs to another PKI"))?;
        }
        store::transaction(&self.db, || {
            let linkage = LinkageAuthority::load_both(&self.db, self.first_week)?;
            let mut requests = Vec::new();
            for wallet in wallets {
                let enrolment = self.enrol(wallet, &linkage, rng)?;
                requests.push(registration.authenticate(&wallet.request(&enrolment, order, rng)?)?);
            }
            let ca = PseudonymCa::load(&self.db, self.profile)?;
            // The week is in every certificate anyway, so shuffling across weeks would hide nothing.
            weeks.into_iter().try_for_each(|i| {
                let mut pending = Vec::new();
                for (vehicle, request) in &requests {
                    pending.extend(registration.expand(vehicle, request, i, &linkage, rng)?);
                }
                registration.forward(pending, &ca, rng)
            })
        })?;
        wallets.iter().try_for_each(|wallet| {
            wallet.receive(&registration.responses(wallet.name(), order)?, rng)
        })
    }

    fn enrol(&self, wallet: &Wallet, linkage: &[LinkageAuthority; 2], rng: Rng) -> Result<Vec<u8>> {
        let (registration, key) = (self.registration(), wallet.enrolment_key());
        if let Some(enrolment) = registration.enrolment(wallet.name(), &key)? {
            return Ok(enrolment);
        }
        let enrolment = Intermediate::load(&self.db, self.profile)?.enrol(&key, rng)?;
        registration.register(
            wallet.name(),
            &enrolment,
            [linkage[0].start_chain(rng)?, linkage[1].start_chain(rng)?],
        )?;
        Ok(enrolment)
    }

    /// Revokes the vehicle that signed `spdu`, from the week of that certificate on, and refuses its
    /// further requests. Its earlier certificates stay valid and unlinkable. `now` dates the new CRL.
    pub fn revoke(&self, spdu: &[u8], now: Time, rng: Rng) -> Result<VehicleRecord> {
        let signed = Spdu::parse(spdu)?.signed().ok_or(Error::NotAuthentic)?;
        store::transaction(&self.db, || {
            let (ca, registration, signer) = (
                PseudonymCa::load(&self.db, self.profile)?,
                self.registration(),
                self.crl_signer(),
            );
            let (vehicle, from) = registration.owner(ca.trace(&signed)?)?;
            let has_linkage =
                |j: &u32| self.profile == Profile::Us && Kind::Pseudonym.indices().contains(j);
            let (linked, others): (Vec<_>, Vec<_>) = registration
                .blacklist(&vehicle, from)?
                .into_iter()
                .partition(|it| has_linkage(&it.1));
            if let Some(&(last_i, ..)) = linked.last() {
                let (linkage, chains) = (
                    LinkageAuthority::load_both(&self.db, self.first_week)?,
                    registration.chains(&vehicle)?,
                );
                signer.add_vehicle(
                    from,
                    last_i,
                    [&*linkage[0].seed(chains[0], from)?, &*linkage[1].seed(chains[1], from)?],
                )?;
            }
            for (_, _, request) in others {
                signer.add_certificate(&Certificate::parse(&ca.certificate_for(request)?)?)?;
            }
            signer.publish(now, rng)?;
            registration
                .vehicles()?
                .into_iter()
                .find(|it| it.name == vehicle)
                .ok_or(Error::BadRequest)
        })
    }

    /// Every enrolled vehicle, by name.
    pub fn vehicles(&self) -> Result<Vec<VehicleRecord>> {
        self.registration().vehicles()
    }
}

#[cfg(test)]
mod tests {
    use wayseal::ec::rand_core::SeedableRng;

    use super::*;

    #[test]
    fn requests_and_downloads_are_checked() {
        let rng = &mut rand_chacha::ChaCha20Rng::seed_from_u64(1);
        let start = Time::from_time32(700_000_000);
        let order = Order { kind: Kind::Pseudonym, first_week: week_of(start).unwrap(), weeks: 1 };
        for profile in [Profile::Us, Profile::Eu] {
            let pki = Pki::create(None, false, &Settings::new(profile, start), rng).unwrap();
            let wallets =
                ["a", "b"].map(|name| Wallet::create(None, false, name, &pki, rng).unwrap());
            pki.provision(&wallets, order, rng).unwrap();
            let registration = pki.registration();
            let enrolment =
                registration.enrolment("a", &wallets[0].enrolment_key()).unwrap().unwrap();
            let mut authenticate = |wallet: &Wallet| {
                registration.authenticate(&wallet.request(&enrolment, order, rng).unwrap())
            };
            assert!(authenticate(&wallets[0]).is_ok_and(|(vehicle, _)| vehicle == "a"));
            assert!(matches!(authenticate(&wallets[1]), Err(Error::BadRequest)));

            // What the registration authority keeps does not hold the certificates in the clear.
            let mut responses = registration.responses("a", order).unwrap();
            let certificate = wallets[0].held().unwrap().remove(0).certificate;
            assert!(
                !responses[0]
                    .spdu
                    .windows(32)
                    .any(|it| it == &certificate[certificate.len() - 32..])
            );
            responses[7].spdu = registration.responses("b", order).unwrap().remove(7).spdu;
            assert!(matches!(
                wallets[0].receive(&responses, rng),
                Err(Error::BadResponse { j: 7, .. })
            ));
            responses[3].spdu[20] ^= 1;
            assert!(matches!(
                wallets[0].receive(&responses, rng),
                Err(Error::BadResponse { j: 3, .. })
            ));
        }
    }
}
