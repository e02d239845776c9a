//! Whose a wallet is, and the secrets that all its keys follow from.

use rusqlite::{Connection, params};
use wayseal::ec::butterfly::ExpansionKey;
use wayseal::ec::{PublicKey, SecretKey};
use wayseal_store::database;

use crate::authority::secret_key;
use crate::{BatchId, Profile, Result, Rng, Seeds, fingerprint};

pub(crate) struct Owner {
    pub(crate) name: String,
    pub(super) profile: Profile,
    pub(super) authority: Vec<u8>,
    pub(super) enrolment_key: SecretKey,
    seeds: Seeds,
}

impl Owner {
    pub(crate) fn generate(name: &str, profile: Profile, authority: Vec<u8>, rng: Rng) -> Self {
        let [enrolment_key, signing, encryption] =
            [(); 3].map(|()| SecretKey::generate(profile.curve(), rng));
        let seeds = Seeds {
            signing: (signing, ExpansionKey::generate(rng)),
            encryption: (encryption, ExpansionKey::generate(rng)),
        };
        Self { name: name.into(), profile, authority, enrolment_key, seeds }
    }

    pub(super) fn load(db: &Connection) -> Result<Self> {
        let (name, profile, authority, enrolment_key): (_, String, _, _) =
            database::row(db, "SELECT name, profile, authority, enrolment_key FROM owner", [])?;
        let profile = Profile::named(&profile)?;
        let seed = |purpose: &str| -> Result<_> {
            let sql = format!("SELECT {purpose}_seed, {purpose}_expansion FROM owner");
            let (key, expansion) = database::row(db, &sql, [])?;
            Ok((secret_key(profile.curve(), key)?, ExpansionKey::from_bytes(expansion)))
        };
        let seeds = Seeds { signing: seed("signing")?, encryption: seed("encryption")? };
        let enrolment_key = secret_key(profile.curve(), enrolment_key)?;
        Ok(Self { name, profile, authority, enrolment_key, seeds })
    }

    /// Takes the place of any owner before it.
    pub(super) fn store(&self, db: &Connection) -> Result<()> {
        let Seeds { signing, encryption } = &self.seeds;
        let values = params![
            self.name,
            self.profile.name(),
            self.authority,
            self.enrolment_key.expose_bytes(),
            signing.0.expose_bytes(),
            signing.1.expose_bytes(),
            encryption.0.expose_bytes(),
            encryption.1.expose_bytes(),
        ];
        database::execute(db, "DELETE FROM owner", [])?;
        Ok(database::execute(db, "INSERT INTO owner VALUES (?, ?, ?, ?, ?, ?, ?, ?)", values)?)
    }

    pub(crate) fn enrolment_key(&self) -> PublicKey {
        self.enrolment_key.public_key()
    }

    /// Each batch has expansion keys of its own. Those of one, which an authority may know, say
    /// nothing about another's.
    pub(crate) fn seeds_for(&self, batch: &BatchId) -> Seeds {
        let derive = |(seed, key): &(SecretKey, ExpansionKey)| {
            let derived = || {
                ExpansionKey::from_bytes(fingerprint(&[b"batch", seed.expose_bytes(), &batch.0]))
            };
            (seed.clone(), if batch.0.is_empty() { key.clone() } else { derived() })
        };
        Seeds { signing: derive(&self.seeds.signing), encryption: derive(&self.seeds.encryption) }
    }
}
