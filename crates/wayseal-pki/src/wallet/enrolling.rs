//! What a wallet keeps in order to fetch its own certificates.

use std::path::Path;

use rusqlite::params;
use wayseal::ec::butterfly::{ExpansionKey, Purpose};
use wayseal::ec::{Curve, SecretKey};
use wayseal::wire::Certificate;
use wayseal_store::database;

use super::{FORMAT, Owner, Wallet};
use crate::authority::secret_key;
use crate::{Device, Error, Held, Profile, Result, Rng, fingerprint, random};

const CANONICAL_CURVE: Curve = Curve::NistP256;
const NO_DEVICE: Error =
    Error::Invalid("the wallet has no canonical key, since it was provisioned or imported");

impl Wallet {
    /// A wallet with a canonical key, which belongs to no PKI yet. Without an `id` it draws one.
    /// Only `force` replaces a file.
    pub fn for_device(
        path: Option<&Path>,
        force: bool,
        id: Option<&str>,
        rng: Rng,
    ) -> Result<Self> {
        let id =
            id.map_or_else(|| format!("{:032x}", u128::from_be_bytes(random(rng))), Into::into);
        let key = SecretKey::generate(CANONICAL_CURVE, rng);
        Device::new(id.as_bytes(), key.public_key())?.to_file()?;
        Self::load(FORMAT.create(path, force, |db| {
            let sql = "INSERT INTO device VALUES (?, ?, NULL, 0, NULL, NULL)";
            database::execute(db, sql, params![id.as_bytes(), key.expose_bytes()])?;
            Owner::generate(&id, Profile::Us, Vec::new(), rng).store(db)
        })?)
    }

    fn of_device<T>(&self, columns: &str) -> Result<T>
    where
        T: for<'a> TryFrom<&'a rusqlite::Row<'a>, Error = rusqlite::Error>,
    {
        database::rows(&self.db, &format!("SELECT {columns} FROM device"), [])?
            .pop()
            .ok_or(NO_DEVICE)
    }

    /// What is registered for it, and its canonical key.
    pub fn device(&self) -> Result<(Device, SecretKey)> {
        let (id, key): (Vec<u8>, _) = self.of_device("id, key")?;
        let key = secret_key(CANONICAL_CURVE, key)?;
        Ok((Device::new(&id, key.public_key())?, key))
    }

    /// Makes it a wallet of the PKI under `root`. Once it has enrolled, it refuses any other.
    pub fn join(
        &mut self,
        root: &Certificate,
        profile: Profile,
        authority: &[u8],
        rng: Rng,
    ) -> Result<()> {
        let root = root.hash();
        self.owner = database::transaction(&self.db, || {
            let (known, enrolments): (Option<Vec<u8>>, u32) = self.of_device("root, enrolments")?;
            let mut owner = Owner::load(&self.db)?;
            if known.as_deref() == Some(root.as_bytes()) {
                if owner.authority == authority {
                    return Ok(owner);
                }
                owner.authority = authority.into();
            } else if enrolments == 0 {
                owner = Owner::generate(&owner.name, profile, authority.into(), rng);
                database::execute(&self.db, "UPDATE device SET root = ?", [root.as_bytes()])?;
            } else {
                return Err(Error::Invalid("the wallet is enrolled under another root"));
            }
            owner.store(&self.db).map(|()| owner)
        })?;
        Ok(())
    }

    /// Its newest enrolment credential.
    pub fn enrolment(&self) -> Result<Option<Held>> {
        let (certificate, key): (Option<_>, Option<_>) =
            self.of_device("enrolment, enrolment_key")?;
        let held = |(certificate, key)| {
            Ok(Held::new(certificate, secret_key(self.profile().curve(), key)?, None))
        };
        certificate.zip(key).map(held).transpose()
    }

    /// The key to ask the next credential for. It stays the same until one is kept, so that a
    /// request whose response was lost can be made again.
    pub fn next_enrolment_key(&self) -> Result<SecretKey> {
        let (enrolments,): (u32,) = self.of_device("enrolments")?;
        let seed = &self.owner.enrolment_key;
        let expansion = ExpansionKey::from_bytes(fingerprint(&[b"enrolment", seed.expose_bytes()]));
        expansion.expand_secret(seed, Purpose::Signing, enrolments, 0).ok_or(Error::UnusableKey)
    }

    /// Stores a credential that the caller has checked.
    pub fn keep_enrolment(&self, held: &Held) -> Result<()> {
        let sql = "UPDATE device SET enrolments = enrolments + 1, enrolment = ?1, enrolment_key = ?2 WHERE enrolment IS NOT ?1";
        Ok(database::execute(&self.db, sql, params![held.certificate, held.key.expose_bytes()])?)
    }
}
