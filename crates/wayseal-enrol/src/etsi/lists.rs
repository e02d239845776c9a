//! The trust lists that name a PKI's authorities and their addresses.

use std::time::Duration;

use wayseal::wire::Certificate;
use wayseal::{Draft, Time, psid};
use wayseal_pki::{Held, Pki, Role};

use super::messages::write_message;
use crate::asn::convert::time32;
use crate::asn::decode;
use crate::asn::etsi::*;
use crate::{Result, Rng};

pub(super) const ENROLMENT_PATH: &str = "/ea";
pub(super) const VALIDATION_PATH: &str = "/ea/validation";
pub(super) const AUTHORIZATION_PATH: &str = "/aa";
const LIFETIME: Duration = Duration::from_secs(120 * 24 * 3600);

pub(super) struct Lists<'a> {
    pub(super) pki: &'a Pki,
    pub(super) url: &'a str,
    pub(super) now: Time,
}

impl Lists<'_> {
    fn url(&self, path: &str) -> Url {
        format!("{}{path}", self.url).as_bytes().into()
    }

    fn certificate(&self, role: Role) -> Result<crate::asn::base::Certificate> {
        decode(&self.pki.authority(role)?.certificate)
    }

    fn sign(
        &self,
        signer: &Held,
        kind: fn(TrustList) -> Message,
        entries: [Entry; 2],
        rng: Rng,
    ) -> Result<Vec<u8>> {
        let (sequence, issued) = self.pki.trust_list_edition(self.url, self.now)?;
        let root = Certificate::parse(&self.pki.authority(Role::Root)?.certificate)?.id();
        let centre =
            CentreEntry { url: self.url("/"), roots: [root.0.into()].into_iter().collect() };
        let payload = write_message(kind(TrustList {
            version: 1.into(),
            next_update: time32(issued + LIFETIME)?,
            is_full: true,
            sequence: sequence as u8,
            commands: entries
                .into_iter()
                .chain([Entry::Centre(centre)])
                .map(Command::Add)
                .collect(),
        }))?;
        let mut draft = Draft::new(psid::TRUST_LIST, &payload);
        draft.generation_time = Some(issued);
        Ok(signer.credential()?.sign_to_vec(&draft, rng)?)
    }

    pub(super) fn of_root(&self, rng: Rng) -> Result<Vec<u8>> {
        let entries = [
            Entry::Enrolment(EnrolmentEntry {
                certificate: self.certificate(Role::Enrolment)?,
                for_authorities: self.url(VALIDATION_PATH),
                for_stations: Some(self.url(ENROLMENT_PATH)),
            }),
            Entry::Authorization(AuthorizationEntry {
                certificate: self.certificate(Role::Issuer)?,
                url: self.url(AUTHORIZATION_PATH),
            }),
        ];
        self.sign(&self.pki.authority(Role::Root)?, Message::RootList, entries, rng)
    }

    pub(super) fn of_manager(&self, rng: Rng) -> Result<Vec<u8>> {
        let entries = [
            Entry::Manager(ManagerEntry {
                certificate: self.certificate(Role::Manager)?,
                link: None,
                url: self.url("/"),
            }),
            Entry::Root(RootEntry { certificate: self.certificate(Role::Root)?, link: None }),
        ];
        self.sign(&self.pki.authority(Role::Manager)?, Message::ManagerList, entries, rng)
    }
}
