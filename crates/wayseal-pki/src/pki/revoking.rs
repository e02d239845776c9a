//! Tracing a message to its vehicle, and publishing the lists that revoke it.

use wayseal::wire::{Certificate, SignedData, Spdu};
use wayseal::{Time, signature};

use super::Pki;
use crate::authority::linkage::LinkageAuthority;
use crate::authority::pseudonym::{PseudonymCa, RequestHash};
use crate::{Error, Profile, Result, Rng, Role, VehicleRecord};

const DAMAGED: Error = Error::Invalid("the store has lost a certificate's owner");

impl Pki {
    /// Revokes the vehicle that signed `spdu`, with its enrolment certificates, and refuses its
    /// further requests. The revocation starts in the week of that message's certificate, or at
    /// `now` if that is earlier. Certificates before it stay valid and unlinkable.
    pub fn revoke(&self, spdu: &[u8], now: Time, rng: Rng) -> Result<VehicleRecord> {
        let signed = Spdu::parse(spdu)?.signed().ok_or(Error::NotAuthentic)?;
        self.revoke_found(now, rng, || match self.enrolled_signer(&signed)? {
            Some(vehicle) => Ok((vehicle, None)),
            None => self.owner_of(PseudonymCa::load(self.home())?.trace(&signed)?),
        })
    }

    /// The same for the holder of a certificate. That is no evidence, since anyone can copy one.
    pub fn revoke_holder(
        &self,
        certificate: &Certificate,
        now: Time,
        rng: Rng,
    ) -> Result<VehicleRecord> {
        self.revoke_found(now, rng, || match self.enrolled_with(certificate)? {
            Some(vehicle) => Ok((vehicle, None)),
            None => self.owner_of(
                PseudonymCa::load(self.home())?.find(certificate.id(), Some(*certificate))?.0,
            ),
        })
    }

    /// The same for a name, from `now`.
    pub fn revoke_vehicle(&self, name: &str, now: Time, rng: Rng) -> Result<VehicleRecord> {
        self.revoke_found(now, rng, || Ok((self.vehicle(name)?.name, None)))
    }

    /// `find` gives the vehicle, and any week that its revocation must reach back to.
    fn revoke_found(
        &self,
        now: Time,
        rng: Rng,
        find: impl FnOnce() -> Result<(String, Option<u16>)>,
    ) -> Result<VehicleRecord> {
        self.atomically(|| {
            let present = self.week_in_use(now)?;
            let (vehicle, week) = find()?;
            self.revoke_from(&vehicle, week.map_or(present, |week| week.min(present)), rng)?;
            self.renew(now, rng)?;
            self.vehicle(&vehicle)
        })
    }

    fn owner_of(&self, request: RequestHash) -> Result<(String, Option<u16>)> {
        let (vehicle, week) = self.registration().owner(request)?.ok_or(DAMAGED)?;
        Ok((vehicle, Some(week)))
    }

    fn enrolled_with(&self, enrolment: &Certificate) -> Result<Option<String>> {
        for id in [Some(enrolment.hash()), enrolment.twin_hash()].into_iter().flatten() {
            if let Some((vehicle, _)) = self.enrolment().credential(id.id())? {
                return Ok(Some(vehicle));
            }
        }
        self.registration().enrolled_as(enrolment.as_bytes())
    }

    /// The vehicle that signed this under its enrolment certificate, if one did.
    fn enrolled_signer(&self, signed: &SignedData) -> Result<Option<String>> {
        let Some(enrolment) = signed.signer.certificate() else { return Ok(None) };
        let key = self.authority(Role::Enrolment)?.key_of_issued(&enrolment);
        let is_signed = key.is_some_and(|key| signature::verify_message(signed, &enrolment, &key));
        Ok(self.enrolled_with(&enrolment)?.filter(|_| is_signed))
    }

    /// Signs the revocation lists again, for the week of `now` and with a new due date.
    pub fn renew(&self, now: Time, rng: Rng) -> Result<()> {
        self.atomically(|| {
            let present = self.week_in_use(now)?;
            // A store of version 1 may have revocations that start later, and none of an enrolment.
            for (vehicle, from) in self.registration().revoked()? {
                if from > present {
                    self.revoke_from(&vehicle, present, rng)?;
                } else {
                    self.revoke_enrolments(&vehicle, rng)?;
                }
            }
            self.crl_signer().publish(now, rng)
        })
    }

    pub(super) fn week_in_use(&self, now: Time) -> Result<u16> {
        Ok(self.calendar.earliest_week_in_use(now)?.max(self.first_week))
    }

    /// Hands the CRL signer what revokes the vehicle from the week `from` on.
    pub(super) fn revoke_from(&self, vehicle: &str, from: u16, rng: Rng) -> Result<()> {
        let registration = self.registration();
        let signer = self.crl_signer();
        let issued = registration.blacklist(vehicle, from)?;
        let (linked, others): (Vec<_>, Vec<_>) =
            issued.iter().partition(|it| it.linked_as.is_some());
        if let Some((last, last_j)) =
            linked.last().zip(linked.iter().filter_map(|it| it.linked_as).max())
        {
            let linkage = LinkageAuthority::load_both(&self.db, self.first_week)?;
            let chains = registration.chains(vehicle)?;
            let seeds = [linkage[0].seed(chains[0], from)?, linkage[1].seed(chains[1], from)?];
            signer.add_vehicle(from, last.i, last_j + 1, [&seeds[0], &seeds[1]])?;
        }
        let ca = PseudonymCa::load(self.home())?;
        for other in others {
            // A ticket may have been validated, and never issued.
            if let Some(certificate) = ca.certificate_for(other.request)? {
                signer.add_certificate(&Certificate::parse(&certificate)?)?;
            }
        }
        self.revoke_enrolments(vehicle, rng)
    }

    fn revoke_enrolments(&self, name: &str, rng: Rng) -> Result<()> {
        let registration = self.registration();
        let mut vehicle = registration.vehicle(name)?.ok_or(DAMAGED)?;
        // No IEEE list can cover one from a store of version 1, which names no series. It has never
        // left the store, so it is replaced.
        if let (Profile::Us, Some(key), Some(enrolment)) =
            (self.profile, vehicle.key(), &mut vehicle.enrolment)
            && Certificate::parse(enrolment)?.crl_series() == 0
        {
            *enrolment = self.enrolment().enrol_wallet(&key, rng)?;
            registration.replace_enrolment(name, enrolment)?;
        }
        let credentials = self.enrolment().credentials_of(name)?.into_iter().map(|(it,)| it);
        credentials
            .chain(vehicle.enrolment)
            .try_for_each(|it| self.crl_signer().add_certificate(&Certificate::parse(&it)?))
    }
}
