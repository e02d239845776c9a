//! Finding the certificate of a message's signer, and giving it a place among the senders.

use super::pending::Pending;
use super::senders::{SenderHandle, Senders};
use crate::trust::Authorities;
use crate::wire::{Certificate, SignedData, Signer};
use crate::{Digest, HashedId8, Reason, Time};

/// Given a message's position in the round and the digest that it names, finds the certificate.
pub(super) type FindCertificate<'f, 'm> = &'f mut dyn FnMut(usize, HashedId8) -> Option<&'m [u8]>;

pub(super) fn find_elsewhere<'m>(
    find: FindCertificate<'_, 'm>,
    position: usize,
    id: HashedId8,
) -> Option<(Certificate<'m>, Digest)> {
    let certificate = Certificate::parse(find(position, id)?).ok()?;
    Some((certificate, certificate.hash())).filter(|(_, hash)| hash.id() == id)
}

/// Even a message that goes on to fail makes its certificate known.
pub(super) fn admit_signer<'m>(
    senders: &mut Senders,
    authorities: &Authorities,
    pending: &Pending,
    signed: &SignedData,
    clock: Time,
    elsewhere: impl FnOnce(HashedId8) -> Option<(Certificate<'m>, Digest)>,
) -> Result<SenderHandle, Reason> {
    let id = pending.signer.ok_or(Reason::SelfSigned)?;
    if let (Signer::Certificates(_), Some((certificate, hash))) = (signed.signer, &pending.carried)
    {
        senders.admit(certificate, hash, clock)
    } else if let Some(slot) = senders.find(id) {
        Ok(slot)
    } else if let Some(slot) = authorities.find(id) {
        senders.admit(&authorities.certificate(slot), &authorities.get(slot).hash, clock)
    } else {
        let (certificate, hash) = elsewhere(id).ok_or(senders.reason_for_missing(id))?;
        senders.admit(&certificate, &hash, clock)
    }
}
