//! Asking trust about a sender's certificate, which is done once in each epoch of trust.

use super::pending::Evidence;
use super::senders::{SenderHandle, Senders};
use crate::Reason;
use crate::trust::signature::SignatureOutcome;
use crate::trust::{AuthorityHandle, Claimant, Judgement, Trust};

/// Fails if the message's signature does. Otherwise it judges the certificate in `slot`.
#[cfg_attr(target_os = "none", inline(never))] // Smaller frames save a controller flash.
pub(super) fn judge_sender(
    senders: &mut Senders,
    trust: &mut Trust,
    slot: SenderHandle,
    issuer: Option<AuthorityHandle>,
    evidence: &Evidence,
) -> Result<Judgement, Reason> {
    let verifies = match evidence.signature {
        SignatureOutcome::Fails(reason) => return Err(reason),
        SignatureOutcome::Verifies => true,
        SignatureOutcome::BadKey(_) | SignatureOutcome::NoKey => false,
    };
    let sender = senders.get_mut(slot);
    sender.good_signatures = sender.good_signatures.saturating_add(verifies.into());
    let epoch = trust.authorities.epoch();
    if let Some(judgement) = sender.judgement_in(epoch).filter(|_| verifies) {
        return Ok(*judgement);
    }
    let judgement = trust.judge(&Claimant {
        certificate: senders.certificate(slot),
        hash: &evidence.certificate,
        signature: evidence.signature,
        issuer_signature_holds: evidence.issuer_signature_holds,
    });
    let is_lasting = issuer.is_some_and(|issuer| trust.authorities.is_anchored(issuer));
    if verifies && (is_lasting || judgement.is_sound()) {
        senders.get_mut(slot).keep_judgement(judgement, epoch);
    }
    Ok(judgement)
}
