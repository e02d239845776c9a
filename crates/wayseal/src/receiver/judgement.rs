//! What trust says about a sender's certificate. It is worked out once in each epoch of trust.

use super::Receiver;
use super::pending::{Evidence, Finding};
use crate::revocation::Coverage;
use crate::trust::SignerChain;
use crate::{CertificateFault, HashedId8, Reason, Time};

/// The judgement of one certificate.
#[derive(Clone, Copy)]
pub(super) struct Judgement {
    /// The anchor, if it comes from a trust list, and when that list ends.
    listing: Option<(HashedId8, Time)>,
    outcome: Result<(SignerChain, Coverage), Reason>,
}

impl Judgement {
    /// The outcome for a message that is judged at `now`. Without a time, a trust list cannot be
    /// known to last. Once it has ended, the chain has no anchor, whatever else is wrong with it.
    pub(super) fn at(&self, now: Option<Time>) -> Result<(SignerChain, Coverage), Reason> {
        match self.listing {
            Some((id, until)) if now.is_none_or(|now| now > until) => {
                Err(Reason::TrustListEnded { id, until })
            }
            _ => self.outcome,
        }
    }
}

impl Receiver<'_> {
    /// Fails if the message's signature does. Otherwise it judges the certificate in `slot`.
    pub(super) fn authenticate(
        &mut self,
        slot: usize,
        issuer: Option<usize>,
        evidence: &Evidence,
    ) -> Result<Judgement, Reason> {
        let senders = &mut self.certificates.senders;
        let verifies = match evidence.signature {
            Finding::Fails(reason) => return Err(reason),
            Finding::Verifies => true,
            Finding::BadKey(_) | Finding::NoKey => false,
        };
        let sender = senders.get_mut(slot);
        sender.good_signatures = sender.good_signatures.saturating_add(verifies.into());
        let authorities = &self.certificates.authorities;
        let epoch = authorities.epoch();
        if let Some(judgement) = sender.judgement_in(epoch).filter(|_| verifies) {
            return Ok(*judgement);
        }
        let is_lasting = issuer.is_some_and(|issuer| authorities.is_anchored(issuer));
        let judgement = self.judge_certificate(slot, evidence);
        if verifies && (is_lasting || judgement.outcome.is_ok()) {
            self.certificates.senders.get_mut(slot).judgement = Some((epoch, judgement));
        }
        Ok(judgement)
    }

    #[inline(never)]
    fn judge_certificate(&mut self, slot: usize, evidence: &Evidence) -> Judgement {
        let chain = self.check_chain_of(slot, evidence);
        let authorities = &self.certificates.authorities;
        let certificate = self.certificates.senders.certificate(slot);
        let hash = &evidence.certificate;
        let mut outcome = chain.map(|chain| (chain, Coverage::default()));
        if !self.revocations.is_empty() || authorities.has_trust_lists() {
            let lineage = authorities.lineage(hash.id(), certificate);
            // Only for a sound chain, since looking up a new period costs a pass over the lists.
            outcome = authorities
                .check_not_withdrawn(&lineage)
                .and(chain)
                .and_then(|chain| Ok((chain, self.revocations.check(&lineage)?)));
        }
        Judgement { listing: authorities.listing_of(&certificate, hash), outcome }
    }

    /// Succeeds if the certificate chains to an anchor and the signature verifies under it.
    pub(super) fn check_chain_of(
        &self,
        slot: usize,
        evidence: &Evidence,
    ) -> Result<SignerChain, Reason> {
        let chain = self.certificates.authorities.check_signer(
            &self.certificates.senders.certificate(slot),
            &evidence.certificate,
            evidence.issuer_signature_holds,
        )?;
        let fault = match evidence.signature {
            Finding::Verifies => return Ok(chain),
            Finding::Fails(reason) => return Err(reason),
            Finding::BadKey(fault) => fault,
            Finding::NoKey => CertificateFault::WrongForm,
        };
        Err(Reason::BadCertificate { id: evidence.certificate.id(), fault })
    }
}
