//! A vehicle's secrets and certificates.

mod enrolling;
mod importing;
mod owner;

use std::path::Path;

use rusqlite::{Connection, params};
use wayseal::ec::SecretKey;
use wayseal::wire::Certificate;
use wayseal::{HashedId8, Rotation, Sender, SigningKey, Time};
use wayseal_store::database::{self, Format};

use crate::authority::secret_key;
use crate::{BatchId, Held, Profile, Response, Result, Rng, Seeds};
pub use importing::public_key_among;
pub(crate) use owner::Owner;

pub(crate) const FORMAT: Format = Format {
    summary: ("wallet", &["held"]),
    name: "a Wayseal wallet",
    application_id: *b"WSWL",
    schema: "
        CREATE TABLE owner (name TEXT, profile TEXT, authority BLOB, enrolment_key BLOB,
            signing_seed BLOB, signing_expansion BLOB, encryption_seed BLOB, encryption_expansion BLOB);
        CREATE TABLE held (i INTEGER, j INTEGER, certificate BLOB NOT NULL, key BLOB NOT NULL, decryption_key BLOB, PRIMARY KEY (i, j));",
    migrations: &["CREATE TABLE rotation (only INTEGER PRIMARY KEY, order_key BLOB, signer BLOB, since INTEGER);", "
        ALTER TABLE held RENAME TO earlier;
        CREATE TABLE held (i INTEGER, j INTEGER, certificate BLOB NOT NULL UNIQUE, key BLOB NOT NULL, decryption_key BLOB, batch BLOB, PRIMARY KEY (i, j, batch));
        INSERT INTO held SELECT *, x'' FROM earlier;
        DROP TABLE earlier;
        CREATE TABLE device (id BLOB NOT NULL, key BLOB NOT NULL, root BLOB, enrolments INTEGER NOT NULL, enrolment BLOB, enrolment_key BLOB);"],
};

/// One station's store.
pub struct Wallet {
    db: Connection,
    pub(crate) owner: Owner,
}

impl Owner {
    /// A wallet without certificates.
    pub(crate) fn save(&self, path: Option<&Path>, force: bool) -> Result<Wallet> {
        Wallet::load(FORMAT.create(path, force, |db| self.store(db))?)
    }
}

impl Wallet {
    /// Opens the file that [`Self::create`] made.
    pub fn open(path: &Path) -> Result<Self> {
        Self::load(FORMAT.open(path)?)
    }

    fn load(db: Connection) -> Result<Self> {
        Ok(Self { owner: Owner::load(&db)?, db })
    }

    /// The name that it enrols under.
    pub fn name(&self) -> &str {
        &self.owner.name
    }

    /// The profile of its PKI.
    pub fn profile(&self) -> Profile {
        self.owner.profile
    }

    /// The certificate of the authority that issues its own.
    pub fn authority(&self) -> &[u8] {
        &self.owner.authority
    }

    /// Lets `work` use `sender` under the pseudonym that this wallet last signed with, and stores
    /// any change before it returns. A restart then neither changes the pseudonym nor repeats one.
    pub fn with_rotation<'c, K: SigningKey, T>(
        &self,
        sender: &mut Sender<'c, K>,
        work: impl FnOnce(&mut Sender<'c, K>) -> T,
    ) -> Result<T> {
        database::transaction(&self.db, || {
            let row =
                database::rows(&self.db, "SELECT order_key, signer, since FROM rotation", [])?
                    .pop();
            let stored = row.map(|(order_key, signer, since)| Rotation {
                order_key,
                signer: HashedId8(signer),
                since: Time::from_unix_micros(since),
            });
            stored.iter().for_each(|rotation| sender.resume(rotation));
            let result = work(sender);
            if let Some(new) = sender.rotation().filter(|new| Some(new) != stored.as_ref()) {
                let values = params![new.order_key, new.signer.0, new.since.to_unix_micros()];
                database::execute(&self.db, "REPLACE INTO rotation VALUES (1, ?, ?, ?)", values)?;
            }
            Ok(result)
        })
    }

    /// Its certificates and their keys, week by week.
    pub fn held(&self) -> Result<Vec<Held>> {
        self.select(None)
    }

    /// The same for one batch.
    pub fn held_of(&self, batch: &BatchId) -> Result<Vec<Held>> {
        self.select(Some(&batch.0))
    }

    fn select(&self, batch: Option<&[u8]>) -> Result<Vec<Held>> {
        let held = |(certificate, key, decryption_key): (_, _, Option<_>)| {
            let decryption_key =
                decryption_key.map(|key| secret_key(self.profile().curve(), key)).transpose()?;
            Ok(Held { certificate, key: secret_key(self.profile().curve(), key)?, decryption_key })
        };
        database::rows(
            &self.db,
            "SELECT certificate, key, decryption_key FROM held WHERE ?1 IS NULL OR batch = ?1 ORDER BY i, j, rowid",
            [batch],
        )?
        .into_iter()
        .map(held)
        .collect()
    }

    /// How many certificates it has.
    pub fn count(&self) -> Result<usize> {
        Ok(database::row::<(u32,)>(&self.db, "SELECT count(*) FROM held", [])?.0 as usize)
    }

    /// The secrets that the keys of a batch follow from.
    pub fn seeds_for(&self, batch: &BatchId) -> Seeds {
        self.owner.seeds_for(batch)
    }

    /// The indices `j` of the certificates that it has of one batch and week.
    pub fn indices_held(&self, batch: &BatchId, i: u16) -> Result<Vec<u32>> {
        let sql = "SELECT j FROM held WHERE i = ? AND batch = ? ORDER BY j";
        Ok(database::rows(&self.db, sql, params![i, batch.0])?.into_iter().map(|(j,)| j).collect())
    }

    /// Stores certificates that the caller has checked, each under its week and index.
    pub fn keep<'h>(
        &self,
        batch: &BatchId,
        all: impl IntoIterator<Item = (u16, u32, &'h Held)>,
    ) -> Result<()> {
        database::transaction(&self.db, || {
            all.into_iter().try_for_each(|(i, j, held)| {
                let decryption_key = held.decryption_key.as_ref().map(SecretKey::expose_bytes);
                let values = params![
                    i,
                    j,
                    held.certificate,
                    held.key.expose_bytes(),
                    decryption_key,
                    batch.0
                ];
                Ok(database::execute(
                    &self.db,
                    "INSERT OR IGNORE INTO held VALUES (?, ?, ?, ?, ?, ?)",
                    values,
                )?)
            })
        })
    }

    /// Opens and validates a download from its authority, and stores all of it or nothing.
    pub(crate) fn receive(&self, batch: &BatchId, responses: &[Response], rng: Rng) -> Result<()> {
        let all =
            self.seeds_for(batch).open(&Certificate::parse(self.authority())?, responses, rng)?;
        self.keep(batch, responses.iter().zip(&all).map(|(it, held)| (it.i, it.j, held)))
    }
}
