//! The regulation centre's store, which knows whose each pseudonym is.

use std::ops::Range;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, params};
use wayseal_pairing::file::Stored;
use wayseal_pairing::ring::{
    Offer, Parameters, Pid, RoadsideKeys, SecurityModule, Share, SignedList, Trc, VehicleKeys,
};
use wayseal_pairing::{Curve, Encode, EpochLength, Name};
use zeroize::Zeroizing;

use super::{LIST_FILE, RELEASED, load, load_complete, record_trace};
use crate::{Error, Result, Rng, files};
use wayseal_store::database::{self, Format};

pub(crate) const FORMAT: Format = Format {
    summary: ("ring_trc_store", &["pseudonyms", "revoked", "traces"]),
    name: "a regulation centre's store",
    application_id: *b"WSRC",
    schema: "
        CREATE TABLE authority (keys BLOB NOT NULL, public BLOB NOT NULL);
        CREATE TABLE pseudonyms (pid BLOB PRIMARY KEY, epoch INTEGER NOT NULL, vehicle TEXT NOT NULL) WITHOUT ROWID;
        CREATE INDEX pseudonyms_by_vehicle ON pseudonyms (vehicle);
        CREATE TABLE revoked (vehicle TEXT PRIMARY KEY);
        CREATE TABLE traces (time INTEGER NOT NULL, message BLOB NOT NULL, outcome TEXT NOT NULL);",
    migrations: &[],
};
pub(super) const FILE: &str = "trc.db";

/// The regulation centre.
pub struct TrcStore<C: Curve> {
    db: Connection,
    folder: PathBuf,
    keys: Trc<C>,
    parameters: Parameters<C>,
}

impl<C: Curve> TrcStore<C> {
    /// Founds it in `folder`, and gives its offer to law enforcement. [`Self::accept`] follows.
    pub fn create(
        folder: &Path,
        name: &Name,
        epoch_length: EpochLength,
        force: bool,
        rng: Rng,
    ) -> Result<Offer<C>> {
        let keys = Trc::generate(rng);
        let offer = keys.offer(name, epoch_length, rng);
        let secret = Zeroizing::new(keys.to_bytes());
        FORMAT.create(Some(&folder.join(FILE)), force, |db| {
            database::execute(
                db,
                "INSERT INTO authority VALUES (?, ?)",
                params![*secret, *offer.to_file()],
            )
        })?;
        Ok(offer)
    }

    /// Takes the parameters that law enforcement made of its offer. They never change after that.
    pub fn accept(folder: &Path, parameters: &Parameters<C>) -> Result<Self> {
        let db = FORMAT.open(&folder.join(FILE))?;
        database::transaction(&db, || {
            let (_, public) = load::<Trc<C>>(&db)?;
            if public != *parameters.offer().to_file() && public != *parameters.to_file() {
                return Err(Error::Invalid(
                    "these parameters do not answer this centre's open offer".into(),
                ));
            }
            Ok(database::execute(&db, "UPDATE authority SET public = ?", [&*parameters.to_file()])?)
        })?;
        Self::open(folder)
    }

    /// Opens the store in `folder`.
    pub fn open(folder: &Path) -> Result<Self> {
        let db = FORMAT.open(&folder.join(FILE))?;
        load_complete(&db).map(|(keys, parameters)| Self {
            db,
            folder: folder.into(),
            keys,
            parameters,
        })
    }

    /// The public parameters.
    pub fn parameters(&self) -> &Parameters<C> {
        &self.parameters
    }

    /// Records `count` new pseudonyms for each epoch as this vehicle's, and gives their keys.
    pub fn issue(
        &self,
        vehicle: &str,
        epochs: Range<u32>,
        count: u32,
        rng: Rng,
    ) -> Result<VehicleKeys<C>> {
        let keys = self.keys.issue(&self.parameters, epochs, count, rng)?;
        database::transaction(&self.db, || {
            if let (true,) = database::row(
                &self.db,
                "SELECT count(*) FROM revoked WHERE vehicle = ?",
                [vehicle],
            )? {
                return Err(Error::Revoked { vehicle: vehicle.into() });
            }
            Ok(keys.pseudonyms().try_for_each(|it| {
                database::execute(
                    &self.db,
                    "INSERT INTO pseudonyms VALUES (?, ?, ?)",
                    params![it.pid, it.epoch, vehicle],
                )
            })?)
        })?;
        Ok(keys)
    }

    /// A roadside unit's keys.
    pub fn issue_roadside(&self, name: &Name, epochs: Range<u32>) -> Result<RoadsideKeys<C>> {
        Ok(self.keys.issue_roadside(&self.parameters, name, epochs)?)
    }

    /// Issues no more keys to a vehicle, and puts its pids on later lists.
    pub fn revoke(&self, vehicle: &str) -> Result<()> {
        if let (false,) =
            database::row(&self.db, "SELECT count(*) FROM pseudonyms WHERE vehicle = ?", [vehicle])?
        {
            return Err(Error::Unknown(vehicle.into()));
        }
        Ok(database::execute(&self.db, "REPLACE INTO revoked VALUES (?)", [vehicle])?)
    }

    /// The revocation list as of `now`. Its number is that of the revoked vehicles. It leaves out
    /// pids that have expired, which would expose past messages.
    pub fn list(&self, now: u64) -> Result<SignedList<C>> {
        database::transaction(&self.db, || {
            let (number,): (u32,) = database::row(&self.db, "SELECT count(*) FROM revoked", [])?;
            let pids: Vec<(Pid,)> = database::rows(
                &self.db,
                "SELECT pid FROM revoked JOIN pseudonyms USING (vehicle) WHERE epoch >= ?",
                [self.parameters.first_listed_epoch(now)],
            )?;
            let pids = pids.into_iter().map(|(pid,)| pid).collect();
            Ok(self.keys.revoke(&self.parameters, number.into(), now, pids))
        })
    }

    /// Writes that list to `prl.bin` in its folder, and also beside a `ring.pub` of its own in the
    /// folder above, where verifiers look for it.
    pub fn publish(&self, now: u64) -> Result<SignedList<C>> {
        // As the only writer, so that an older list cannot land after a newer one.
        database::transaction(&self.db, || {
            let list = self.list(now)?;
            files::save(&self.folder.join(LIST_FILE), &list, true)?;
            let parameters = self.folder.join("../ring.pub");
            let is_own = |file: Vec<u8>| file == *self.parameters.to_file();
            if parameters.is_file() && std::fs::read(&parameters).is_ok_and(is_own) {
                files::save(&parameters.with_file_name(LIST_FILE), &list, true)?;
            }
            Ok(list)
        })
    }

    /// Its share for one message of profile A. The trace is on record before the share is returned.
    pub fn share(&self, message: &[u8], rng: Rng) -> Result<Share<C>> {
        let share = self.keys.share(&self.parameters, message, rng)?;
        record_trace(&self.db, message, RELEASED).map(|()| share)
    }

    /// The vehicle that signed, given law enforcement's share. The trace is on record before that.
    pub fn trace(&self, message: &[u8], share: &Share<C>, rng: Rng) -> Result<String> {
        let signer = match self.keys.trace(&self.parameters, message, share, rng) {
            Err(error @ wayseal_pairing::Error::Untraceable) => {
                return record_trace(&self.db, message, "found nobody").and(Err(error.into()));
            }
            other => other?,
        };
        let (vehicle,): (String,) =
            database::row(&self.db, "SELECT vehicle FROM pseudonyms WHERE pid = ?", [signer.pid])?;
        record_trace(&self.db, message, &format!("named {vehicle}")).map(|()| vehicle)
    }
}
