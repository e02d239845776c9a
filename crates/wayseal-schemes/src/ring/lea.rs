//! Law enforcement's store, which knows no vehicle.

use std::path::Path;

use rusqlite::{Connection, params};
use wayseal_pairing::file::Stored;
use wayseal_pairing::ring::{Lea, Offer, Parameters, Share};
use wayseal_pairing::{Curve, Encode};
use zeroize::Zeroizing;

use super::{RELEASED, load_complete, record_trace};
use crate::{Result, Rng};
use wayseal_store::database::{self, Format};

pub(crate) const FORMAT: Format = Format {
    summary: ("ring_lea_store", &["traces"]),
    name: "law enforcement's store",
    application_id: *b"WSLE",
    schema: "
        CREATE TABLE authority (keys BLOB NOT NULL, public BLOB NOT NULL);
        CREATE TABLE traces (time INTEGER NOT NULL, message BLOB NOT NULL, outcome TEXT NOT NULL);",
    migrations: &[],
};
pub(super) const FILE: &str = "lea.db";

/// Law enforcement.
pub struct LeaStore<C: Curve> {
    db: Connection,
    keys: Lea<C>,
    parameters: Parameters<C>,
}

impl<C: Curve> LeaStore<C> {
    /// Founds it in `folder`, and completes the regulation centre's offer.
    pub fn create(folder: &Path, offer: &Offer<C>, force: bool, rng: Rng) -> Result<Self> {
        let (keys, parameters) = Lea::join(offer, rng)?;
        let db = FORMAT.create(Some(&folder.join(FILE)), force, |db| {
            let secret = Zeroizing::new(keys.to_bytes());
            database::execute(
                db,
                "INSERT INTO authority VALUES (?, ?)",
                params![*secret, *parameters.to_file()],
            )
        })?;
        Ok(Self { db, keys, parameters })
    }

    /// Opens the store in `folder`.
    pub fn open(folder: &Path) -> Result<Self> {
        let db = FORMAT.open(&folder.join(FILE))?;
        load_complete(&db).map(|(keys, parameters)| Self { db, keys, parameters })
    }

    /// The public parameters.
    pub fn parameters(&self) -> &Parameters<C> {
        &self.parameters
    }

    /// Its share for one message. The trace is on record before the share is returned.
    pub fn share(&self, message: &[u8], rng: Rng) -> Result<Share<C>> {
        let share = self.keys.share(&self.parameters, message, rng)?;
        record_trace(&self.db, message, RELEASED).map(|()| share)
    }
}
