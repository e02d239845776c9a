//! The device behind a request that is signed under an enrolment credential.

use wayseal::ec::PublicKey;
use wayseal::wire::Certificate;
use wayseal::{HashedId8, Time};
use wayseal_pki::{Held, Pki, Registration};

use crate::{Refusal, Result};

/// The device that has the credential `id`, if `check` accepts its signature under that credential.
pub(crate) fn authenticate(
    pki: &Pki,
    enrolment_authority: &Held,
    id: Option<HashedId8>,
    now: Time,
    check: impl FnOnce(&Certificate, &PublicKey) -> Result<()>,
) -> Result<Registration> {
    let found = pki.device_enrolled_as(id.ok_or(Refusal::UnknownDevice)?)?;
    let (device, credential) = found.ok_or(Refusal::UnknownDevice)?;
    let credential = Certificate::parse(&credential)?;
    check(&credential, &enrolment_authority.key_of_issued(&credential).ok_or(Refusal::BadKey)?)?;
    if device.is_revoked {
        Err(Refusal::Revoked.into())
    } else if !credential.validity().contains(now) {
        Err(Refusal::ExpiredCredential.into())
    } else {
        Ok(device)
    }
}
