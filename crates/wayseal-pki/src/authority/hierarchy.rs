//! Founding the authorities that have certificates.

use std::collections::BTreeSet;
use std::time::Duration;

use rusqlite::{Connection, params};
use wayseal::ec::{Curve, SecretKey};
use wayseal::issue::{CertificateDraft, Grant};
use wayseal::wire::{CertificateId, EndEntityTypes};
use wayseal::{Time, psid};
use wayseal_store::database;

use crate::profile::{ETSI_PSIDS, HASH_SERIES, LINKAGE_SERIES};
use crate::{Error, Held, Permit, Profile, Result, Rng, Role, Settings};

pub(crate) const YEAR: Duration = Duration::from_secs(31_556_952);
const ANYTHING: Grant = Grant {
    psids: None,
    min_chain_length: 1,
    chain_length_range: -1,
    end_entities: EndEntityTypes { app: true, enrol: true },
};
const ENROLMENTS: Grant = Grant { chain_length_range: 0, ..ANYTHING };
pub(crate) const END_ENTITIES: Grant =
    Grant { end_entities: EndEntityTypes { app: true, enrol: false }, ..ENROLMENTS };
/// A CrlSsp: version 1, speaking for its issuer, for two series.
const CRL_SSP: &[u8] = &[0, 1, 1, 1, 2, 0, LINKAGE_SERIES as u8, 0, HASH_SERIES as u8];

/// One authority to found.
struct Charter<'a> {
    /// One of [`Role::names`].
    name: &'static str,
    years: u32,
    permits: Vec<Permit>,
    grant: Option<Grant<'a>>,
    /// Whether requests are encrypted to it.
    decrypts: bool,
    curve: Option<Curve>,
}

impl<'a> Charter<'a> {
    fn new(name: &'static str, years: u32, permit: Permit, grant: Option<Grant<'a>>) -> Self {
        Self { name, years, permits: vec![permit], grant, decrypts: false, curve: None }
    }
}

pub(crate) struct Founder<'a> {
    pub(crate) db: &'a Connection,
    pub(crate) settings: &'a Settings,
    pub(crate) start: Time,
    pub(crate) rng: Rng<'a>,
}

impl Founder<'_> {
    pub(crate) fn found_all(mut self) -> Result<()> {
        if self.settings.profile == Profile::Us { self.found_us() } else { self.found_eu() }
    }

    fn found_us(&mut self) -> Result<()> {
        let charter = |role: Role, name, years, grant| {
            let permit = Permit::opaque(psid::SECURITY_MANAGEMENT, &role.ieee_ssp());
            Charter::new(name, years, permit, grant)
        };
        let elector = charter(Role::Manager, "elector", 40, None);
        self.found(Charter { curve: Some(Curve::NistP384), ..elector }, None)?;
        let root = self.found(charter(Role::Root, "root", 40, Some(ANYTHING)), None)?;
        let lists = Permit::opaque(psid::CRL, CRL_SSP);
        self.found(Charter::new("crl-signer", 30, lists, None), Some(&root))?;
        let intermediate = charter(Role::Intermediate, "intermediate", 30, Some(ANYTHING));
        let intermediate = self.found(intermediate, Some(&root))?;
        [
            charter(Role::Enrolment, "eca", 30, Some(ENROLMENTS)),
            Charter { decrypts: true, ..charter(Role::Registration, "ra", 25, None) },
            charter(Role::Issuer, "pca", 25, Some(END_ENTITIES)),
        ]
        .into_iter()
        .try_for_each(|charter| self.found(charter, Some(&intermediate)).map(drop))
    }

    /// The SSPs are those of ETSI TS 102 941, annex B.
    fn found_eu(&mut self) -> Result<()> {
        let psids =
            BTreeSet::from_iter(ETSI_PSIDS.iter().chain(&self.settings.more_psids).copied());
        if [psid::ETSI_CRL, psid::CERTIFICATE_REQUEST, psid::TRUST_LIST]
            .iter()
            .any(|it| psids.contains(it))
        {
            return Err(Error::Invalid(
                "PSIDs 622 to 624 are for authorities, and not for tickets",
            ));
        }
        let psids = Vec::from_iter(psids);
        let lists = |bits| Permit::bitmap(psid::TRUST_LIST, &[1, bits]);
        self.found(Charter::new("tlm", 40, lists(0xc8), None), None)?;
        let mut root =
            Charter::new("root", 40, Permit::bitmap(psid::ETSI_CRL, &[1]), Some(ANYTHING));
        root.permits.push(lists(0x38));
        let root = self.found(root, None)?;
        let enrolments = Grant { psids: Some(&[psid::CERTIFICATE_REQUEST]), ..ENROLMENTS };
        let tickets = Grant { psids: Some(&psids), ..END_ENTITIES };
        for (name, years, bits, grant) in [("ea", 30, 0x0e, enrolments), ("aa", 25, 0x32, tickets)]
        {
            let permit = Permit::bitmap(psid::CERTIFICATE_REQUEST, &[1, bits]);
            let charter = Charter::new(name, years, permit, Some(grant));
            self.found(Charter { decrypts: true, ..charter }, Some(&root))?;
        }
        Ok(())
    }

    /// Without an issuer it is self-signed.
    fn found(&mut self, charter: Charter, issuer: Option<&Held>) -> Result<Held> {
        let marker = if self.settings.is_seeded { " (seeded keys, for tests only)" } else { "" };
        let name = format!("{}.wayseal.example{marker}", charter.name);
        let curve = charter.curve.unwrap_or(self.settings.profile.curve());
        let key = SecretKey::generate(curve, self.rng);
        let decryption_key = charter.decrypts.then(|| SecretKey::generate(curve, self.rng));
        let permissions = Vec::from_iter(charter.permits.iter().map(Permit::as_wire));
        let mut draft =
            CertificateDraft::new(CertificateId::Name(&name), self.start, YEAR * charter.years);
        draft.app_permissions = &permissions;
        draft.issue_permissions = charter.grant.as_slice();
        draft.encryption_key = decryption_key.as_ref().map(SecretKey::public_key);
        let certificate = match issuer {
            Some(issuer) => draft.explicit(&key.public_key(), &issuer.credential()?, self.rng)?,
            None => draft.self_signed(&key.public_key(), &key, self.rng)?,
        };
        let decrypts_with = decryption_key.as_ref().map(SecretKey::expose_bytes);
        let values = params![charter.name, certificate, key.expose_bytes(), decrypts_with];
        database::execute(self.db, "INSERT INTO identity VALUES (?, ?, ?, ?)", values)?;
        Ok(Held { certificate, key, decryption_key })
    }
}
