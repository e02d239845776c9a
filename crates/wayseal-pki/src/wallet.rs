//! A vehicle's secrets and certificates.

use std::path::Path;

use rusqlite::{Connection, params};
use wayseal::ec::butterfly::ExpansionKey;
use wayseal::ec::{PublicKey, SecretKey};
use wayseal::wire::Certificate;
use wayseal::{Credential, Draft, psid};
use zeroize::Zeroizing;

use crate::authority::secret_key;
use crate::request::Request;
use crate::store::{self, Format};
use crate::{Held, Order, Pki, Profile, Response, Result, Rng, Seeds};

pub(crate) const FORMAT: Format = Format {
    summary: ("wallet", &["held"]),
    name: "a Wayseal wallet",
    application_id: *b"WSWL",
    schema: "
        CREATE TABLE owner (name TEXT, profile TEXT, authority BLOB, enrolment_key BLOB,
            signing_seed BLOB, signing_expansion BLOB, encryption_seed BLOB, encryption_expansion BLOB);
        CREATE TABLE held (i INTEGER, j INTEGER, certificate BLOB NOT NULL, key BLOB NOT NULL, decryption_key BLOB, PRIMARY KEY (i, j));",
};

/// One station's store.
pub struct Wallet {
    db: Connection,
    name: String,
    profile: Profile,
    authority: Vec<u8>,
    enrolment_key: SecretKey,
    seeds: Seeds,
}

impl Wallet {
    /// New secrets for a station of `pki`, in the file `path`, or without one in memory. Only
    /// `force` replaces a file.
    pub fn create(
        path: Option<&Path>,
        force: bool,
        name: &str,
        pki: &Pki,
        rng: Rng,
    ) -> Result<Self> {
        let keys = [(); 3].map(|()| SecretKey::generate(pki.profile().curve(), rng));
        let expansions = [(); 2].map(|()| ExpansionKey::generate(rng));
        let ([enrolment, signing, encryption], [first, second]) = (
            keys.each_ref().map(SecretKey::expose_bytes),
            expansions.each_ref().map(ExpansionKey::expose_bytes),
        );
        let values = params![
            name,
            pki.profile().name(),
            pki.pseudonym_ca_certificate()?,
            enrolment,
            signing,
            first,
            encryption,
            second
        ];
        Self::load(FORMAT.create(path, force, |db| {
            store::execute(db, "INSERT INTO owner VALUES (?, ?, ?, ?, ?, ?, ?, ?)", values)
        })?)
    }

    /// Opens the file that [`Self::create`] made.
    pub fn open(path: &Path) -> Result<Self> {
        Self::load(FORMAT.open(path)?)
    }

    fn load(db: Connection) -> Result<Self> {
        let (name, profile, authority, enrolment, signing, first, encryption, second): (
            _,
            String,
            _,
            _,
            _,
            _,
            _,
            _,
        ) = store::row(&db, "SELECT * FROM owner", [])?;
        let profile = Profile::named(&profile)?;
        let seed = |key, expansion| {
            secret_key(profile, key).map(|key| (key, ExpansionKey::from_bytes(expansion)))
        };
        let seeds = Seeds { signing: seed(signing, first)?, encryption: seed(encryption, second)? };
        Ok(Self {
            db,
            name,
            profile,
            authority,
            enrolment_key: secret_key(profile, enrolment)?,
            seeds,
        })
    }

    /// The name that it enrols under.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The profile of its PKI.
    pub fn profile(&self) -> Profile {
        self.profile
    }

    /// The certificate of the authority that issues its own.
    pub fn authority(&self) -> &[u8] {
        &self.authority
    }

    /// Its certificates and their keys, week by week.
    pub fn held(&self) -> Result<Vec<Held>> {
        let held = |(certificate, key, decryption_key): (_, _, Option<_>)| {
            let decryption_key =
                decryption_key.map(|key| secret_key(self.profile, key)).transpose()?;
            Ok(Held { certificate, key: secret_key(self.profile, key)?, decryption_key })
        };
        store::rows(
            &self.db,
            "SELECT certificate, key, decryption_key FROM held ORDER BY i, j",
            [],
        )?
        .into_iter()
        .map(held)
        .collect()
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
        let (credential, payload) = (
            Credential::new(Certificate::parse(enrolment)?, &self.enrolment_key),
            Request { order, seeds }.encode(),
        );
        Ok(Zeroizing::new(
            credential.sign_to_vec(&Draft::new(psid::SECURITY_MANAGEMENT, &payload), rng)?,
        ))
    }

    pub(crate) fn receive(&self, responses: &[Response], rng: Rng) -> Result<()> {
        let all = self.seeds.open(&Certificate::parse(&self.authority)?, responses, rng)?;
        store::transaction(&self.db, || {
            responses.iter().zip(&all).try_for_each(|(Response { i, j, .. }, held)| {
                let keys = (
                    held.key.expose_bytes(),
                    held.decryption_key.as_ref().map(SecretKey::expose_bytes),
                );
                store::execute(
                    &self.db,
                    "INSERT OR IGNORE INTO held VALUES (?, ?, ?, ?, ?)",
                    params![i, j, held.certificate, keys.0, keys.1],
                )
            })
        })
    }
}

impl Held {
    /// The form that a [`Sender`](wayseal::Sender) takes.
    pub fn credential(&self) -> Result<Credential<'_, &SecretKey>> {
        Ok(Credential::new(Certificate::parse(&self.certificate)?, &self.key))
    }
}
