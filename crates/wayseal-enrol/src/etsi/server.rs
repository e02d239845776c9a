//! The paths of a European PKI, and the layers around its responses.

use std::fmt::Display;

use wayseal::Time;
use wayseal::encryption::DataKey;
use wayseal::wire::Certificate;
use wayseal_pki::{Held, Pki, Role};

use super::authorization::AuthorizationAuthority;
use super::codes;
use super::enrolment::EnrolmentAuthority;
use super::lists::{AUTHORIZATION_PATH, ENROLMENT_PATH, Lists, VALIDATION_PATH};
use super::messages::{By, request_hash, sign_message};
use crate::asn::decode;
use crate::asn::etsi::*;
use crate::envelope::{self, each_spdu};
use crate::exchange::BYTES;
use crate::{Error, Refusal, Reply, Request, Result, Rng};

const RESPONSE_TYPE: &str = "application/x-its-response";

pub(crate) struct Server {
    url: String,
    enrolment: Held,
    authorization: Held,
    /// Their HashedId8, in hex.
    root_id: String,
    manager_id: String,
}

/// One request to an authority, on its way to a response.
struct Errand<'a> {
    pki: &'a Pki,
    authority: &'a Held,
    request: &'a [u8],
    now: Time,
    key: Option<DataKey>,
    complaint: Option<String>,
}

impl<'a> Errand<'a> {
    fn new(pki: &'a Pki, authority: &'a Held, request: &'a [u8], now: Time) -> Self {
        Self { pki, authority, request, now, key: None, complaint: None }
    }

    /// Hands `work` the decrypted request. Its refusal changes nothing, and becomes a code.
    fn run<T, C: Display>(
        &mut self,
        code_of: impl FnOnce(Refusal) -> C,
        work: impl FnOnce(&[u8]) -> Result<T>,
    ) -> Result<std::result::Result<T, C>> {
        let result = envelope::decrypt_as(self.authority, self.request).and_then(|(spdu, key)| {
            self.key = Some(key);
            self.pki.atomically(|| work(&spdu))
        });
        let refusal = match result {
            Ok(granted) => return Ok(Ok(granted)),
            Err(error) => error.into_refusal()?,
        };
        let code = code_of(refusal);
        self.complaint = Some(format!("{code}: {refusal}"));
        Ok(Err(code))
    }

    /// Without the request's key, a response can only be signed.
    fn reply(self, message: Message, rng: Rng) -> Result<Reply> {
        let signed = sign_message(message, By::Digest(self.authority), self.now, rng)?;
        let (status, body) = match &self.key {
            Some(key) => (200, envelope::encrypt_response(key, &signed, rng)?),
            None => (400, signed),
        };
        Ok(Reply { status, complaint: self.complaint, ..Reply::ok(RESPONSE_TYPE, body) })
    }
}

impl Server {
    pub(crate) fn new(pki: &Pki, url: &str) -> Result<Self> {
        if !url.bytes().all(|it| it.is_ascii_graphic()) {
            return Err(Error::Invalid("a URL is ASCII text without spaces"));
        }
        let id_of = |role| {
            Result::Ok(Certificate::parse(&pki.authority(role)?.certificate)?.id().to_string())
        };
        Ok(Self {
            url: url.into(),
            manager_id: id_of(Role::Manager)?,
            root_id: id_of(Role::Root)?,
            enrolment: pki.authority(Role::Enrolment)?,
            authorization: pki.authority(Role::Issuer)?,
        })
    }

