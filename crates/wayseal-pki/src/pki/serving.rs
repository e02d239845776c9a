//! What the authorities do for devices that come over a network. The protocols are `wayseal-enrol`'s.
//!
//! Nothing here checks a signature: that a device made its request is for the caller to prove.

use std::time::Duration;

use rusqlite::params;
use wayseal::ec::{PublicKey, SecretKey};
use wayseal::{HashedId8, Time, psid};
use wayseal_store::database;
use zeroize::Zeroizing;

use super::Pki;
use crate::authority::pseudonym::{KeyRequest, PseudonymCa};
use crate::authority::registration::Batch;
use crate::authority::time32;
use crate::{
    BatchId, Device, Error, Keys, Kind, Period, Permit, Registration, Request, Response, Result,
    Rng, Role, Terms, fingerprint, key_files,
};

/// For a device without a limit of its own: what Europe's certificate policy allows in parallel.
const MOST_PER_WEEK: u8 = 100;
/// A device's older orders can no longer be downloaded.
const KEPT_ORDERS: u32 = 64;
const TRUST_LIST_AGE: Duration = Duration::from_secs(90 * 24 * 3600);

impl Pki {
    /// Lets a device enrol. `limits` bound the permits, the region and the weekly count that it can get.
    /// Registering it again changes them.
    pub fn register(
        &self,
        name: &str,
        device: &Device,
        kind: Kind,
        limits: &Terms,
        rng: Rng,
    ) -> Result<()> {
        self.home().certificate_of(Role::Manager)?;
        let mut limits = limits.clone();
        if limits.permits.is_empty() {
            limits.permits =
                self.profile.askable_psids(kind).iter().copied().map(Permit::new).collect();
        }
        // Its SSP names an authority's role.
        if limits.permits.iter().any(|it| it.psid == psid::SECURITY_MANAGEMENT) {
            return Err(Error::NotGranted { psid: psid::SECURITY_MANAGEMENT });
        }
        PseudonymCa::load(self.home())?.check_permits(&limits.permits)?;
        self.atomically(|| {
            match (self.admitted(name, kind)?, self.device_named(name)?) {
                (None, _) => self.add_vehicle(name, None, kind, rng)?,
                (_, Some(known)) if known.key == device.key => {}
                _ => return Err(Error::NameTaken { vehicle: name.into() }),
            }
            self.enrolment().register(name, device, &limits)
        })
    }

    fn device_named(&self, name: &str) -> Result<Option<Registration>> {
        self.enrolment().device("name", name)
    }

    /// The device that has this canonical id.
    pub fn device_with_id(&self, id: &[u8]) -> Result<Option<Registration>> {
        self.enrolment().device("id", id)
    }

    /// The device that has this canonical key.
    pub fn device_with_key(&self, key: &PublicKey) -> Result<Option<Registration>> {
        self.enrolment().device("key", key_files::public_key_der(key)?)
    }

    /// The device that has this enrolment credential, and the credential.
    pub fn device_enrolled_as(&self, id: HashedId8) -> Result<Option<(Registration, Vec<u8>)>> {
        let Some((name, certificate)) = self.enrolment().credential(id)? else { return Ok(None) };
        Ok(self.device_named(&name)?.map(|device| (device, certificate)))
    }

    /// An enrolment credential and, if it is implicit, the contribution to its key. A key that has
    /// a current credential gets that one again.
    pub fn enrol_device(
        &self,
        device: &Registration,
        key: &PublicKey,
        is_implicit: bool,
        now: Time,
        rng: Rng,
    ) -> Result<(Vec<u8>, Option<SecretKey>)> {
        self.atomically(|| {
            self.admitted(&device.name, device.kind)?;
            self.enrolment().enrol_device(device, key, is_implicit, now, rng)
        })
    }

    /// Notes a request that is fresh `until` then. Returns false if it was noted before.
    pub fn note_request(&self, request: &[u8], until: Time, now: Time) -> Result<bool> {
        database::execute(&self.db, "DELETE FROM ra_seen WHERE until < ?", [time32(now)])?;
        let values = params![fingerprint::<16>(&[request]), time32(until)];
        database::execute(&self.db, "INSERT OR IGNORE INTO ra_seen VALUES (?, ?)", values)?;
        Ok(self.db.changes() == 1)
    }

    /// Refuses now what [`Self::issue_to`] would refuse for the key's curve, the permits or the period.
    pub fn check_request(&self, request: &Request, period: Period) -> Result<()> {
        let ca = PseudonymCa::load(self.home())?;
        let (Keys::Butterfly([(signing, _), _]) | Keys::Single { signing, .. }) = &request.keys;
        if request.is_implicit && signing.curve() != self.profile.curve() {
            return Err(Error::UnusableKey);
        }
        ca.check_permits(&request.terms.permits).and(ca.check_validity(period.validity))
    }

