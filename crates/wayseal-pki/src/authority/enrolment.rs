//! The enrolment authority. It knows the devices, and certifies the keys that sign their requests.

use std::time::Duration;

use rusqlite::params;
use wayseal::ec::{PublicKey, SecretKey};
use wayseal::issue::{Area, CertificateDraft, Grant};
use wayseal::wire::{Certificate, CertificateId, Validity};
use wayseal::{HashedId8, Time, psid};
use wayseal_store::database;

use super::hierarchy::{END_ENTITIES, YEAR};
use super::{Home, secret_key, time32};
use crate::profile::HASH_SERIES;
use crate::request::key_bytes;
use crate::{Device, Error, Kind, Permit, Profile, Result, Rng, Role, Terms, key_files, random};

const MAX_CREDENTIALS: u32 = 256;
/// A device's clock may be a little behind.
const HEAD_START: Duration = Duration::from_secs(3600);
/// IEEE 1609.2.1's SSP for an end entity, in version 2.
const STATION_SSP: [u8; 3] = [0x8c, 0, 2];

/// What is on record for a registered device.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Registration {
    /// The name that it was registered under.
    pub name: String,
    /// Its canonical key.
    pub key: PublicKey,
    /// What it gets.
    pub kind: Kind,
    /// The most that it may ask for.
    pub limits: Terms,
    /// Whether it is refused.
    pub is_revoked: bool,
}

impl Registration {
    /// The terms on which the device gets what it asks for.
    pub fn grant(&self, permits: Vec<Permit>, region: Option<Area>) -> Result<Terms> {
        let Terms { permits: allowed, region: own_region, count, .. } = &self.limits;
        if self.is_revoked {
            Err(Error::Revoked { vehicle: self.name.clone() })
        } else if let Some(asked) =
            permits.iter().find(|&it| !allowed.iter().any(|own| own.covers(it)))
        {
            Err(Error::NotGranted { psid: asked.psid })
        } else if own_region.is_some() && region.is_some() && *own_region != region {
            Err(Error::OtherRegion)
        } else {
            Ok(Terms {
                permits,
                region: region.or(own_region.clone()),
                lifetime: None,
                count: count.or(Some(self.kind.usual_count())),
            })
        }
    }
}

pub(crate) struct EnrolmentAuthority<'a>(pub(crate) Home<'a>);