    pub(crate) fn answer(
        &self,
        pki: &Pki,
        request: &Request,
        now: Time,
        rng: Rng,
    ) -> Result<Reply> {
        // Clients differ in the slashes that they put between a URL and a path.
        let path = request.path().to_ascii_lowercase();
        let parts = Vec::from_iter(path.split('/').filter(|it| !it.is_empty()));
        if let Some((_, body)) = &request.body {
            return match format!("/{}", parts.join("/")).as_str() {
                ENROLMENT_PATH => self.enrol(pki, body, now, rng),
                VALIDATION_PATH => self.validate(pki, body, now, rng),
                AUTHORIZATION_PATH => self.authorize(pki, body, now, rng),
                _ => Ok(Reply::not_found()),
            };
        }
        let lists = Lists { pki, url: &self.url, now };
        Ok(match parts[..] {
            ["getctl", id] if id == self.root_id => {
                Reply::ok("application/x-its-ctl", lists.of_root(rng)?)
            }
            ["getcrl", id] if id == self.root_id => {
                let all = pki.current_revocation_lists(now, rng)?;
                Reply::ok(
                    "application/x-its-crl",
                    each_spdu(&all).last().map_or(&[][..], |it| it.bytes).into(),
                )
            }
            ["getectl", id] if id == self.manager_id => Reply::ok(BYTES, lists.of_manager(rng)?),
            ["gettlmcertificate", ref id @ ..] if id.iter().all(|id| *id == self.manager_id) => {
                Reply::ok(BYTES, pki.authority(Role::Manager)?.certificate)
            }
            ["getctl" | "getcrl" | "getectl", _] => {
                Reply::refusal(404, "this server has another root")
            }
            _ => Reply::not_found(),
        })
    }

    fn enrol(&self, pki: &Pki, request: &[u8], now: Time, rng: Rng) -> Result<Reply> {
        let authority = EnrolmentAuthority { pki, identity: &self.enrolment, now };
        let mut errand = Errand::new(pki, &self.enrolment, request, now);
        let outcome =
            errand.run(codes::of_enrolment, |spdu| decode(&authority.enrol(spdu, rng)?))?;
        let code = outcome.as_ref().err().copied().unwrap_or(EnrolmentCode::Ok);
        let response = EnrolmentResponse {
            request_hash: request_hash(request),
            code,
            certificate: outcome.ok(),
        };
        errand.reply(Message::EnrolmentResponse(response), rng)
    }

    fn validate(&self, pki: &Pki, request: &[u8], now: Time, rng: Rng) -> Result<Reply> {
        let authority = EnrolmentAuthority { pki, identity: &self.enrolment, now };
        let asker = Certificate::parse(&self.authorization.certificate)?;
        let mut errand = Errand::new(pki, &self.enrolment, request, now);
        let outcome = errand.run(codes::of_validation, |spdu| authority.validate(spdu, &asker))?;
        let code = outcome.as_ref().err().copied().unwrap_or(ValidationCode::Ok);
        let response = ValidationResponse {
            request_hash: request_hash(request),
            code,
            confirmed: outcome.ok(),
        };
        errand.reply(Message::ValidationResponse(response), rng)
    }

    /// The two authorities exchange the protocol's own messages, within this process.
    fn authorize(&self, pki: &Pki, request: &[u8], now: Time, rng: Rng) -> Result<Reply> {
        let enrolment_authority = Certificate::parse(&self.enrolment.certificate)?;
        let authority =
            AuthorizationAuthority { pki, identity: &self.authorization, enrolment_authority, now };
        let mut errand = Errand::new(pki, &self.authorization, request, now);
        let mut not_confirmed = None;
        let outcome = errand.run(codes::of_authorization, |spdu| {
            let (request, question) = authority.take(spdu, rng)?;
            let answer = self.validate(pki, &question.bytes, now, rng)?;
            match question.open_response(&answer.body, &enrolment_authority)? {
                Message::ValidationResponse(ValidationResponse {
                    confirmed: Some(confirmed),
                    ..
                }) => decode(&authority.issue(&request, &confirmed, rng)?),
                Message::ValidationResponse(response) => {
                    not_confirmed = Some((codes::passed_on(response.code), answer.complaint));
                    Err(Refusal::Permissions.into())
                }
                _ => Err(Refusal::WrongContent.into()),
            }
        })?;
        let mut code = outcome.as_ref().err().copied().unwrap_or(AuthorizationCode::Ok);
        if let Some((passed_on, complaint)) = not_confirmed {
            code = passed_on;
            errand.complaint = complaint;
        }
        let response = AuthorizationResponse {
            request_hash: request_hash(request),
            code,
            certificate: outcome.ok(),
        };
        errand.reply(Message::AuthorizationResponse(response), rng)
    }
}
