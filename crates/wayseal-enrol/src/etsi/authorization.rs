//! The authorization authority: it issues tickets, and never learns to whom.

use wayseal::Time;
use wayseal::wire::Certificate;
use wayseal_pki::{Held, Keys, Pki, Request, Terms};

use super::messages::{self, By, CERTIFICATE_FORMAT, Sealed, TicketRequest};
use crate::asn::convert::{read_permits, read_region, read_validity};
use crate::asn::encode;
use crate::asn::etsi::{Attributes, Message, ValidationRequest};
use crate::{Refusal, Result, Rng};

pub(super) struct AuthorizationAuthority<'a> {
    pub(super) pki: &'a Pki,
    pub(super) identity: &'a Held,
    pub(super) enrolment_authority: Certificate<'a>,
    pub(super) now: Time,
}

impl AuthorizationAuthority<'_> {
    /// A station's decrypted request, and the request that asks the enrolment authority about it.
    pub(super) fn take(&self, spdu: &[u8], rng: Rng) -> Result<(TicketRequest, Sealed)> {
        let request = messages::read_ticket_request(spdu)?;
        let shared = request.inner.shared.clone();
        if *shared.enrolment_authority != self.enrolment_authority.id().0 {
            return Err(Refusal::OtherEnrolmentAuthority.into());
        } else if shared.certificate_format != CERTIFICATE_FORMAT
            || shared.attributes.issue_permissions.is_some()
        {
            return Err(Refusal::Unsupported.into());
        }
        read_permits(shared.attributes.app_permissions.as_ref())?;
        let question = ValidationRequest { shared, signature: request.inner.signature.clone() };
        let question = messages::sign_message(
            Message::ValidationRequest(question),
            By::Digest(self.identity),
            self.now,
            rng,
        );
        let question = question.or(Err(Refusal::Unreadable))?;
        Ok((request, Sealed::new(&question, &self.enrolment_authority, rng)?))
    }

    /// The ticket, with what the enrolment authority has `confirmed`.
    pub(super) fn issue(
        &self,
        request: &TicketRequest,
        confirmed: &Attributes,
        rng: Rng,
    ) -> Result<Vec<u8>> {
        let mut terms = Terms::default();
        terms.permits = read_permits(confirmed.app_permissions.as_ref())?;
        terms.region = read_region(confirmed.region.as_ref())?;
        let keys = Keys::Single {
            signing: request.signing,
            encryption: request.encryption,
            response: None,
        };
        let validity = read_validity(confirmed.validity.as_ref().ok_or(Refusal::Incomplete)?);
        let period = self.pki.calendar().period(validity)?;
        let shared = encode(&request.inner.shared)?;
        Ok(self.pki.issue_ticket(
            &shared,
            &Request { keys, terms, is_implicit: false },
            period,
            rng,
        )?)
    }
}