    /// Keeps a request as it was sent, for the downloads that name it by `id`.
    pub fn keep_order(
        &self,
        device: &Registration,
        id: HashedId8,
        first_week: u16,
        request: &[u8],
    ) -> Result<()> {
        let values = params![device.name, id.0, first_week, request];
        database::execute(&self.db, "REPLACE INTO ra_order VALUES (?, ?, ?, ?)", values)?;
        let sql = "DELETE FROM ra_order WHERE rowid IN
            (SELECT rowid FROM ra_order WHERE vehicle = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)";
        Ok(database::execute(&self.db, sql, params![device.name, KEPT_ORDERS])?)
    }

    /// The first week and the request that [`Self::keep_order`] was given.
    pub fn order(
        &self,
        device: &Registration,
        id: HashedId8,
    ) -> Result<Option<(u16, Zeroizing<Vec<u8>>)>> {
        let sql = "SELECT first_week, request FROM ra_order WHERE vehicle = ? AND id = ?";
        let found = database::rows(&self.db, sql, params![device.name, id.0])?.pop();
        Ok(found.map(|(first_week, request)| (first_week, Zeroizing::new(request))))
    }

    /// The responses to `request` for one period. They are made the first time, and then kept.
    pub fn issue_to(
        &self,
        device: &Registration,
        request: &Request,
        period: Period,
        rng: Rng,
    ) -> Result<Vec<Response>> {
        let Period { i, validity } = period;
        let span = [validity.start, validity.end].map(|it| time32(it).to_be_bytes());
        let id = BatchId::of(&[&request.batch().0, span.as_flattened()]);
        let batch = Batch { vehicle: &device.name, id, kind: device.kind, request, first_index: 0 };
        self.atomically(|| {
            self.admitted(&device.name, device.kind)?;
            let registration = self.registration();
            if registration.responses(&device.name, &batch.id, i)?.is_empty() {
                let limit = device.limits.count.unwrap_or(MOST_PER_WEEK).into();
                if registration.issued_in(&device.name, i)? + u32::from(request.count()) > limit {
                    return Err(Error::TooMany { what: "certificates a week", limit });
                }
                self.issue_batches(std::slice::from_ref(&batch), &[period], rng)?;
            }
            registration.responses(&device.name, &batch.id, i)
        })
    }

    /// The enrolment authority's part of a ticket. `shared` is what both authorities see of the
    /// request, by which the ticket can be traced.
    pub fn validate_ticket(
        &self,
        device: &Registration,
        shared: &[u8],
        period: Period,
    ) -> Result<()> {
        self.admitted(&device.name, device.kind)?;
        let limit = device.limits.count.unwrap_or(MOST_PER_WEEK);
        self.registration().note_ticket(&device.name, fingerprint(&[shared]), period, limit)
    }

    /// The authorization authority's part. The same request gets the same ticket again.
    pub fn issue_ticket(
        &self,
        shared: &[u8],
        request: &Request,
        period: Period,
        rng: Rng,
    ) -> Result<Vec<u8>> {
        let Keys::Single { signing, encryption, .. } = request.keys else {
            return Err(Error::UnusableKey);
        };
        let ca = PseudonymCa::load(self.home())?;
        ca.check_permits(&request.terms.permits)?;
        let request = KeyRequest {
            period,
            terms: &request.terms,
            is_implicit: false,
            hides_key: false,
            signing,
            encryption,
            response: None,
            shares: None,
        };
        self.atomically(|| ca.ticket(&request, fingerprint(&[shared]), rng))
    }

    /// [`Self::revocation_lists`], signed again first if half of their time has passed.
    pub fn current_revocation_lists(&self, now: Time, rng: Rng) -> Result<Vec<u8>> {
        if self.crl_signer().is_half_due(now)? {
            self.renew(now, rng)?;
        }
        self.revocation_lists()
    }

    /// The sequence number and the date of the trust lists that name `address`. Both move on when
    /// the address changes, and every 90 days.
    pub fn trust_list_edition(&self, address: &str, now: Time) -> Result<(u16, Time)> {
        let sql = "
            INSERT INTO trust_list VALUES (1, ?1, 0, ?2) ON CONFLICT DO UPDATE
            SET address = ?1, sequence = (sequence + 1) % 65536, issued = max(?2, issued + 1)
            WHERE address != ?1 OR issued < ?3";
        self.atomically(|| {
            database::execute(
                &self.db,
                sql,
                params![address, time32(now), time32(now - TRUST_LIST_AGE)],
            )?;
            let (sequence, issued) =
                database::row(&self.db, "SELECT sequence, issued FROM trust_list", [])?;
            Ok((sequence, Time::from_time32(issued)))
        })
    }
}
