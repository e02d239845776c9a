//! For a message that has failed: the checks that its verdict did not get as far as.

use super::Receiver;
use super::entitlement::{self, Entitlement};
use super::pending::Pending;
use super::replay::{Accepted, Sighting};
use super::senders::SenderHandle;
use crate::wire::SignedData;
use crate::{Objections, Reason, Repeat, Time};

impl Receiver<'_> {
    /// `sender` is the certificate that the message names, which need not be sound.
    pub(super) fn objections(
        &self,
        pending: &Pending,
        signed: &SignedData,
        sender: Option<SenderHandle>,
    ) -> Objections {
        let header = &signed.header;
        let message = &pending.message;
        let authorities = &self.trust.authorities;
        let shard = self.shards.of(pending.signer);
        let entitlement = sender.map(|slot| {
            let certificate = shard.senders.certificate(slot);
            Entitlement {
                id: shard.senders.get(slot).hash.id(),
                certificate,
                chain: authorities.claimed_chain(&certificate),
                authorities,
                permission: certificate.permission_for(header.psid),
            }
        });
        let mut objections = Objections::default();
        entitlement::check(entitlement.as_ref(), signed, message, &mut |it| objections.add(it));

        let rule = self.policy.rule(header.psid);
        let end = entitlement.map_or(Time::MAX, |it| it.certificate.validity().end);
        if let Some(Err(reason)) = message.now.map(|now| rule.check_freshness(header, end, now)) {
            objections.add(reason);
        }
        if let Some(slot) = sender.filter(|_| rule.repeat == Repeat::Replay) {
            let hash = &shard.senders.get(slot).hash;
            let gathered = pending.evidence.filter(|it| it.certificate == *hash);
            let digest = gathered.map_or_else(|| signed.digest_under(hash), |it| it.digest);
            let entry = Accepted::new(header.generation_time, &digest);
            if let Sighting::Repeat = shard.histories.look_up((hash.id(), message.channel), entry) {
                objections.add(Reason::Replay);
            }
        }
        objections
    }
}
