//! What trust says about a certificate that has signed something.

use super::Trust;
use super::authorities::SignerChain;
use super::revocation::Coverage;
use super::signature::SignatureOutcome;
use crate::wire::Certificate;
use crate::{CertificateFault, Digest, HashedId8, Reason, Time};

/// A certificate that signed data names, and what has been verified so far.
pub(crate) struct Claimant<'a> {
    pub(crate) certificate: Certificate<'a>,
    pub(crate) hash: &'a Digest,
    pub(crate) signature: SignatureOutcome,
    /// The outcome of its issuer's signature on it, if that is known.
    pub(crate) issuer_signature_holds: Option<bool>,
}

/// The judgement of one certificate.
#[derive(Clone, Copy)]
pub(crate) struct Judgement {
    /// The anchor, if it comes from a trust list, and when that list ends.
    listing: Option<(HashedId8, Time)>,
    outcome: Result<(SignerChain, Coverage), Reason>,
}

impl Judgement {
    pub(crate) fn is_sound(&self) -> bool {
        self.outcome.is_ok()
    }

    /// The outcome for a message that is judged at `now`. Without a time, a trust list cannot be
    /// known to last. Once it has ended, the chain has no anchor, whatever else is wrong with it.
    pub(crate) fn at(&self, now: Option<Time>) -> Result<(SignerChain, Coverage), Reason> {
        match self.listing {
            Some((id, until)) if now.is_none_or(|now| now > until) => {
                Err(Reason::TrustListEnded { id, until })
            }
            _ => self.outcome,
        }
    }
}

impl Trust<'_> {
    /// Judges the chain, then withdrawal and revocation.
    #[inline(never)]
    pub(crate) fn judge(&mut self, claimant: &Claimant) -> Judgement {
        let chain = self.chain_of(claimant);
        let authorities = &self.authorities;
        let mut outcome = chain.map(|chain| (chain, Coverage::default()));
        if !self.revocations.is_empty() || authorities.has_trust_lists() {
            let lineage = authorities.lineage(claimant.hash.id(), claimant.certificate);
            // Only for a sound chain, since looking up a new period costs a pass over the lists.
            outcome = authorities
                .check_not_withdrawn(&lineage)
                .and(chain)
                .and_then(|chain| Ok((chain, self.revocations.check(&lineage)?)));
        }
        Judgement { listing: authorities.listing_of(&claimant.certificate, claimant.hash), outcome }
    }

    /// Succeeds if the certificate chains to an anchor and the signature verifies under it.
    pub(super) fn chain_of(&self, claimant: &Claimant) -> Result<SignerChain, Reason> {
        let Claimant { certificate, hash, signature, issuer_signature_holds } = claimant;
        let chain = self.authorities.check_signer(certificate, hash, *issuer_signature_holds)?;
        let fault = match *signature {
            SignatureOutcome::Verifies => return Ok(chain),
            SignatureOutcome::Fails(reason) => return Err(reason),
            SignatureOutcome::BadKey(fault) => fault,
            SignatureOutcome::NoKey => CertificateFault::WrongForm,
        };
        Err(Reason::BadCertificate { id: hash.id(), fault })
    }
}
