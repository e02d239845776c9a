//! Tracing a message to its vehicle, and publishing the lists that revoke it.

use wayseal::Time;
use wayseal::wire::{Certificate, Spdu};

use super::Pki;
use crate::authority::certifiers::Intermediate;
use crate::authority::linkage::LinkageAuthority;
use crate::authority::pseudonym::PseudonymCa;
use crate::profile::earliest_week_in_use;
use crate::{Error, Kind, Profile, Result, Rng, VehicleRecord};
use wayseal_store::database;

impl Pki {
    /// Revokes the vehicle that signed `spdu`, with its enrolment certificate, and refuses its
    /// further requests. The revocation starts in the week of that message's certificate, or at
    /// `now` if that is earlier. Certificates before it stay valid and unlinkable.
    pub fn revoke(&self, spdu: &[u8], now: Time, rng: Rng) -> Result<VehicleRecord> {
        let signed = Spdu::parse(spdu)?.signed().ok_or(Error::NotAuthentic)?;
        database::transaction(&self.db, || {
            let registration = self.registration();
            let present = self.week_in_use(now)?;
            let (vehicle, week) = match registration.enrolled_signer(&signed)? {
                Some(vehicle) => (vehicle, present),
                None => registration
                    .owner(PseudonymCa::load(&self.db, self.profile)?.trace(&signed)?)?,
            };
            self.revoke_from(&vehicle, week.min(present), rng)?;
            self.renew(now, rng)?;
            let record = registration.vehicles()?.into_iter().find(|it| it.name == vehicle);
            record.ok_or(Error::BadRequest)
        })
    }

    /// Signs the revocation lists again, for the week of `now` and with a new due date.
    pub fn renew(&self, now: Time, rng: Rng) -> Result<()> {
        database::transaction(&self.db, || {
            let present = self.week_in_use(now)?;
            // A store of version 1 may have revocations that start later, and none of an enrolment.
            for (vehicle, from) in self.registration().revoked()? {
                if from > present {
                    self.revoke_from(&vehicle, present, rng)?;
                } else {
                    self.revoke_enrolment(&vehicle, rng)?;
                }
            }
            self.crl_signer().publish(now, rng)
        })
    }

    pub(super) fn week_in_use(&self, now: Time) -> Result<u16> {
        Ok(earliest_week_in_use(now)?.max(self.first_week))
    }

    /// Hands the CRL signer what revokes the vehicle from the week `from` on.
    pub(super) fn revoke_from(&self, vehicle: &str, from: u16, rng: Rng) -> Result<()> {
        let registration = self.registration();
        let signer = self.crl_signer();
        let has_linkage =
            |j: &u32| self.profile == Profile::Us && Kind::Pseudonym.indices().contains(j);
        let requests = registration.blacklist(vehicle, from)?;
        let (linked, others): (Vec<_>, Vec<_>) =
            requests.into_iter().partition(|(_, j, _)| has_linkage(j));
        if let Some(&(last_i, ..)) = linked.last() {
            let linkage = LinkageAuthority::load_both(&self.db, self.first_week)?;
            let chains = registration.chains(vehicle)?;
            let seeds = [linkage[0].seed(chains[0], from)?, linkage[1].seed(chains[1], from)?];
            signer.add_vehicle(from, last_i, [&seeds[0], &seeds[1]])?;
        }
        let ca = PseudonymCa::load(&self.db, self.profile)?;
        for (_, _, request) in others {
            signer.add_certificate(&Certificate::parse(&ca.certificate_for(request)?)?)?;
        }
        self.revoke_enrolment(vehicle, rng)
    }

    fn revoke_enrolment(&self, vehicle: &str, rng: Rng) -> Result<()> {
        let registration = self.registration();
        let mut enrolment = registration.enrolment(vehicle)?.ok_or(Error::BadRequest)?;
        // No IEEE list can cover one from a store of version 1, which names no series. It has never
        // left the store, so it is replaced.
        if self.profile == Profile::Us
            && Certificate::parse(&enrolment.certificate)?.crl_series() == 0
        {
            let intermediate = Intermediate::load(&self.db, self.profile)?;
            enrolment.certificate = intermediate.enrol(&enrolment.key()?, rng)?;
            registration.replace_enrolment(vehicle, &enrolment.certificate)?;
        }
        self.crl_signer().add_certificate(&Certificate::parse(&enrolment.certificate)?)
    }
}
