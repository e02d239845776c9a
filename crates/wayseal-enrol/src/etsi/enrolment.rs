//! The enrolment authority: it enrols stations, and vouches for their requests for tickets.

use std::time::Duration;

use wayseal::Time;
use wayseal::wire::{Certificate, SignedData, Signer, Validity};
use wayseal_pki::{Held, Pki, Registration};

use super::messages::{self, CERTIFICATE_FORMAT, parse_signed};
use crate::asn::convert::{
    read_permits, read_region, read_validity, time32, write_region, write_validity,
};
use crate::asn::encode;
use crate::asn::etsi::{Attributes, Message};
use crate::envelope::{check_from, check_own, check_under, data_of};
use crate::freshness::{self, WEEK, WINDOW};
use crate::{Refusal, Result, Rng, station};

const HOUR: Duration = Duration::from_secs(3600);

pub(super) struct EnrolmentAuthority<'a> {
    pub(super) pki: &'a Pki,
    pub(super) identity: &'a Held,
    pub(super) now: Time,
}

impl EnrolmentAuthority<'_> {
    fn enrolled_signer(&self, signed: &SignedData) -> Result<Registration> {
        station::authenticate(
            self.pki,
            self.identity,
            signed.signer.id(),
            self.now,
            |credential, key| check_under(signed, credential, key),
        )
    }

    fn admit(&self, signed: &SignedData) -> Result<()> {
        freshness::admit(
            self.pki,
            signed.to_be_signed,
            signed.signature.value,
            signed.header.generation_time,
            self.now,
        )
    }

    /// The credential for a decrypted request. Its attributes are this authority's to choose.
    pub(super) fn enrol(&self, spdu: &[u8], rng: Rng) -> Result<Vec<u8>> {
        let outer = parse_signed(spdu)?;
        let (request, key) = messages::read_enrolment_request(&outer)?;
        let device = if outer.signer == Signer::SelfSigned {
            let device =
                self.pki.device_with_id(&request.station)?.ok_or(Refusal::UnknownDevice)?;
            check_own(&outer, &device.key).map(|()| device)?
        } else if outer.signer.id().is_some_and(|id| id.0[..] == request.station[..]) {
            self.enrolled_signer(&outer)?
        } else {
            return Err(Refusal::UnknownDevice.into());
        };
        self.admit(&outer)?;
        if request.certificate_format != CERTIFICATE_FORMAT {
            return Err(Refusal::Unsupported.into());
        } else if request.attributes.issue_permissions.is_some() {
            return Err(Refusal::Permissions.into());
        }
        Ok(self.pki.enrol_device(&device, &key, false, self.now, rng)?.0)
    }

    /// What a ticket may say, for a decrypted request from the authorization authority.
    pub(super) fn validate(&self, spdu: &[u8], asker: &Certificate) -> Result<Attributes> {
        let outer = parse_signed(spdu)?;
        check_from(&outer, asker).or(Err(Refusal::OtherAuthorizationAuthority))?;
        freshness::check_time(outer.header.generation_time, self.now)?;
        let Message::ValidationRequest(request) = messages::read_message(data_of(&outer)?)? else {
            return Err(Refusal::WrongContent.into());
        };
        if *request.shared.enrolment_authority
            != Certificate::parse(&self.identity.certificate)?.id().0
        {
            return Err(Refusal::OtherEnrolmentAuthority.into());
        }
        let shared = encode(&request.shared).or(Err(Refusal::Unreadable))?;
        let signature = messages::open_station_signature(&request.signature, self.identity)?;
        let signature = parse_signed(&signature)?;
        if !messages::covers(&signature, &shared) {
            return Err(Refusal::BadSignature.into());
        }
        let device = self.enrolled_signer(&signature)?;
        self.admit(&signature)?;

        let asked = request.shared.attributes;
        let permits = read_permits(asked.app_permissions.as_ref())?;
        let terms = device.grant(permits, read_region(asked.region.as_ref())?)?;
        let validity = asked
            .validity
            .as_ref()
            .map_or_else(|| self.usual_validity(), |it| Ok(read_validity(it)))?;
        self.pki.validate_ticket(
            &device,
            &shared,
            freshness::period(self.pki, validity, WEEK, self.now)?,
        )?;
        Ok(Attributes {
            validity: Some(asked.validity.map_or_else(|| write_validity(validity), Ok)?),
            region: write_region(terms.region.as_ref())?,
            app_permissions: asked.app_permissions,
            ..Attributes::default()
        })
    }

    /// From a whole hour, since the second of a request would link the tickets of one station.
    fn usual_validity(&self) -> Result<Validity> {
        let seconds = time32(self.now - WINDOW)?;
        let start = Time::from_time32(seconds - seconds % HOUR.as_secs() as u32);
        Ok(Validity { start, end: start + WEEK })
    }
}
