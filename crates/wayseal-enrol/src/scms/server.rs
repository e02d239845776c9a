//! The paths of a PKI of the US, and its enrolment authority.

use wayseal::Time;
use wayseal::wire::Certificate;
use wayseal_pki::{Held, Pki, Role};

use super::codes::{self, Service};
use super::lists;
use super::messages::*;
use super::orders::RegistrationAuthority;
use crate::asn::base::CertificateType;
use crate::asn::convert::{fixed, read_signature, requested_key, time32};
use crate::asn::decode;
use crate::asn::scms::{EnrolmentMessage, EnrolmentResponse, Interface, VERSION};
use crate::exchange::BYTES;
use crate::{Refusal, Reply, Request, Result, Rng, freshness};

pub(crate) struct Server {
    enrolment: Held,
    registration: Held,
}

/// Keeps what `work` changes, unless it refuses.
fn serve(pki: &Pki, service: Service, work: impl FnOnce() -> Result<Reply>) -> Result<Reply> {
    pki.atomically(work).or_else(|error| Ok(codes::reply(service, error.into_refusal()?)))
}

impl Server {
    pub(crate) fn new(pki: &Pki) -> Result<Self> {
        Ok(Self {
            enrolment: pki.authority(Role::Enrolment)?,
            registration: pki.authority(Role::Registration)?,
        })
    }

    pub(crate) fn answer(
        &self,
        pki: &Pki,
        request: &Request,
        now: Time,
        rng: Rng,
    ) -> Result<Reply> {
        let authority = RegistrationAuthority {
            pki,
            identity: &self.registration,
            enrolment_authority: &self.enrolment,
            now,
        };
        match (request.path(), &request.body) {
            (ENROLMENT_PATH, Some((_, body))) => serve(pki, Service::Enrolment, || {
                Ok(Reply::ok(BYTES, self.enrol(pki, body, now, rng)?))
            }),
            (AUTHORIZATION_PATH, Some((_, body))) => serve(pki, Service::Order, || {
                Ok(Reply { status: 202, ..Reply::ok(BYTES, authority.take_order(body, rng)?) })
            }),
            (AUTHORIZATION_PATH, None) => serve(pki, Service::Download, || {
                request.authorization.as_ref().ok_or(Refusal::NotEncrypted)?;
                let (name, file) =
                    authority.download(&request.message().ok_or(Refusal::Unreadable)?, rng)?;
                Ok(Reply { file_name: Some(name), ..Reply::ok(BYTES, file) })
            }),
            (_, None) => Ok(self
                .public_file(pki, request, now, rng)?
                .map_or_else(Reply::not_found, |it| Reply::ok(BYTES, it))),
            _ => Ok(Reply::not_found()),
        }
    }

    fn public_file(
        &self,
        pki: &Pki,
        request: &Request,
        now: Time,
        rng: Rng,
    ) -> Result<Option<Vec<u8>>> {
        let names = |parameter, certificate: &[u8]| {
            let id = Certificate::parse(certificate).map(|it| it.id().to_string());
            request
                .parameter(parameter)
                .zip(id.ok())
                .is_some_and(|(asked, id)| asked.eq_ignore_ascii_case(&id))
        };
        Ok(match request.path() {
            CHAIN_PATH => Some(lists::chain_file(pki, rng)?),
            REVOCATION_PATH => Some(lists::composite_crl(pki, now, rng)?),
            REGISTRATION_CERTIFICATE_PATH => Some(self.registration.certificate.clone()),
            "/v3/ctl" => Some(lists::trust_list(pki, rng)?),
            "/v3/certificate-management-info-status" => Some(lists::status(pki, now, rng)?),
            "/v3/crl" if names("craca", &pki.authority(Role::Root)?.certificate) => {
                let series = request.parameter("crlSeries").and_then(|it| it.parse().ok());
                let all = pki.current_revocation_lists(now, rng)?;
                series
                    .and_then(|it| lists::newest_lists(&all).remove(&it))
                    .map(|(_, bytes)| bytes.into())
            }
            "/v3/ca-certificate" => {
                let all =
                    lists::CHAIN.into_iter().chain([Role::Root]).map(|role| pki.authority(role));
                let all = all.collect::<std::result::Result<Vec<_>, _>>()?;
                all.into_iter().map(|it| it.certificate).find(|it| names("certId", it))
            }
            _ => None,
        })
    }

    /// A request without a canonical id must be for the key that was registered.
    fn enrol(&self, pki: &Pki, bytes: &[u8], now: Time, rng: Rng) -> Result<Vec<u8>> {
        let signed = SignedRequest::parse(bytes)?;
        let request = match &signed.content {
            Interface::Enrolment(EnrolmentMessage::Request(it)) if it.version == VERSION => it,
            _ => return Err(Refusal::WrongContent.into()),
        };
        let key = requested_key(&request.certificate)?;
        let device = request
            .canonical_id
            .as_ref()
            .map_or_else(|| pki.device_with_key(&key), |id| pki.device_with_id(id))?;
        let device = device.ok_or(Refusal::UnknownDevice)?;
        signed.check(&device.key, None)?;
        let generated = Some(Time::from_time32(request.generation_time));
        freshness::admit(
            pki,
            signed.pdu,
            read_signature(&signed.ending.signature)?.1,
            generated,
            now,
        )?;
        if request.certificate.issue_permissions.is_some() {
            return Err(Refusal::Unsupported.into());
        }
        let (certificate, contribution) =
            pki.enrol_device(&device, &key, request.kind == CertificateType::Implicit, now, rng)?;
        let response = EnrolmentResponse {
            version: VERSION,
            generation_time: time32(now)?,
            request_hash: request_hash(bytes).0.into(),
            chain: lists::certificates(pki, &[Role::Enrolment, Role::Intermediate, Role::Root])?,
            certificate: decode(&certificate)?,
            contribution: contribution.map(|it| fixed(it.expose_bytes())),
        };
        sign(Interface::Enrolment(EnrolmentMessage::Response(response)), &self.enrolment, rng)
    }
}