impl EnrolmentAuthority<'_> {
    /// Registering a device again changes its limits.
    pub(crate) fn register(&self, vehicle: &str, device: &Device, limits: &Terms) -> Result<()> {
        let db = self.0.db;
        let key = key_files::public_key_der(&device.key)?;
        let sql = "SELECT vehicle FROM ea_device WHERE (id = ? OR key = ?) AND vehicle != ?";
        if let Some((vehicle,)) = database::rows(db, sql, params![device.id, key, vehicle])?.pop() {
            return Err(Error::DeviceTaken { vehicle });
        }
        let region = limits.region.as_ref().map(Area::as_bytes);
        let values = params![vehicle, device.id, key, region, limits.count];
        database::execute(db, "REPLACE INTO ea_device VALUES (?, ?, ?, ?, ?)", values)?;
        database::execute(db, "DELETE FROM ea_permit WHERE vehicle = ?", [vehicle])?;
        limits.permits.iter().try_for_each(|it| {
            let values = params![vehicle, it.psid, it.ssp, it.is_bitmap];
            Ok(database::execute(db, "INSERT INTO ea_permit VALUES (?, ?, ?, ?)", values)?)
        })
    }

    /// The device whose `column` has `value`.
    pub(crate) fn device(
        &self,
        column: &'static str,
        value: impl rusqlite::ToSql,
    ) -> Result<Option<Registration>> {
        const DAMAGED: Error = Error::Invalid("the store has a damaged device");
        let sql = format!(
            "SELECT name, key, role, region, per_week, revoked_from IS NOT NULL
            FROM ea_device JOIN ra_vehicle ON vehicle = name WHERE {column} = ?"
        );
        type Row = (String, Vec<u8>, u8, Option<Vec<u8>>, Option<u8>, bool);
        let Some((name, key, role, region, count, is_revoked)) =
            database::rows::<Row>(self.0.db, &sql, [value])?.pop()
        else {
            return Ok(None);
        };
        let sql = "SELECT psid, ssp, is_bitmap FROM ea_permit WHERE vehicle = ?";
        let permits = database::rows(self.0.db, sql, [&name])?.into_iter();
        let limits = Terms {
            permits: permits
                .map(|(psid, ssp, is_bitmap)| Permit { psid, ssp, is_bitmap })
                .collect(),
            region: region.map(|it| Area::from_bytes(it).ok_or(DAMAGED)).transpose()?,
            lifetime: None,
            count,
        };
        let kind = Kind::from_code(role).ok_or(DAMAGED)?;
        Ok(Some(Registration { name, key: key_files::public_key(&key)?, kind, limits, is_revoked }))
    }

    /// The owner of a device's credential, and that credential.
    pub(crate) fn credential(&self, id: HashedId8) -> Result<Option<(String, Vec<u8>)>> {
        let sql = "SELECT vehicle, certificate FROM ea_credential WHERE id = ?";
        Ok(database::rows(self.0.db, sql, [id.0])?.pop())
    }

    pub(crate) fn credentials_of(&self, vehicle: &str) -> Result<Vec<(Vec<u8>,)>> {
        let sql = "SELECT certificate FROM ea_credential WHERE vehicle = ?";
        Ok(database::rows(self.0.db, sql, [vehicle])?)
    }

    /// A device's credential for three years. A key that has a current one gets that again.
    pub(crate) fn enrol_device(
        &self,
        device: &Registration,
        key: &PublicKey,
        is_implicit: bool,
        now: Time,
        rng: Rng,
    ) -> Result<(Vec<u8>, Option<SecretKey>)> {
        let db = self.0.db;
        let request = key_bytes(Some(key));
        let sql = "SELECT certificate, contribution FROM ea_credential
            WHERE vehicle = ? AND request = ? AND (contribution IS NOT NULL) = ? AND ends > ?";
        let values = params![device.name, request, is_implicit, time32(now)];
        if let Some((certificate, contribution)) =
            database::rows::<(_, Option<_>)>(db, sql, values)?.pop()
        {
            return Ok((
                certificate,
                contribution.map(|it| secret_key(key.curve(), it)).transpose()?,
            ));
        } else if self.credentials_of(&device.name)?.len() >= MAX_CREDENTIALS as usize {
            return Err(Error::TooMany { what: "enrolment credentials", limit: MAX_CREDENTIALS });
        }
        let start = Time::from_time32(time32(now - HEAD_START));
        let validity = Validity { start, end: start + YEAR * 3 };
        let psids = Vec::from_iter(device.limits.permits.iter().map(|it| it.psid));
        let (certificate, contribution) =
            self.certify(key, is_implicit, Some(validity), Some(&psids), rng)?;
        let id = Certificate::parse(&certificate)?.id();
        let secret = contribution.as_ref().map(SecretKey::expose_bytes);
        let values = params![id.0, device.name, request, certificate, secret, time32(validity.end)];
        database::execute(db, "INSERT INTO ea_credential VALUES (?, ?, ?, ?, ?, ?)", values)?;
        Ok((certificate, contribution))
    }

    /// The credential of a wallet that is filled in this process. It lasts as long as the PKI.
    pub(crate) fn enrol_wallet(&self, key: &PublicKey, rng: Rng) -> Result<Vec<u8>> {
        self.certify(key, false, None, None, rng).map(|(certificate, _)| certificate)
    }

    fn certify(
        &self,
        key: &PublicKey,
        is_implicit: bool,
        validity: Option<Validity>,
        may_request: Option<&[u32]>,
        rng: Rng,
    ) -> Result<(Vec<u8>, Option<SecretKey>)> {
        let identity = self.0.identity(Role::Enrolment)?;
        let issuer = identity.credential()?;
        let own = issuer.certificate().validity();
        let validity = validity.unwrap_or(own);
        if validity.start < own.start || validity.end > own.end {
            return Err(Error::OutsideIssuer);
        }
        // ETSI wants a name. This one tells nobody else whose it is.
        let name = format!("{:016x}", u64::from_be_bytes(random(rng)));
        let lifetime = validity.end.since(validity.start);
        let mut draft = CertificateDraft::new(CertificateId::Name(&name), validity.start, lifetime);
        let requests = [Grant { psids: may_request, ..END_ENTITIES }];
        let permit = if self.0.profile == Profile::Us {
            draft.request_permissions = &requests;
            draft.revocation = (self.0.craca()?, HASH_SERIES);
            Permit::opaque(psid::SECURITY_MANAGEMENT, &STATION_SSP)
        } else {
            // It may sign requests for enrolment and for authorization.
            Permit::bitmap(psid::CERTIFICATE_REQUEST, &[1, 0xc0])
        };
        let permissions = [permit.as_wire()];
        draft.app_permissions = &permissions;
        if !is_implicit {
            return Ok((draft.explicit(key, &issuer, rng)?, None));
        } else if key.curve() != identity.key.curve() {
            return Err(Error::UnusableKey);
        }
        let (certificate, contribution) = draft.implicit(key, &issuer, rng)?;
        Ok((certificate, Some(contribution)))
    }
}
