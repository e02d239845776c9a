//! The root, which certifies authorities, and the intermediate, which also enrols vehicles.

use std::time::Duration;

use rusqlite::Connection;
use wayseal::ec::{PublicKey, SecretKey};
use wayseal::issue::{CertificateDraft, Grant};
use wayseal::wire::{Certificate, CertificateId, EndEntityTypes, PsidSsp, Ssp};
use wayseal::{Time, psid};

use super::Identity;
use crate::profile::{HASH_SERIES, LINKAGE_SERIES};
use crate::{Profile, Result, Rng, Settings};

const YEAR: Duration = Duration::from_secs(31_556_952);
const ANYTHING: Grant = Grant {
    psids: None,
    min_chain_length: 1,
    chain_length_range: -1,
    end_entities: EndEntityTypes { app: true, enrol: true },
};
const END_ENTITIES: Grant = Grant {
    chain_length_range: 0,
    end_entities: EndEntityTypes { app: true, enrol: false },
    ..ANYTHING
};
const MANAGEMENT: &[PsidSsp] = &[PsidSsp { psid: psid::SECURITY_MANAGEMENT, ssp: None }];
/// A CrlSsp: version 1, speaking for its issuer, for two series.
const CRL_SSP: &[u8] = &[0, 1, 1, 1, 2, 0, LINKAGE_SERIES as u8, 0, HASH_SERIES as u8];

pub(crate) struct Root(Identity);

pub(crate) struct Intermediate {
    identity: Identity,
    profile: Profile,
}

/// Makes and stores one authority's identity. Without an issuer it is self-signed.
struct Founder<'a> {
    db: &'a Connection,
    settings: &'a Settings,
    start: Time,
    rng: Rng<'a>,
}

impl Founder<'_> {
    fn found(
        &mut self,
        role: &str,
        years: u32,
        issuer: Option<&Identity>,
        app: &[PsidSsp],
        issue: &[Grant],
    ) -> Result<Identity> {
        let marker = if self.settings.is_seeded { " (seeded keys, for tests only)" } else { "" };
        let name = format!("{role}.wayseal.example{marker}");
        let mut draft = CertificateDraft::new(CertificateId::Name(&name), self.start, YEAR * years);
        draft.app_permissions = app;
        draft.issue_permissions = issue;
        let key = SecretKey::generate(self.settings.profile.curve(), self.rng);
        let certificate = match issuer {
            Some(issuer) => draft.explicit(&key.public_key(), &issuer.credential()?, self.rng)?,
            None => draft.self_signed(&key.public_key(), &key, self.rng)?,
        };
        let identity = Identity { certificate, key };
        identity.save(self.db, role).map(|()| identity)
    }
}

impl Root {
    /// Makes itself, and every authority below it that has a certificate.
    pub(crate) fn found_hierarchy(
        db: &Connection,
        settings: &Settings,
        start: Time,
        rng: Rng,
    ) -> Result<()> {
        let mut founder = Founder { db, settings, start, rng };
        let is_us = settings.profile == Profile::Us;
        let etsi_crls = [PsidSsp { psid: psid::ETSI_CRL, ssp: Some(Ssp::Bitmap(&[1])) }];
        let root = Self(founder.found(
            "root",
            40,
            None,
            if is_us { MANAGEMENT } else { &etsi_crls },
            &[ANYTHING],
        )?);
        if is_us {
            founder.found(
                "crl-signer",
                30,
                Some(&root.0),
                &[PsidSsp { psid: psid::CRL, ssp: Some(Ssp::Opaque(CRL_SSP)) }],
                &[],
            )?;
        }
        let intermediate =
            founder.found("intermediate", 30, Some(&root.0), MANAGEMENT, &[ANYTHING])?;
        founder.found("pca", 25, Some(&intermediate), MANAGEMENT, &[END_ENTITIES]).map(drop)
    }
}

impl Intermediate {
    pub(crate) fn load(db: &Connection, profile: Profile) -> Result<Self> {
        Identity::load(db, profile, "intermediate").map(|identity| Self { identity, profile })
    }

    /// An enrolment certificate, with which a vehicle signs its requests.
    pub(crate) fn enrol(&self, key: &PublicKey, rng: Rng) -> Result<Vec<u8>> {
        let own = Certificate::parse(&self.identity.certificate)?;
        let mut draft = CertificateDraft::new(CertificateId::None, own.validity().start, YEAR * 30);
        draft.app_permissions = MANAGEMENT;
        draft.request_permissions = &[END_ENTITIES];
        if let (Profile::Us, Some(root)) = (self.profile, own.issuer().id()) {
            draft.revocation = (root.id3(), HASH_SERIES);
        }
        Ok(draft.explicit(key, &self.identity.credential()?, rng)?)
    }
}
