//! A vehicle's secrets and certificates.

use std::path::Path;

use rusqlite::{Connection, params};
use wayseal::ec::butterfly::ExpansionKey;
use wayseal::ec::{PublicKey, SecretKey};
use wayseal::wire::Certificate;
use wayseal::{Credential, Draft, HashedId8, Rotation, Sender, SigningKey, Time, psid};
use zeroize::Zeroizing;

use crate::authority::secret_key;
use crate::request::Request;
use crate::{Held, Order, Profile, Response, Result, Rng, Seeds};
use wayseal_store::database::{self, Format};

pub(crate) const FORMAT: Format = Format {
    summary: ("wallet", &["held"]),
    name: "a Wayseal wallet",
    application_id: *b"WSWL",
    schema: "
        CREATE TABLE owner (name TEXT, profile TEXT, authority BLOB, enrolment_key BLOB,
            signing_seed BLOB, signing_expansion BLOB, encryption_seed BLOB, encryption_expansion BLOB);
        CREATE TABLE held (i INTEGER, j INTEGER, certificate BLOB NOT NULL, key BLOB NOT NULL, decryption_key BLOB, PRIMARY KEY (i, j));",
    migrations: &["CREATE TABLE rotation (only INTEGER PRIMARY KEY, order_key BLOB, signer BLOB, since INTEGER);"],
};

/// Whose a wallet is, and the secrets that all its keys follow from.
pub(crate) struct Owner {
    pub(crate) name: String,
    profile: Profile,
    pub(crate) authority: Vec<u8>,
    enrolment_key: SecretKey,
    seeds: Seeds,
}

/// One station's store.
pub struct Wallet {
    db: Connection,
    pub(crate) owner: Owner,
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

    fn load(db: &Connection) -> Result<Self> {
        let (name, profile, authority, enrolment_key): (_, String, _, _) =
            database::row(db, "SELECT name, profile, authority, enrolment_key FROM owner", [])?;
        let profile = Profile::named(&profile)?;
        let seed = |purpose: &str| -> Result<_> {
            let sql = format!("SELECT {purpose}_seed, {purpose}_expansion FROM owner");
            let (key, expansion) = database::row(db, &sql, [])?;
            Ok((secret_key(profile, key)?, ExpansionKey::from_bytes(expansion)))
        };
        let seeds = Seeds { signing: seed("signing")?, encryption: seed("encryption")? };
        let enrolment_key = secret_key(profile, enrolment_key)?;
        Ok(Self { name, profile, authority, enrolment_key, seeds })
    }

    /// A wallet without certificates.
    pub(crate) fn save(&self, path: Option<&Path>, force: bool) -> Result<Wallet> {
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
        Wallet::load(FORMAT.create(path, force, |db| {
            database::execute(db, "INSERT INTO owner VALUES (?, ?, ?, ?, ?, ?, ?, ?)", values)
        })?)
    }

    pub(crate) fn enrolment_key(&self) -> PublicKey {
        self.enrolment_key.public_key()
    }

    pub(crate) fn request(
        &self,
        enrolment: &[u8],
        order: Order,
        rng: Rng,
    ) -> Result<Zeroizing<Vec<u8>>> {
        let seeds = [&self.seeds.signing, &self.seeds.encryption]
            .map(|(seed, key)| (seed.public_key(), key.clone()));
        let credential = Credential::new(Certificate::parse(enrolment)?, &self.enrolment_key);
        let payload = Request { order, seeds }.encode();
        Ok(Zeroizing::new(
            credential.sign_to_vec(&Draft::new(psid::SECURITY_MANAGEMENT, &payload), rng)?,
        ))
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
        let held = |(certificate, key, decryption_key): (_, _, Option<_>)| {
            let decryption_key =
                decryption_key.map(|key| secret_key(self.profile(), key)).transpose()?;
            Ok(Held { certificate, key: secret_key(self.profile(), key)?, decryption_key })
        };
        database::rows(
            &self.db,
            "SELECT certificate, key, decryption_key FROM held ORDER BY i, j",
            [],
        )?
        .into_iter()
        .map(held)
        .collect()
    }

    pub(crate) fn receive(&self, responses: &[Response], rng: Rng) -> Result<()> {
        let all = self.owner.seeds.open(&Certificate::parse(self.authority())?, responses, rng)?;
        database::transaction(&self.db, || {
            for (Response { i, j, .. }, held) in responses.iter().zip(&all) {
                let key = held.key.expose_bytes();
                let decryption_key = held.decryption_key.as_ref().map(SecretKey::expose_bytes);
                let values = params![i, j, held.certificate, key, decryption_key];
                let sql = "INSERT OR IGNORE INTO held VALUES (?, ?, ?, ?, ?)";
                database::execute(&self.db, sql, values)?;
            }
            Ok(())
        })
    }
}

impl Held {
    /// The form that a [`Sender`](wayseal::Sender) takes.
    pub fn credential(&self) -> Result<Credential<'_, &SecretKey>> {
        Ok(Credential::new(Certificate::parse(&self.certificate)?, &self.key))
    }
}
